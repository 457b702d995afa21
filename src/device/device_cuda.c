#include "src/device/driver.h"

#include <errno.h>
#include <sys/uio.h>
#include <unistd.h>

csparse_status check_cuda(cudaError_t result, const char *doing)
{
    if (result == cudaSuccess)
        return CSPARSE_OK;
    (void)cudaGetLastError(); /* or the program's next check would find our error */
    message_set("cannot %s: %s", doing, cudaGetErrorString(result));
    switch (result) {
    case cudaErrorMemoryAllocation:
        return CSPARSE_OUT_OF_MEMORY;
    case cudaErrorInsufficientDriver:
    case cudaErrorStubLibrary:
        return fail(CSPARSE_NO_GPU, "cannot %s: no NVIDIA driver for CUDA %d is installed", doing,
                    CUDART_VERSION / 1000);
    case cudaErrorNoDevice:
    case cudaErrorInvalidDevice:
    case cudaErrorDevicesUnavailable:
        return CSPARSE_NO_GPU;
    default:
        return CSPARSE_CUDA_ERROR;
    }
}

csparse_status check_cusparse(cusparseStatus_t result, const char *doing)
{
    if (result == CUSPARSE_STATUS_SUCCESS)
        return CSPARSE_OK;
    return fail(result == CUSPARSE_STATUS_ALLOC_FAILED ? CSPARSE_OUT_OF_MEMORY : CSPARSE_CUDA_ERROR,
                "cannot %s: cuSPARSE reports: %s", doing, cusparseGetErrorString(result));
}

csparse_status csparse_device_count(int *count)
{
    REQUIRE(count);
    *count = 0;
    TRY(check_cuda(cudaGetDeviceCount(count), "find a GPU"));
    return *count > 0 ? CSPARSE_OK : fail(CSPARSE_NO_GPU, "CUDA finds no GPU");
}

/* While any thread captures a graph, CUDA by default forbids all others to allocate, free or wait,
 * and ends the capture if one does. A thread in the relaxed mode is free to. Returns the old mode.
 */
static CUstreamCaptureMode exchange_capture_mode(CUstreamCaptureMode mode)
{
    (void)driver.cuThreadExchangeStreamCaptureMode(&mode);
    return mode;
}

/* Asking for the device of no context is an error, which compute-sanitizer would report. */
static bool is_current(int device)
{
    CUcontext context;
    CUdevice current;
    return driver.cuCtxGetCurrent(&context) == CUDA_SUCCESS && context &&
           driver.cuCtxGetDevice(&current) == CUDA_SUCCESS && current == device;
}

/* cudaSetDevice cannot be undone: going back would make a context on device 0 for a thread that
 * never chose a device, and would drop a context of the caller's own. */
static csparse_status push_context(int device)
{
    CUcontext context;
    TRY(check_cuda(cudaInitDevice(device, 0, 0), "use it"));
    TRY(check_driver(driver.cuDevicePrimaryCtxRetain(&context, device), CSPARSE_CUDA_ERROR,
                     "use it"));
    const CUresult result = driver.cuCtxPushCurrent(context);
    (void)driver.cuDevicePrimaryCtxRelease(device); /* the runtime holds it too */
    return check_driver(result, CSPARSE_CUDA_ERROR, "use it");
}

/* *previous holds the old capture mode, and in its lowest bit whether a context was pushed. */
csparse_status device_enter(int device, int *previous)
{
    *previous = -1;
    TRY(driver_load());
    const CUstreamCaptureMode mode = exchange_capture_mode(CU_STREAM_CAPTURE_MODE_RELAXED);
    const bool pushes = !is_current(device);
    const csparse_status status = pushes ? push_context(device) : CSPARSE_OK;
    if (status != CSPARSE_OK) {
        exchange_capture_mode(mode);
        return fail_within(status, "CUDA device %d", device);
    }
    *previous = (int)mode << 1 | pushes;
    return CSPARSE_OK;
}

void device_leave(int previous)
{
    if (previous < 0)
        return;
    CUcontext context;
    if (previous & 1)
        (void)driver.cuCtxPopCurrent(&context);
    exchange_capture_mode((CUstreamCaptureMode)(previous >> 1));
}

csparse_status device_borrow(void **out, size_t bytes, csparse_place place)
{
    int previous;
    TRY(device_enter(place.device, &previous));
    const csparse_status status =
        check_cuda(cudaMallocAsync(out, bytes, place.stream), "allocate a workspace");
    device_leave(previous);
    if (status != CSPARSE_OK)
        *out = NULL;
    return status;
}

void device_give_back(void *data, csparse_place place)
{
    int previous;
    if (device_enter(place.device, &previous) == CSPARSE_OK)
        (void)cudaFreeAsync(data, place.stream);
    device_leave(previous);
}

csparse_status device_allocate(void **out, size_t bytes)
{
    const csparse_status status = check_cuda(cudaMalloc(out, bytes ? bytes : 1), "allocate them");
    if (status == CSPARSE_OK)
        return CSPARSE_OK;
    *out = NULL;
    return fail_within(status, "%zu bytes of device memory", bytes);
}

void device_free(void *data)
{
    if (data && cudaFree(data) != cudaSuccess)
        (void)cudaGetLastError();
}

csparse_status device_copy_async(void *to, const void *from, size_t bytes, void *stream)
{
    if (bytes == 0)
        return CSPARSE_OK;
    return check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream),
                      "copy to or from the device");
}

csparse_status device_copy_lines_async(void *to, size_t to_pitch, const void *from,
                                       size_t from_pitch, size_t bytes, size_t lines, void *stream)
{
    if (lines > 1 && to_pitch <= INT32_MAX && from_pitch <= INT32_MAX) /* CUDA's limit */
        return check_cuda(cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, bytes, lines,
                                            cudaMemcpyDefault, stream),
                          "copy to the device");
    for (size_t line = 0; line < lines; line++)
        TRY(device_copy_async((char *)to + line * to_pitch, (const char *)from + line * from_pitch,
                              bytes, stream));
    return CSPARSE_OK;
}

csparse_status device_mark_new(void **out, void *stream)
{
    enum cudaStreamCaptureStatus capture;
    cudaEvent_t event;
    TRY(check_cuda(cudaStreamIsCapturing(stream, &capture), "inspect the stream"));
    if (capture != cudaStreamCaptureStatusNone)
        return fail(CSPARSE_BAD_ARGUMENT, "the stream is being captured, and a graph cannot save");
    TRY(check_cuda(cudaEventCreateWithFlags(&event, cudaEventDisableTiming | cudaEventBlockingSync),
                   "create an event"));
    *out = event;
    return CSPARSE_OK;
}

csparse_status device_mark_set(void *mark, void *stream)
{
    return check_cuda(cudaEventRecord(mark, stream), "record an event");
}

csparse_status device_mark_await(void *mark)
{
    const cudaError_t result = cudaEventSynchronize(mark);
    (void)cudaEventDestroy(mark);
    return check_cuda(result, "finish the stream's work");
}

csparse_status device_wait(void *stream)
{
    return check_cuda(cudaStreamSynchronize(stream), "finish the stream's work");
}

/* The runtime would first give a thread that has no device a context on device 0. Only the two
 * named default streams need one. */
csparse_status device_wait_from_host(void *stream)
{
    TRY(driver_load());
    const CUstreamCaptureMode mode = exchange_capture_mode(CU_STREAM_CAPTURE_MODE_RELAXED);
    const csparse_status status =
        stream == cudaStreamLegacy || stream == cudaStreamPerThread
            ? device_wait(stream)
            : check_driver(driver.cuStreamSynchronize(stream), CSPARSE_CUDA_ERROR,
                           "finish the stream's work");
    exchange_capture_mode(mode);
    return status;
}

bool device_has_stream(void *stream)
{
    CUcontext owner, current;
    return driver.cuStreamGetCtx(stream, &owner) == CUDA_SUCCESS &&
           driver.cuCtxGetCurrent(&current) == CUDA_SUCCESS && owner == current;
}

/* cudaDeviceSynchronize ends every capture on the device, in any mode. Freeing waits for all the
 * same work, and ends none. */
void device_wait_all(void)
{
    void *byte;
    if (cudaMalloc(&byte, 1) == cudaSuccess) {
        device_free(byte);
        return;
    }
    (void)cudaDeviceSynchronize();
    (void)cudaGetLastError();
}

/* What cudaMallocAsync gives during a capture is unknown to CUDA until the graph first runs. Unlike
 * host memory, the host cannot read it. */
static bool awaits_graph(const void *data, void *stream)
{
    enum cudaStreamCaptureStatus capture;
    char byte;
    return stream && cudaStreamIsCapturing(stream, &capture) == cudaSuccess &&
           capture == cudaStreamCaptureStatusActive &&
           process_vm_readv(getpid(), &(struct iovec){&byte, 1}, 1,
                            &(struct iovec){(void *)data, 1}, 1, 0) < 0 &&
           errno == EFAULT;
}

csparse_status device_check_pointer(const void *data, csparse_place place, const char *name)
{
    const int device = place.device;
    struct cudaPointerAttributes found;
    TRY(check_cuda(cudaPointerGetAttributes(&found, data), "inspect a pointer"));
    if (found.type == cudaMemoryTypeUnregistered && awaits_graph(data, place.stream))
        return CSPARSE_OK;
    if (found.type == cudaMemoryTypeUnregistered || found.devicePointer != data)
        return fail(CSPARSE_BAD_ARGUMENT, "%s is host memory, expected memory of CUDA device %d",
                    name, device);
    if (found.type == cudaMemoryTypeDevice && found.device != device)
        return fail(CSPARSE_BAD_ARGUMENT, "%s is on CUDA device %d, expected device %d", name,
                    found.device, device);
    return CSPARSE_OK;
}

bool device_is_pinned(const void *data)
{
    struct cudaPointerAttributes found;
    return cudaPointerGetAttributes(&found, data) == cudaSuccess &&
           found.type != cudaMemoryTypeUnregistered;
}

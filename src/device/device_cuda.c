#include "src/base/parallel.h"
#include "src/device/check.h"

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

csparse_status device_enter(int device, int *previous)
{
    int current = 0;
    *previous = -1;
    TRY(check_cuda(cudaGetDevice(&current), "use a GPU"));
    if (current == device)
        return CSPARSE_OK;
    const csparse_status status = check_cuda(cudaSetDevice(device), "use it");
    if (status != CSPARSE_OK)
        return fail_within(status, "CUDA device %d", device);
    /* A new thread starts on device 0; going back there would make a context for nothing. */
    if (!parallel_on_worker())
        *previous = current;
    return CSPARSE_OK;
}

void device_leave(int previous)
{
    if (previous >= 0)
        (void)cudaSetDevice(previous);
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

csparse_status device_wait(void *stream)
{
    return check_cuda(cudaStreamSynchronize(stream), "finish the stream's work");
}

void device_wait_all(void)
{
    (void)cudaDeviceSynchronize();
}

csparse_status device_check_pointer(const void *data, int device, const char *name)
{
    struct cudaPointerAttributes found;
    TRY(check_cuda(cudaPointerGetAttributes(&found, data), "inspect a pointer"));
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

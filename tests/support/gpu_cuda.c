#include "tests/support/gpu.h"

#include "tests/support/check.h"

#include <cuda_runtime_api.h>

#include <unistd.h>

csparse_place require_gpu(void)
{
    static cudaStream_t stream;
    int count = 0;
    const cudaError_t error = cudaGetDeviceCount(&count);
    if (error != cudaSuccess || count == 0)
        no_gpu(cudaGetErrorString(error));
    if (!stream)
        assert_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return (csparse_place){CSPARSE_CUDA, 0, stream};
}

void place_write(csparse_place place, void *memory, const void *bytes, size_t size)
{
    if (size == 0)
        return;
    if (place.memory == CSPARSE_HOST) {
        memcpy(memory, bytes, size);
        return;
    }
    assert_cuda(cudaMemcpyAsync(memory, bytes, size, cudaMemcpyDefault, place.stream));
    assert_cuda(cudaStreamSynchronize(place.stream));
}

void *place_upload(csparse_place place, const void *bytes, size_t size)
{
    void *memory = NULL;
    if (place.memory == CSPARSE_HOST)
        memory = test_new(size, 1);
    else
        assert_cuda(cudaMalloc(&memory, size ? size : 1));
    place_write(place, memory, bytes, size);
    return memory;
}

void place_free(csparse_place place, void *memory)
{
    if (place.memory == CSPARSE_HOST)
        free(memory);
    else
        assert_cuda(cudaFree(memory));
}

void *place_download(csparse_place place, const void *memory, size_t size)
{
    void *bytes = test_new(size, 1);
    place_write(place, bytes, memory, size);
    return bytes;
}

static void sleep_for(void *milliseconds)
{
    usleep(1000 * *(unsigned *)milliseconds);
    free(milliseconds);
}

void stall_stream(csparse_place place, int milliseconds)
{
    unsigned *argument = test_new(1, sizeof *argument);
    *argument = (unsigned)milliseconds;
    assert_cuda(cudaLaunchHostFunc(place.stream, sleep_for, argument));
}

int stream_is_busy(csparse_place place)
{
    return cudaStreamQuery(place.stream) == cudaErrorNotReady;
}

/* Device memory that frees itself, for the files that hold kernels. */
#ifndef CSPARSE_DEVICE_ARRAY_CUH
#define CSPARSE_DEVICE_ARRAY_CUH

#include "src/device/launch.cuh"

#include <utility>

/* On the current device. Freeing waits for the device, so queued kernels may still be using it. */
template <typename T>
struct device_array {
    T *data = nullptr;
    int64_t count = 0;

    device_array() = default;
    device_array(const device_array &) = delete;
    device_array &operator=(const device_array &) = delete;

    ~device_array()
    {
        device_free(data);
    }

    void release()
    {
        device_free(data);
        data = nullptr;
        count = 0;
    }

    csparse_status allocate(int64_t elements)
    {
        release();
        TRY(device_allocate((void **)&data, (size_t)multiply_saturated(elements, sizeof(T))));
        count = elements;
        return CSPARSE_OK;
    }

    csparse_status allocate_zeroed(int64_t elements, void *stream)
    {
        TRY(allocate(elements));
        return clear(stream);
    }

    /* Does not keep the contents. If it fails, the old memory stays, since a graph may use it. */
    csparse_status make_room(int64_t elements)
    {
        device_array larger;
        if (data && count >= elements)
            return CSPARSE_OK;
        TRY(larger.allocate(elements));
        swap(larger);
        return CSPARSE_OK;
    }

    csparse_status clear(void *stream)
    {
        return check_cuda(cudaMemsetAsync(data, 0, (size_t)bytes(), (cudaStream_t)stream),
                          "clear device memory");
    }

    void swap(device_array &other)
    {
        std::swap(data, other.data);
        std::swap(count, other.count);
    }

    int64_t bytes() const
    {
        return count * (int64_t)sizeof(T);
    }
};

/* Reads one object from the device after the work on the stream, and waits. */
template <typename T>
csparse_status device_read(T *out, const T *from, void *stream)
{
    TRY(device_copy_async(out, from, sizeof(T), stream));
    return device_wait(stream);
}

/* Runs a CUB algorithm, given as call(void *workspace, size_t &bytes), with a workspace of its own.
 */
template <typename Call>
csparse_status with_workspace(const char *doing, Call call)
{
    size_t bytes = 0;
    device_array<uint8_t> workspace;
    TRY(check_cuda(call(nullptr, bytes), doing));
    TRY(workspace.allocate((int64_t)bytes));
    return check_cuda(call(workspace.data, bytes), doing);
}

#endif

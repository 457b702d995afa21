/* What the library takes from CUDA and cuSPARSE. A call that is not refused is the real one. */
#include "src/device/lane.h"
#include "src/device/toolkit.h"
#include "tests/faults/inject.h"
#include "tests/support/check.h"

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <cusparse.h>

#include <errno.h>

void set_idle_lanes(int count)
{
    lane *lanes[MAX_LANES];
    lane_free_idle(0);
    for (int i = 0; i < count; i++)
        assert_ok(lane_acquire(&lanes[i], 0));
    for (int i = 0; i < count; i++)
        assert_ok(lane_release(lanes[i], CSPARSE_OK));
}

/* The body of a call that makes `thing`. In all three interfaces success is 0. */
#define TAKE(kind, name, lack, release, thing, arguments)                                          \
    {                                                                                              \
        if (refused(kind, #name, ENOMEM))                                                          \
            return lack;                                                                           \
        const __typeof__(real_##name arguments) result = real_##name arguments;                    \
        if (result == 0)                                                                           \
            note_held(#name, #release, (uintptr_t)(thing));                                        \
        return result;                                                                             \
    }

#define GIVE_BACK(name, arguments)                                                                 \
    {                                                                                              \
        (void)note_released(#name, (uintptr_t)thing);                                              \
        return real_##name arguments;                                                              \
    }

#define RUNTIME(name, release, thing, parameters, arguments)                                       \
    WRAP(cudaError_t, name, parameters)                                                            \
    TAKE(DEVICE_MEMORY, name, cudaErrorMemoryAllocation, release, thing, arguments)

#define SPARSE(kind, name, release, parameters, arguments)                                         \
    WRAP(cusparseStatus_t, name, parameters)                                                       \
    TAKE(kind, name, CUSPARSE_STATUS_ALLOC_FAILED, release, *out, arguments)

#define RELEASE(result, name, type) WRAP(result, name, (type thing)) GIVE_BACK(name, (thing))

#define COMPRESSED(name)                                                                           \
    SPARSE(DEVICE_MEMORY, name, cusparseDestroySpMat,                                              \
           (cusparseSpMatDescr_t * out, int64_t rows, int64_t cols, int64_t nnz, void *offsets,    \
            void *indices, void *values, cusparseIndexType_t offset_type,                          \
            cusparseIndexType_t index_type, cusparseIndexBase_t base, cudaDataType type),          \
           (out, rows, cols, nnz, offsets, indices, values, offset_type, index_type, base, type))

/* The library fetches the driver's calls at run time. */
#define DRIVER(name, parameters)                                                                   \
    static __typeof__(name) *real_##name;                                                          \
    static CUresult wrap_##name parameters

#define DRIVER_TAKE(name, release, thing, parameters, arguments)                                   \
    DRIVER(name, parameters)                                                                       \
    TAKE(DEVICE_MEMORY, name, CUDA_ERROR_OUT_OF_MEMORY, release, thing, arguments)

#define DRIVER_RELEASE(name, parameters, arguments)                                                \
    DRIVER(name, parameters) GIVE_BACK(name, arguments)

/* clang-format off */
RUNTIME(cudaMalloc, cudaFree, *out, (void **out, size_t size), (out, note_request(size)))
RUNTIME(cudaMallocAsync, cudaFreeAsync, *out, (void **out, size_t size, cudaStream_t stream),
        (out, note_request(size), stream))
WRAP(cudaError_t, cudaFreeAsync, (void *thing, cudaStream_t stream))
GIVE_BACK(cudaFreeAsync, (thing, stream))
RUNTIME(cudaHostRegister, cudaHostUnregister, data, (void *data, size_t size, unsigned flags),
        (data, size, flags))
RUNTIME(cudaStreamCreateWithFlags, cudaStreamDestroy, *out, (cudaStream_t *out, unsigned flags),
        (out, flags))
RUNTIME(cudaEventCreate, cudaEventDestroy, *out, (cudaEvent_t *out), (out))
RUNTIME(cudaEventCreateWithFlags, cudaEventDestroy, *out, (cudaEvent_t *out, unsigned flags),
        (out, flags))
RELEASE(cudaError_t, cudaFree, void *)
RELEASE(cudaError_t, cudaHostUnregister, void *)
RELEASE(cudaError_t, cudaStreamDestroy, cudaStream_t)
RELEASE(cudaError_t, cudaEventDestroy, cudaEvent_t)

SPARSE(HOST_MEMORY, cusparseCreateMatDescr, cusparseDestroyMatDescr, (cusparseMatDescr_t *out),
       (out))
SPARSE(DEVICE_MEMORY, cusparseCreate, cusparseDestroy, (cusparseHandle_t *out), (out))
COMPRESSED(cusparseCreateCsr)
COMPRESSED(cusparseCreateCsc)
SPARSE(DEVICE_MEMORY, cusparseCreateDnVec, cusparseDestroyDnVec,
       (cusparseDnVecDescr_t *out, int64_t size, void *data, cudaDataType type),
       (out, size, data, type))
SPARSE(DEVICE_MEMORY, cusparseCreateDnMat, cusparseDestroyDnMat,
       (cusparseDnMatDescr_t *out, int64_t rows, int64_t cols, int64_t leading, void *data,
        cudaDataType type, cusparseOrder_t order),
       (out, rows, cols, leading, data, type, order))
SPARSE(DEVICE_MEMORY, cusparseSpGEMM_createDescr, cusparseSpGEMM_destroyDescr,
       (cusparseSpGEMMDescr_t *out), (out))
SPARSE(DEVICE_MEMORY, cusparseSpSV_createDescr, cusparseSpSV_destroyDescr,
       (cusparseSpSVDescr_t *out), (out))
SPARSE(DEVICE_MEMORY, cusparseSpSM_createDescr, cusparseSpSM_destroyDescr,
       (cusparseSpSMDescr_t *out), (out))
RELEASE(cusparseStatus_t, cusparseDestroyMatDescr, cusparseMatDescr_t)
RELEASE(cusparseStatus_t, cusparseDestroy, cusparseHandle_t)
RELEASE(cusparseStatus_t, cusparseDestroySpMat, cusparseConstSpMatDescr_t)
RELEASE(cusparseStatus_t, cusparseDestroyDnVec, cusparseConstDnVecDescr_t)
RELEASE(cusparseStatus_t, cusparseDestroyDnMat, cusparseConstDnMatDescr_t)
RELEASE(cusparseStatus_t, cusparseSpGEMM_destroyDescr, cusparseSpGEMMDescr_t)
RELEASE(cusparseStatus_t, cusparseSpSV_destroyDescr, cusparseSpSVDescr_t)
RELEASE(cusparseStatus_t, cusparseSpSM_destroyDescr, cusparseSpSMDescr_t)

DRIVER_TAKE(cuMemCreate, cuMemRelease, *out,
            (CUmemGenericAllocationHandle *out, size_t size, const CUmemAllocationProp *kind,
             unsigned long long flags),
            (out, size, kind, flags))
DRIVER_TAKE(cuMemImportFromShareableHandle, cuMemRelease, *out,
            (CUmemGenericAllocationHandle *out, void *from, CUmemAllocationHandleType type),
            (out, from, type))
DRIVER_TAKE(cuMemAddressReserve, cuMemAddressFree, *out,
            (CUdeviceptr *out, size_t size, size_t alignment, CUdeviceptr at,
             unsigned long long flags),
            (out, size, alignment, at, flags))
DRIVER_TAKE(cuMemMap, cuMemUnmap, at,
            (CUdeviceptr at, size_t size, size_t offset, CUmemGenericAllocationHandle handle,
             unsigned long long flags),
            (at, size, offset, handle, flags))
DRIVER_RELEASE(cuMemRelease, (CUmemGenericAllocationHandle thing), (thing))
DRIVER_RELEASE(cuMemAddressFree, (CUdeviceptr thing, size_t size), (thing, size))
DRIVER_RELEASE(cuMemUnmap, (CUdeviceptr thing, size_t size), (thing, size))
/* clang-format on */

#define SUBSTITUTE(name)                                                                           \
    if (strcmp(symbol, #name) == 0) {                                                              \
        __typeof__(name) *wrapper = wrap_##name;                                                   \
        memcpy(&real_##name, out, sizeof *out);                                                    \
        memcpy(out, &wrapper, sizeof *out);                                                        \
    }

static cudaError_t substitute(const char *symbol, void **out, cudaError_t result)
{
    if (result != cudaSuccess || !*out)
        return result;
    SUBSTITUTE(cuMemCreate)
    SUBSTITUTE(cuMemImportFromShareableHandle)
    SUBSTITUTE(cuMemAddressReserve)
    SUBSTITUTE(cuMemMap)
    SUBSTITUTE(cuMemRelease)
    SUBSTITUTE(cuMemAddressFree)
    SUBSTITUTE(cuMemUnmap)
    return result;
}

#if TOOLKIT_HAS_VERSIONED_ENTRY_POINTS
WRAP(cudaError_t, cudaGetDriverEntryPointByVersion,
     (const char *symbol, void **out, unsigned version, unsigned long long flags,
      enum cudaDriverEntryPointQueryResult *found))
{
    return substitute(symbol, out,
                      real_cudaGetDriverEntryPointByVersion(symbol, out, version, flags, found));
}
#else
WRAP(cudaError_t, cudaGetDriverEntryPoint,
     (const char *symbol, void **out, unsigned long long flags,
      enum cudaDriverEntryPointQueryResult *found))
{
    return substitute(symbol, out, real_cudaGetDriverEntryPoint(symbol, out, flags, found));
}
#endif

/* new (std::nothrow) and delete, which only the files with kernels use. */
void *real_new(size_t size, const void *tag) __asm__("__real__ZnwmRKSt9nothrow_t");
void *wrap_new(size_t size, const void *tag) __asm__("__wrap__ZnwmRKSt9nothrow_t");
void real_delete(void *block, size_t size) __asm__("__real__ZdlPvm");
void wrap_delete(void *block, size_t size) __asm__("__wrap__ZdlPvm");

void *wrap_new(size_t size, const void *tag)
{
    void *block = refused(HOST_MEMORY, "new", ENOMEM) ? NULL : real_new(size, tag);
    if (block)
        note_held("new", "delete", (uintptr_t)block);
    return block;
}

void wrap_delete(void *block, size_t size)
{
    (void)note_released("delete", (uintptr_t)block);
    real_delete(block, size);
}

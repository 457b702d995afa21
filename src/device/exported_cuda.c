/* The runtime has no such memory, so these are the driver's calls. */
#include "src/device/exported.h"

#include "src/base/arithmetic.h"
#include "src/device/driver.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

/* After cudaDeviceReset the runtime starts the context again on first need, which the driver's
 * calls are not. */
static csparse_status load_context(void)
{
    return check_cuda(cudaFree(NULL), "start the device");
}

csparse_status device_identify(device_uuid *out, int device)
{
    CUdevice handle;
    CUuuid uuid;
    TRY(driver_load());
    TRY(check_driver(driver.cuDeviceGet(&handle, device), CSPARSE_NO_GPU, "find the device"));
    TRY(check_driver(driver.cuDeviceGetUuid(&uuid, handle), CSPARSE_CUDA_ERROR,
                     "read the device's UUID"));
    memcpy(out->bytes, uuid.bytes, sizeof out->bytes);
    return CSPARSE_OK;
}

csparse_status device_find(int *out, const device_uuid *uuid)
{
    int count;
    TRY(csparse_device_count(&count));
    for (*out = 0; *out < count; ++*out) {
        device_uuid found;
        TRY(device_identify(&found, *out));
        if (memcmp(&found, uuid, sizeof found) == 0)
            return CSPARSE_OK;
    }
    char text[3 * sizeof uuid->bytes], *at = text; /* as nvidia-smi -L spells it */
    for (size_t i = 0; i < sizeof uuid->bytes; i++)
        at += sprintf(at, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", uuid->bytes[i]);
    return fail(CSPARSE_NO_GPU,
                "the memory is on the GPU with UUID %s, which is not among the %d that this "
                "process sees (CUDA_VISIBLE_DEVICES)",
                text, count);
}

csparse_status exported_create(int *fd, size_t *bytes, int device)
{
    const CUmemAllocationProp kind = {
        .type = CU_MEM_ALLOCATION_TYPE_PINNED,
        .requestedHandleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR,
        .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = device}};
    size_t granule;
    CUmemGenericAllocationHandle handle;
    TRY(load_context());
    TRY(check_driver(
        driver.cuMemGetAllocationGranularity(&granule, &kind, CU_MEM_ALLOC_GRANULARITY_MINIMUM),
        CSPARSE_UNSUPPORTED, "share this device's memory"));
    *bytes = round_up(*bytes, granule);
    const CUresult made = driver.cuMemCreate(&handle, *bytes, &kind, 0);
    TRY(check_driver(made,
                     made == CUDA_ERROR_NOT_SUPPORTED ? CSPARSE_UNSUPPORTED : CSPARSE_CUDA_ERROR,
                     "allocate shareable device memory"));
    int exported;
    const CUresult result =
        driver.cuMemExportToShareableHandle(&exported, handle, kind.requestedHandleTypes, 0);
    (void)driver.cuMemRelease(handle);
    TRY(check_driver(result, CSPARSE_IO_ERROR, "get a descriptor for device memory"));
    (void)fcntl(exported, F_SETFD, FD_CLOEXEC);
    *fd = exported;
    return CSPARSE_OK;
}

/* The driver passes descriptors as pointers, and pointers as numbers. */
static void *as_pointer(uintptr_t number)
{
    return (void *)number; /* NOLINT(performance-no-int-to-ptr) */
}

static csparse_status map_handle(void **out, CUmemGenericAllocationHandle handle, size_t bytes)
{
    CUdeviceptr address;
    TRY(check_driver(driver.cuMemAddressReserve(&address, bytes, 0, 0, 0), CSPARSE_CORRUPT,
                     "reserve addresses for device memory of the stated size"));
    const CUresult result = driver.cuMemMap(address, bytes, 0, handle, 0);
    if (result == CUDA_SUCCESS)
        *out = as_pointer(address);
    else
        (void)driver.cuMemAddressFree(address, bytes);
    return check_driver(result, CSPARSE_CORRUPT, "map the device memory at the stated size");
}

csparse_status exported_map(void **out, int fd, size_t bytes)
{
    CUmemGenericAllocationHandle handle;
    TRY(load_context());
    TRY(check_driver(
        driver.cuMemImportFromShareableHandle(&handle, as_pointer((uintptr_t)fd),
                                              CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR),
        CSPARSE_CORRUPT, "import the passed descriptor as device memory"));
    const csparse_status status = map_handle(out, handle, bytes);
    (void)driver.cuMemRelease(handle);
    return status;
}

static csparse_status allow(void *data, size_t bytes, int device, CUmemAccess_flags flags)
{
    const CUmemAccessDesc access = {{.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = device}, flags};
    return check_driver(driver.cuMemSetAccess((CUdeviceptr)data, bytes, &access, 1),
                        CSPARSE_CUDA_ERROR, "give the device access to shared memory");
}

csparse_status exported_clear(void *data, size_t bytes, csparse_place place)
{
    TRY(allow(data, bytes, place.device, CU_MEM_ACCESS_FLAGS_PROT_READWRITE));
    return check_cuda(cudaMemsetAsync(data, 0, bytes, place.stream), "clear device memory");
}

csparse_status exported_make_read_only(void *data, size_t bytes, int device)
{
    return allow(data, bytes, device, CU_MEM_ACCESS_FLAGS_PROT_READ);
}

void exported_unmap(void *data, size_t bytes)
{
    (void)driver.cuMemUnmap((CUdeviceptr)data, bytes);
    (void)driver.cuMemAddressFree((CUdeviceptr)data, bytes);
}

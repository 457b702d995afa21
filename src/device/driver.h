/* The calls of the CUDA driver that the runtime has no equal of. They are fetched through the
 * runtime: linking libcuda would keep the library from loading on a machine with no driver. */
#ifndef CSPARSE_DEVICE_DRIVER_H
#define CSPARSE_DEVICE_DRIVER_H

#include "src/device/check.h"

#include <cuda.h>

#define EACH_DRIVER_CALL(X)                                                                        \
    X(cuGetErrorString)                                                                            \
    X(cuDeviceGet)                                                                                 \
    X(cuDeviceGetUuid)                                                                             \
    X(cuDevicePrimaryCtxRetain)                                                                    \
    X(cuDevicePrimaryCtxRelease)                                                                   \
    X(cuCtxGetCurrent)                                                                             \
    X(cuCtxGetDevice)                                                                              \
    X(cuCtxPushCurrent)                                                                            \
    X(cuCtxPopCurrent)                                                                             \
    X(cuStreamGetCtx)                                                                              \
    X(cuStreamSynchronize)                                                                         \
    X(cuThreadExchangeStreamCaptureMode)                                                           \
    X(cuMemGetAllocationGranularity)                                                               \
    X(cuMemCreate)                                                                                 \
    X(cuMemRelease)                                                                                \
    X(cuMemExportToShareableHandle)                                                                \
    X(cuMemImportFromShareableHandle)                                                              \
    X(cuMemAddressReserve)                                                                         \
    X(cuMemAddressFree)                                                                            \
    X(cuMemMap)                                                                                    \
    X(cuMemUnmap)                                                                                  \
    X(cuMemSetAccess)

typedef struct driver_calls {
#define DECLARE_CALL(name) __typeof__(name) *name;
    EACH_DRIVER_CALL(DECLARE_CALL)
#undef DECLARE_CALL
} driver_calls;

/* Filled once driver_load has succeeded, which makes no context. */
extern driver_calls driver;
csparse_status driver_load(void);

/* `blame` is the status of a failure other than a lack of memory. */
csparse_status check_driver(CUresult result, csparse_status blame, const char *doing);

#endif

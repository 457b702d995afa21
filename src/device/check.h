/* CUDA and cuSPARSE results as statuses, for the files that are built with the toolkit. */
#ifndef CSPARSE_DEVICE_CHECK_H
#define CSPARSE_DEVICE_CHECK_H

#include "src/device/device.h"

#include <cuda_runtime_api.h>
#include <cusparse.h>

BEGIN_C

/* `doing` completes "cannot ...". */
csparse_status check_cuda(cudaError_t result, const char *doing);
csparse_status check_cusparse(cusparseStatus_t result, const char *doing);

END_C

#endif

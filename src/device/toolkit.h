/* What differs between the CUDA Toolkits from 12.0 on. No other file tests a version. cuSPARSE
 * numbers its releases apart: 12.3 came with Toolkit 12.4, and 12.6 with Toolkit 13.0. */
#ifndef CSPARSE_DEVICE_TOOLKIT_H
#define CSPARSE_DEVICE_TOOLKIT_H

#include <cuda_runtime_api.h>
#include <cusparse.h>

#define TOOLKIT_HAS_WIDE_SPGEMM (CUSPARSE_VERSION >= 12600) /* with 64-bit indices */
#define TOOLKIT_SPMV_ALIGNMENT (CUSPARSE_VERSION >= 12600 ? 1 : 16)

/* Finds a call of the driver, with the signature that it has in this Toolkit's header. That is the
 * one of 12.0 for all that driver.h lists. */
#if CUDART_VERSION >= 12050
#define TOOLKIT_HAS_VERSIONED_ENTRY_POINTS 1
#define toolkit_entry_point(name, out)                                                             \
    cudaGetDriverEntryPointByVersion(name, out, 12000, cudaEnableDefault, NULL)
#else
#define TOOLKIT_HAS_VERSIONED_ENTRY_POINTS 0
#define toolkit_entry_point(name, out) cudaGetDriverEntryPoint(name, out, cudaEnableDefault, NULL)
#endif

/* Preprocessing only saves time. */
#if CUSPARSE_VERSION >= 12300
#define toolkit_spmv_preprocess cusparseSpMV_preprocess
#else
#define toolkit_spmv_preprocess(handle, op, alpha, matrix, x, beta, ...)                           \
    ((void)(alpha), (void)(beta), CUSPARSE_STATUS_SUCCESS)
#endif

/* Gives new values to whichever analysis of a solve is not NULL. After
 * CUSPARSE_STATUS_NOT_SUPPORTED, analyze again. */
static inline cusparseStatus_t toolkit_update_solve(cusparseHandle_t handle,
                                                    cusparseSpSVDescr_t vector,
                                                    cusparseSpSMDescr_t block, void *values)
{
#if CUSPARSE_VERSION >= 12300
    return vector ? cusparseSpSV_updateMatrix(handle, vector, values, CUSPARSE_SPSV_UPDATE_GENERAL)
                  : cusparseSpSM_updateMatrix(handle, block, values, CUSPARSE_SPSM_UPDATE_GENERAL);
#else
    (void)handle, (void)vector, (void)block, (void)values;
    return CUSPARSE_STATUS_NOT_SUPPORTED;
#endif
}

#endif

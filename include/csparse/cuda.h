/* A matrix's cuSPARSE descriptors. This header needs the CUDA Toolkit's include folder. */
#ifndef CSPARSE_CUDA_H
#define CSPARSE_CUDA_H

#include <csparse/csparse.h>

#include <cusparse.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The descriptor that the matrix owns, on the host too; do not destroy it. It was made in this
 * process when the matrix was created, copied or loaded. What cusparseSetMat* sets on it is what
 * the library computes with and saves; a base that no longer fits the arrays makes later calls fail
 * with CSPARSE_BAD_ARGUMENT. NULL for a NULL matrix and in a host-only build. */
CSPARSE_API cusparseMatDescr_t csparse_mat_descr(const csparse_matrix *matrix);

/* Makes a generic-API descriptor over a device matrix's own arrays. The caller destroys it with
 * cusparseDestroySpMat, and stops using it before destroying the matrix. The first call on a matrix
 * inspects its indices on `stream` and waits for that.
 *
 * The generic API knows nothing of stored triangles, duplicates or mixed index widths. Where it
 * would compute with the wrong matrix or refuse the arrays, this call returns CSPARSE_UNSUPPORTED
 * and names the call that fixes it. */
CSPARSE_API csparse_status csparse_create_spmat_descr(cusparseSpMatDescr_t *out,
                                                      const csparse_matrix *matrix, void *stream);

#ifdef __cplusplus
}
#endif

#endif

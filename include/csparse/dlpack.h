/* Sharing a matrix's arrays with NumPy, CuPy, PyTorch and others through DLPack, without copying.
 *
 * The DLPack structs are only declared here, so this header works beside any version of dlpack.h,
 * or none. The _legacy calls take the struct that DLPack had before 1.0, which has no flags. */
#ifndef CSPARSE_DLPACK_H
#define CSPARSE_DLPACK_H

#include <csparse/matrix.h>

#ifdef __cplusplus
extern "C" {
#endif

struct DLManagedTensor;
struct DLManagedTensorVersioned;

typedef enum csparse_array {
    CSPARSE_ARRAY_OFFSETS = 0,
    CSPARSE_ARRAY_INDICES = 1,
    CSPARSE_ARRAY_VALUES = 2
} csparse_array;

/* Makes a one-dimensional tensor over one of the matrix's own arrays, as it is stored: the shape,
 * the base and the other settings do not travel with it. The call waits for `stream`, so name the
 * one that last wrote the values; the tensor is then ready on every stream.
 *
 * Whoever takes *out calls its deleter once, from any thread. The matrix may be destroyed before
 * that: all three arrays stay until the matrix and its last tensor are gone.
 *
 * Offsets and indices must never be written, even through a consumer that ignores their read-only
 * flag or a legacy tensor that cannot carry it. Values may be written unless they came from a
 * read-only tensor; a legacy tensor over those is CSPARSE_UNSUPPORTED, as are a pattern's values.
 */
CSPARSE_API csparse_status csparse_to_dlpack(struct DLManagedTensorVersioned **out,
                                             csparse_matrix *matrix, csparse_array array,
                                             void *stream);
CSPARSE_API csparse_status csparse_to_dlpack_legacy(struct DLManagedTensor **out,
                                                    csparse_matrix *matrix, csparse_array array,
                                                    void *stream);

/* Makes a general matrix over three one-dimensional, contiguous tensors in one place, under the
 * rules of csparse_arrays; NULL `values` make a pattern. Pinned memory counts as the host's, and
 * managed memory as its device's. The tensors are validated after the work on `stream`, which is
 * the stream that their producer was given. The caller destroys *out.
 *
 * On success the matrix owns the tensors, and calls each deleter that is not NULL when it is done
 * with them; until then the offsets and indices must not change. On failure they are still the
 * caller's. If the values are flagged read-only, the matrix refuses to change them.
 *
 * A DLPack major version above 1 is CSPARSE_NEWER_VERSION. A stride, an element type or a kind of
 * device that no matrix can have is CSPARSE_UNSUPPORTED. */
CSPARSE_API csparse_status csparse_from_dlpack(csparse_matrix **out, csparse_layout layout,
                                               int64_t rows, int64_t cols, int base,
                                               struct DLManagedTensorVersioned *offsets,
                                               struct DLManagedTensorVersioned *indices,
                                               struct DLManagedTensorVersioned *values,
                                               void *stream);
CSPARSE_API csparse_status csparse_from_dlpack_legacy(csparse_matrix **out, csparse_layout layout,
                                                      int64_t rows, int64_t cols, int base,
                                                      struct DLManagedTensor *offsets,
                                                      struct DLManagedTensor *indices,
                                                      struct DLManagedTensor *values, void *stream);

#ifdef __cplusplus
}
#endif

#endif

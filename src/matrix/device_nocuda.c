/* What this folder does on a device, in a host-only build. No device matrix can exist there. */
#include "src/device/absent.h"
#include "src/matrix/inspect.h"

/* <csparse/cuda.h> needs the toolkit, but both builds export the same symbols. */
struct cusparseSpMatDescr;
CSPARSE_API descriptor *csparse_mat_descr(const csparse_matrix *matrix);
CSPARSE_API csparse_status csparse_create_spmat_descr(struct cusparseSpMatDescr **out,
                                                      const csparse_matrix *matrix, void *stream);

/* NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter) */
descriptor *csparse_mat_descr(const csparse_matrix *matrix)
{
    return NULL;
}

csparse_status csparse_create_spmat_descr(struct cusparseSpMatDescr **out,
                                          const csparse_matrix *matrix, void *stream)
{
    REQUIRE(out);
    *out = NULL;
    return no_cuda();
}

csparse_status inspect_array(int64_t *out, const csparse_matrix *matrix, array_id array,
                             void *stream)
{
    return no_cuda();
}

csparse_status inspect_order(int64_t *out, const csparse_matrix *matrix, void *stream)
{
    return no_cuda();
}
/* NOLINTEND(misc-unused-parameters,readability-non-const-parameter) */

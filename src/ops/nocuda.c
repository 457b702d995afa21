/* Never called: a host-only build has no device data. */
#include "src/device/absent.h"
#include "src/ops/assembly/reassemble.h"
#include "src/ops/combine/combine.h"
#include "src/ops/edit/scale.h"
#include "src/ops/edit/zero.h"
#include "src/ops/product/plan.h"
#include "src/ops/reduce/reduce.h"
#include "src/ops/reduce/symmetry.h"
#include "src/ops/structure/pieces.h"
#include "src/ops/structure/rearrange_device.h"
#include "src/ops/structure/squeeze.h"

const plan_engine product_device_engine = {0}, solve_device_engine = {0};

/* NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter) */
csparse_status assemble_device(csparse_matrix **out, const csparse_info *info, const void *rows,
                               const void *cols, const void *values, csparse_place place)
{
    return no_cuda();
}

csparse_status switch_layout_device(csparse_matrix **out, const csparse_matrix *matrix,
                                    void *stream)
{
    return no_cuda();
}

csparse_status canonicalize_device(csparse_matrix **out, const csparse_matrix *matrix, void *stream)
{
    return no_cuda();
}

csparse_status expand_triangle_device(csparse_matrix **out, const csparse_matrix *matrix,
                                      const window *part, void *stream)
{
    return no_cuda();
}

csparse_status window_take_device(csparse_matrix **out, const csparse_info *info,
                                  const csparse_matrix *matrix, window part, void *stream)
{
    return no_cuda();
}

csparse_status from_dense_device(csparse_matrix **out, const csparse_info *info,
                                 csparse_dense dense)
{
    return no_cuda();
}

csparse_status copy_lines_device(csparse_matrix **out, const csparse_info *info,
                                 const csparse_matrix *matrix, int64_t line, int64_t first,
                                 void *stream)
{
    return no_cuda();
}

csparse_status retype_device(csparse_matrix **out, const csparse_matrix *matrix,
                             const csparse_info *wanted, void *stream)
{
    return no_cuda();
}

csparse_status renumber_device(csparse_matrix *matrix, numbering numbers, void *stream)
{
    return no_cuda();
}

csparse_status conjugate_device(csparse_matrix *matrix, void *stream)
{
    return no_cuda();
}

csparse_status scatter_device(csparse_dense out, bool diagonal, const csparse_matrix *matrix,
                              void *stream)
{
    return no_cuda();
}

csparse_status add_device(csparse_matrix **out, const combination *c)
{
    return no_cuda();
}

csparse_status spgemm_device(csparse_matrix **out, const combination *c)
{
    return no_cuda();
}

csparse_status reduce_device(const reduce_job *job, void *stream)
{
    return no_cuda();
}

csparse_status locate_device(int64_t *missing, const locating *job, void *stream)
{
    return no_cuda();
}

csparse_status reassemble_device(const csparse_assembly *assembly, const void *values, void *stream)
{
    return no_cuda();
}

csparse_status join_pieces_device(csparse_matrix **out, const csparse_info *info,
                                  const piece *pieces, int64_t count, csparse_place place)
{
    return no_cuda();
}

csparse_status zero_device(int64_t *missing, const zeroing *job, void *stream)
{
    return no_cuda();
}

csparse_status scale_device(const scaling *job, void *stream)
{
    return no_cuda();
}

csparse_status symmetry_device(int *out, const csparse_matrix *matrix, double tolerance,
                               void *stream)
{
    return no_cuda();
}
/* NOLINTEND(misc-unused-parameters,readability-non-const-parameter) */

#include "src/device/absent.h"
#include "src/ops/combine.h"

/* NOLINTNEXTLINE(misc-unused-parameters) */
csparse_status combine_device(csparse_matrix **out, const combination *c)
{
    return no_cuda();
}

#include "serialize/ranks/calls.h"

#include "src/base/task.h"

#include <string.h>

csparse_status csparse_private_group_calls(const group_calls **out, const char *version)
{
    static const group_calls calls = {
        message_set,       group_send, group_receive,   group_broadcast,  group_scatter,
        group_gather,      group_save, group_load,      group_load_dense, group_load_values,
        group_open_writer, group_add,  group_add_dense, tasks_await_ranks};
    *out = NULL;
    if (strcmp(version, GROUP_INTERFACE) != 0)
        return fail(CSPARSE_UNSUPPORTED,
                    "libcsparse_mpi is version %s and libcsparse %s; they must be the same",
                    version, GROUP_INTERFACE);
    *out = &calls;
    return CSPARSE_OK;
}

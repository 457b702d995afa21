#include "tests/threads/crowd.h"

TEST_SUITE(sharing);
TEST_SUITE(gpu_sharing);

Test(sharing, many_threads_use_one_matrix)
{
    check_sharing(csparse_host(NULL));
}

Test(gpu_sharing, many_threads_use_one_matrix)
{
    check_sharing(require_gpu());
}

Test(sharing, host_calls_work_in_a_child_of_a_busy_parent)
{
    check_forking();
}

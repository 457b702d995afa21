#include "tests/support/gpu.h"

#include "tests/support/check.h"

void no_gpu(const char *reason)
{
    const char *required = getenv("CSPARSE_REQUIRE_GPU");
    if (required && strcmp(required, "1") == 0)
        fail_test(__FILE__, __LINE__, "CSPARSE_REQUIRE_GPU is set, but %s", reason);
    cr_skip_test("needs a GPU: %s", reason);
    abort();
}

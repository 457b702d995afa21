#include "tests/support/reference.h"

TEST_SUITE(descriptor);

/* <csparse/cuda.h> needs the toolkit, but both builds export its calls. */
void *csparse_mat_descr(const csparse_matrix *matrix);

Test(descriptor, a_host_only_build_says_what_it_lacks)
{
    reference r = reference_example(CSPARSE_CSR);
    csparse_matrix *matrix = matrix_from(&r, csparse_host(NULL)), *copy;
    assert_true(!csparse_mat_descr(matrix));
    assert_fails(csparse_copy(&copy, matrix, csparse_cuda(0, NULL)), CSPARSE_NO_GPU, "CUDA");
    int count = -1;
    assert_fails(csparse_device_count(&count), CSPARSE_NO_GPU, "CUDA");
    assert_equal(count, 0);
    csparse_destroy(matrix);
    reference_free(&r);
}

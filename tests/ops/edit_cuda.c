/* Changing values on a device in the order of a stream. */
#include "tests/support/gpu.h"
#include "tests/support/reshape.h"

#include <cuda_runtime_api.h>

TEST_SUITE(gpu_edit);

/* Capture fails if the run allocates or waits. The triplets list the entries from the last. */
Test(gpu_edit, an_assembly_runs_in_a_graph)
{
    const csparse_place gpu = require_gpu();
    reference r =
        reference_random((recipe){.rows = 99, .cols = 99, .nnz = 1025, .canonical = true});
    csparse_matrix *A = matrix_from(&r, gpu);
    csparse_triplets triplets = triplets_from(&r, gpu);
    csparse_assembly *assembly;
    assert_ok(csparse_assembly_create(&assembly, A, &triplets, gpu.stream));
    const int64_t count = triplets.count;
    const csparse_dense values = csparse_vector(CSPARSE_F64, (void *)triplets.values, count, gpu);

    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    assert_cuda(cudaStreamBeginCapture(gpu.stream, cudaStreamCaptureModeGlobal));
    assert_ok(csparse_assembly_run(assembly, values, gpu.stream));
    assert_cuda(cudaStreamEndCapture(gpu.stream, &graph));
    assert_cuda(cudaGraphInstantiate(&runnable, graph, 0));

    double *given = test_new((size_t)count, sizeof *given);
    for (int64_t step = 1; step <= 2; step++) {
        for (int64_t k = 0; k < count; k++)
            given[count - 1 - k] = ((double *)r.values)[k] = (double)(step * k);
        place_write(gpu, values.data, given, (size_t)count * sizeof *given);
        assert_cuda(cudaGraphLaunch(runnable, gpu.stream));
        assert_cuda(cudaStreamSynchronize(gpu.stream));
        assert_matches(A, &r);
    }
    free(given);
    assert_cuda(cudaGraphExecDestroy(runnable));
    assert_cuda(cudaGraphDestroy(graph));
    csparse_assembly_destroy(assembly);
    triplets_free(&triplets);
    csparse_destroy(A);
    reference_free(&r);
}

/* The list and the factors are wrong until the stream reaches a copy that is held up. */
Test(gpu_edit, lists_and_factors_are_read_after_the_work_on_the_stream)
{
    const csparse_place gpu = require_gpu();
    reference r = reference_example(CSPARSE_CSR);
    csparse_matrix *A = matrix_from(&r, gpu);
    int64_t *lists = place_upload(gpu, (int64_t[]){-1, 1}, 2 * sizeof *lists);
    double *factors = place_upload(gpu, (double[]){0, 0, 2, 3}, 4 * sizeof *factors);
    const enum cudaMemcpyKind within = cudaMemcpyDeviceToDevice;

    stall_stream(gpu, 20);
    assert_cuda(cudaMemcpyAsync(lists, lists + 1, sizeof *lists, within, gpu.stream));
    assert_ok(
        csparse_zero_rows(A, csparse_vector(CSPARSE_I64, lists, 1, gpu), &(double){5}, gpu.stream));
    stall_stream(gpu, 20);
    assert_cuda(cudaMemcpyAsync(factors, factors + 2, 2 * sizeof *factors, within, gpu.stream));
    const csparse_dense by_row = csparse_vector(CSPARSE_F64, factors, 2, gpu);
    assert_ok(csparse_scale(A, &by_row, NULL, gpu.stream));
    assert_true(!stream_is_busy(gpu));

    const double expected[] = {2, 4, 15};
    for (size_t k = 0; k < COUNT_OF(expected); k++)
        ((double *)r.values)[k] = expected[k];
    assert_matches(A, &r);
    place_free(gpu, lists);
    place_free(gpu, factors);
    csparse_destroy(A);
    reference_free(&r);
}

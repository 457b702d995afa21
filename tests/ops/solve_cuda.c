#include "tests/ops/solve.h"

#include <cuda_runtime_api.h>

TEST_SUITE(gpu_solve_plan);

/* Capture fails if the run allocates or waits. */
Test(gpu_solve_plan, a_graph_captures_a_solve)
{
    const csparse_place gpu = require_gpu();
    for (int i = 0; i < 4; i++) {
        set_case("case %d", i);
        const product_form form = {.op = i & 1 ? CSPARSE_OP_T : CSPARSE_OP_N,
                                   .columns = i & 2 ? 131 : 1};
        reference r = random_triangle((recipe){.rows = 1025, .canonical = true});
        solve_case s;
        solve_begin(&s, &r, form, gpu);
        const product *p = &s.known;
        csparse_plan *plan;
        assert_ok(csparse_plan_solve(&plan, form.op, s.A, s.b, p->y, NULL));
        assert_true(strstr(csparse_plan_method(plan), i & 1 ? "a copy" : "the matrix"));
        for (int round = 0; round < 2; round++) {
            cudaGraph_t graph;
            cudaGraphExec_t runnable;
            assert_cuda(cudaStreamBeginCapture(gpu.stream, cudaStreamCaptureModeGlobal));
            assert_ok(csparse_plan_run(plan, p->alpha, s.b, NULL, p->y, gpu.stream));
            assert_cuda(cudaStreamEndCapture(gpu.stream, &graph));
            assert_cuda(cudaGraphInstantiate(&runnable, graph, 0));
            for (int launch = 0; launch < 2; launch++) {
                assert_cuda(cudaGraphLaunch(runnable, gpu.stream));
                product_check(p);
            }
            assert_cuda(cudaGraphExecDestroy(runnable));
            assert_cuda(cudaGraphDestroy(graph));
            solve_change_values(&s);
            assert_ok(csparse_plan_refresh(plan, gpu.stream));
        }
        csparse_plan_destroy(plan);
        solve_end(&s);
        reference_free(&r);
    }
}

Test(gpu_solve_plan, borrowed_values_may_be_misaligned)
{
    const csparse_place gpu = require_gpu();
    reference r =
        random_triangle((recipe){.rows = 33, .value_type = CSPARSE_C128, .canonical = true});
    solve_case s;
    solve_begin(&s, &r, (product_form){.columns = 1}, gpu);
    const size_t bytes = reference_sizes(&r).values;
    double *memory;
    assert_cuda(cudaMalloc((void **)&memory, bytes + sizeof *memory));
    place_write(gpu, memory + 1, r.values, bytes);
    csparse_arrays arrays = csparse_get_arrays(s.A);
    arrays.values = memory + 1;
    csparse_matrix *A;
    assert_ok(csparse_csr_borrow(&A, &arrays, NULL, NULL));
    assert_ok(csparse_solve(CSPARSE_OP_N, s.known.alpha, A, s.b, s.known.y, gpu.stream));
    product_check(&s.known);
    csparse_destroy(A);
    place_free(gpu, memory);
    solve_end(&s);
    reference_free(&r);
}

/* Calls leave the program's other threads, contexts and captures alone. */
#include "src/device/driver.h"
#include "tests/ops/product.h"
#include "tests/support/transports.h"

#include <dlfcn.h>

TEST_SUITE(gpu_neighbours);

static const recipe how = {.rows = 999, .cols = 999, .nnz = 20000, .canonical = true};

static void on_new_thread(void *(*run)(void *), void *argument)
{
    pthread_t thread;
    assert_equal(pthread_create(&thread, NULL, run, argument), 0);
    assert_equal(pthread_join(thread, NULL), 0);
}

static void *use_the_library(void *argument)
{
    const csparse_place gpu = *(const csparse_place *)argument;
    reference r = reference_random((recipe){.rows = 999, .cols = 999, .nnz = 2000000});
    const csparse_arrays arrays = reference_arrays(&r);
    const csparse_read_options read = reading_into(gpu);
    const csparse_write_options write = writing_from(gpu);
    csparse_matrix *made, *loaded, *borrowed, *back;
    assert_ok(csparse_csr_create(&made, &arrays, gpu));
    loaded = round_trip(made, BY_MEMORY, &write, &read);
    csparse_arrays view = csparse_get_arrays(loaded);
    view.place = gpu;
    assert_ok(csparse_csr_borrow(&borrowed, &view, NULL, NULL));
    assert_ok(csparse_copy(&back, borrowed, csparse_host(gpu.stream)));
    assert_matches(back, &r);

    csparse_plan *plan;
    const csparse_dense vector = csparse_vector(CSPARSE_F64, NULL, 999, gpu);
    csparse_plan_options options = CSPARSE_PLAN_OPTIONS_INIT;
    options.stream = gpu.stream;
    assert_ok(csparse_plan_product(&plan, CSPARSE_OP_N, loaded, vector, vector, &options));
    csparse_plan_destroy(plan);
    csparse_destroy(back);
    csparse_destroy(borrowed);
    csparse_destroy(loaded);
    csparse_destroy(made);
    reference_free(&r);

    CUcontext left;
    assert_cuda(driver.cuCtxGetCurrent(&left));
    assert_true(left == NULL);
    return NULL;
}

Test(gpu_neighbours, a_thread_that_chose_no_device_is_left_without_a_context)
{
    csparse_place gpu = require_gpu();
    on_new_thread(use_the_library, &gpu);
}

Test(gpu_neighbours, another_thread_s_capture_goes_on)
{
    csparse_place gpu = require_gpu();
    void *byte = place_upload(gpu, "", 1);
    for (int mode = 0; mode <= cudaStreamCaptureModeRelaxed; mode++) {
        set_case("mode %d", mode);
        cudaStream_t capturing;
        cudaGraph_t graph;
        assert_cuda(cudaStreamCreateWithFlags(&capturing, cudaStreamNonBlocking));
        assert_cuda(cudaStreamBeginCapture(capturing, (enum cudaStreamCaptureMode)mode));
        assert_cuda(cudaMemsetAsync(byte, 0, 1, capturing));
        on_new_thread(use_the_library, &gpu);
        assert_cuda(cudaStreamEndCapture(capturing, &graph));
        assert_cuda(cudaGraphDestroy(graph));
        assert_cuda(cudaStreamDestroy(capturing));
    }
    place_free(gpu, byte);
}

Test(gpu_neighbours, a_captured_product_takes_memory_of_the_graph_s_own)
{
    const csparse_place gpu = require_gpu();
    reference r = reference_random(how);
    csparse_matrix *A = matrix_from(&r, gpu);
    product p = product_begin(&r, (product_form){.columns = 1, .zero_beta = true}, gpu);
    const size_t bytes = 999 * sizeof(double);
    csparse_plan *plan;
    assert_ok(csparse_plan_product(&plan, CSPARSE_OP_N, A, p.x, p.y, NULL));

    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    csparse_dense y = p.y;
    assert_cuda(cudaStreamBeginCapture(gpu.stream, cudaStreamCaptureModeGlobal));
    y.data = p.y_bytes;
    assert_fails(csparse_plan_run(plan, p.alpha, p.x, p.beta, y, gpu.stream), CSPARSE_BAD_ARGUMENT,
                 "y is host memory");
    assert_cuda(cudaMallocAsync(&y.data, bytes, gpu.stream));
    assert_ok(csparse_plan_run(plan, p.alpha, p.x, p.beta, y, gpu.stream));
    assert_cuda(cudaMemcpyAsync(p.y.data, y.data, bytes, cudaMemcpyDeviceToDevice, gpu.stream));
    assert_cuda(cudaFreeAsync(y.data, gpu.stream));
    assert_cuda(cudaStreamEndCapture(gpu.stream, &graph));
    assert_cuda(cudaGraphInstantiate(&runnable, graph, 0));
    assert_cuda(cudaGraphLaunch(runnable, gpu.stream));
    product_check(&p);
    assert_cuda(cudaGraphExecDestroy(runnable));
    assert_cuda(cudaGraphDestroy(graph));
    csparse_plan_destroy(plan);
    product_end(&p);
    csparse_destroy(A);
    reference_free(&r);
}

/* A second context stands in for a second device: kernels of one cannot run on the other's stream.
 */
Test(gpu_neighbours, a_stream_from_elsewhere_is_waited_for)
{
    const csparse_place gpu = require_gpu();
    reference r = reference_random(how);
    csparse_matrix *matrix = matrix_from(&r, gpu), *shared;
    CUresult (*create)(CUcontext *, unsigned, CUdevice), (*destroy)(CUcontext);
    CUcontext other;
    csparse_place elsewhere = csparse_host(NULL);
    void *libcuda = dlopen("libcuda.so.1", RTLD_NOW);
    assert_true(libcuda);
    *(void **)&create = dlsym(libcuda, "cuCtxCreate_v2");
    *(void **)&destroy = dlsym(libcuda, "cuCtxDestroy_v2");
    assert_cuda(create(&other, 0, 0));
    assert_cuda(
        cudaStreamCreateWithFlags((cudaStream_t *)&elsewhere.stream, cudaStreamNonBlocking));
    stall_stream(elsewhere, 50);
    assert_cuda(driver.cuCtxPopCurrent(&other));

    assert_ok(csparse_copy_shareable(&shared, matrix, elsewhere));
    assert_cuda(cudaStreamQuery(elsewhere.stream));
    assert_matches(shared, &r);
    const csparse_write_options write = writing_from(elsewhere);
    csparse_matrix *sent = round_trip(matrix, BY_MEMORY, &write, NULL);
    assert_matches(sent, &r);
    assert_cuda(destroy(other));
    csparse_destroy(sent);
    csparse_destroy(shared);
    csparse_destroy(matrix);
    reference_free(&r);
}

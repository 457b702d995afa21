/* Each call follows a write that a stalled stream holds back. One that does not wait for the stream
 * sees the old contents. */
#include "tests/support/gpu.h"
#include "tests/support/transports.h"

#include <cuda_runtime_api.h>

TEST_SUITE(gpu_stream_order);

enum {
    STALL_MS = 120
};

/* A device matrix, and the indices and values that will replace its own. */
typedef struct late_write {
    csparse_place gpu;
    reference fresh;
    csparse_matrix *matrix, *source;
} late_write;

static void enqueue_copy(const late_write *w, const void *to, const void *from, size_t size)
{
    assert_cuda(cudaMemcpyAsync((void *)to, from, size, cudaMemcpyDefault, w->gpu.stream));
}

/* Spoils the values, and the indices if asked, and queues their repair behind the stall. */
static void begin(const late_write *w, bool indices_too, int stall)
{
    const csparse_arrays to = csparse_get_arrays(w->matrix), from = csparse_get_arrays(w->source);
    const array_sizes sizes = reference_sizes(&w->fresh);
    assert_cuda(cudaMemsetAsync((void *)to.values, 0xff, sizes.values, w->gpu.stream));
    if (indices_too)
        assert_cuda(cudaMemsetAsync((void *)to.indices, 0xff, sizes.indices, w->gpu.stream));
    assert_cuda(cudaStreamSynchronize(w->gpu.stream));
    stall_stream(w->gpu, stall);
    enqueue_copy(w, to.values, from.values, sizes.values);
    enqueue_copy(w, to.indices, from.indices, sizes.indices);
}

static void assert_fresh(const late_write *w, csparse_matrix *made)
{
    assert_matches(made, &w->fresh);
    csparse_destroy(made);
}

static void check_finished_calls(const late_write *w, int stall)
{
    const csparse_place places[] = {csparse_host(w->gpu.stream), w->gpu};
    csparse_arrays arrays = csparse_get_arrays(w->matrix);
    arrays.place = w->gpu;
    csparse_matrix *made;
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        set_case("copy and create in place %zu", i);
        begin(w, false, stall);
        assert_ok(csparse_copy(&made, w->matrix, places[i]));
        assert_fresh(w, made);
        begin(w, true, stall);
        assert_ok(csparse_csr_create(&made, &arrays, places[i]));
        assert_fresh(w, made);
    }
    set_case("borrow, validate and compare");
    begin(w, true, stall);
    assert_ok(csparse_csr_borrow(&made, &arrays, NULL, NULL));
    assert_fresh(w, made);
    begin(w, true, stall);
    assert_ok(csparse_validate(NULL, w->matrix, w->gpu.stream));
    begin(w, false, stall);
    int equal;
    assert_ok(csparse_equal(&equal, w->matrix, w->source, w->gpu.stream));
    assert_equal(equal, 1);

    const csparse_write_options write = writing_from(w->gpu);
    const csparse_read_options read = reading_into(w->gpu);
    const transport ways[] = {BY_MEMORY, BY_FILE, BY_UNIX_SOCKET};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        set_case("%s", transport_name(ways[i]));
        begin(w, false, stall);
        assert_fresh(w, round_trip(w->matrix, ways[i], &write, i == 1 ? &read : NULL));
    }
}

static void write_entries(const late_write *w, const char *path, int stall)
{
    const csparse_arrays arrays = csparse_get_arrays(w->matrix);
    const csparse_dense values =
        csparse_vector(arrays.value_type, (void *)arrays.values, arrays.nnz, arrays.place);
    csparse_write_options write = writing_from(w->gpu);
    csparse_writer *file;
    assert_ok(csparse_writer_open(&file, path, &write));
    assert_ok(csparse_writer_begin(file, &w->fresh.info, NULL));
    begin(w, false, stall);
    assert_ok(csparse_writer_append(file, w->matrix, w->gpu.stream));
    begin(w, false, stall);
    assert_ok(csparse_writer_add_dense(file, values, &write));
    write.values_only = 1;
    begin(w, false, stall);
    assert_ok(csparse_writer_add(file, w->matrix, &write));
    assert_ok(csparse_writer_commit(file));
    csparse_writer_destroy(file);
}

static void check_entries(const late_write *w, int stall)
{
    set_case("blocks, a dense array and an update");
    const size_t size = reference_sizes(&w->fresh).values;
    write_entries(w, temp_path("entries.csp"), stall);
    csparse_matrix *made;
    assert_ok(csparse_load(&made, temp_path("entries.csp"), NULL));
    assert_fresh(w, made);
    csparse_dense dense;
    assert_ok(csparse_load_dense(&dense, temp_path("entries.csp"), NULL));
    assert_bytes(dense.data, w->fresh.values, size);
    csparse_dense_free(dense);

    /* An update that does not wait is overwritten. */
    const csparse_read_options read = reading_into(w->gpu);
    stall_stream(w->gpu, stall);
    assert_cuda(cudaMemsetAsync(csparse_mutable_values(w->matrix), 0xff, size, w->gpu.stream));
    assert_ok(csparse_load_values(w->matrix, temp_path("entries.csp"), &read));
    assert_cuda(cudaStreamSynchronize(w->gpu.stream));
    assert_matches(w->matrix, &w->fresh);

    set_case("a shareable copy");
    begin(w, false, stall);
    assert_ok(csparse_copy_shareable(&made, w->matrix, w->gpu));
    assert_fresh(w, made);
}

static void check_async_calls(const late_write *w)
{
    set_case("values");
    const size_t size = reference_sizes(&w->fresh).values;
    void *in, *out;
    assert_cuda(cudaMallocHost(&in, size));
    assert_cuda(cudaMallocHost(&out, size));
    memset(in, 0x11, size);
    memset(out, 0, size);

    const csparse_place host = csparse_host(w->gpu.stream);
    begin(w, false, 8 * STALL_MS);
    assert_ok(csparse_set_values_async(w->matrix, in, host));
    assert_ok(csparse_get_values_async(out, w->matrix, host));
    assert_equal(cudaStreamQuery(w->gpu.stream), cudaErrorNotReady);
    assert_cuda(cudaStreamSynchronize(w->gpu.stream));
    assert_bytes(out, in, size);
    assert_cuda(cudaFreeHost(in));
    assert_cuda(cudaFreeHost(out));
}

typedef struct stream_probe {
    cudaStream_t stream;
    cudaError_t state;
} stream_probe;

static void note_stream_state(void *context)
{
    stream_probe *probe = context;
    probe->state = cudaStreamQuery(probe->stream);
}

static void check_destroy_waits(const late_write *w)
{
    set_case("destroy");
    stream_probe seen = {w->gpu.stream, cudaErrorUnknown};
    const csparse_arrays arrays = csparse_get_arrays(w->source);
    csparse_matrix *borrowed;
    assert_ok(csparse_csr_borrow(&borrowed, &arrays, note_stream_state, &seen));
    stall_stream(w->gpu, STALL_MS);
    csparse_destroy(borrowed);
    assert_equal(seen.state, cudaSuccess);
}

Test(gpu_stream_order, a_host_matrix_is_read_after_a_copy_into_its_pinned_values)
{
    const csparse_place gpu = require_gpu();
    reference r = reference_random((recipe){.rows = 999, .cols = 999, .nnz = 50000});
    const size_t size = reference_sizes(&r).values;
    void *fresh = place_upload(gpu, r.values, size), *pinned;
    assert_cuda(cudaMallocHost(&pinned, size));
    csparse_arrays arrays = reference_arrays(&r);
    arrays.values = pinned;
    csparse_matrix *matrix, *made;
    assert_ok(csparse_csr_borrow(&matrix, &arrays, NULL, NULL));
    const csparse_write_options write = writing_from(gpu);
    for (int by_file = 0; by_file < 2; by_file++) {
        memset(pinned, 0xff, size);
        stall_stream(gpu, 4 * STALL_MS);
        assert_ok(csparse_set_values_async(matrix, fresh, gpu));
        if (by_file)
            made = round_trip(matrix, BY_FILE, &write, NULL);
        else
            assert_ok(csparse_copy(&made, matrix, csparse_host(gpu.stream)));
        assert_matches(made, &r);
        csparse_destroy(made);
    }
    csparse_destroy(matrix);
    assert_cuda(cudaFreeHost(pinned));
    place_free(gpu, fresh);
    reference_free(&r);
}

Test(gpu_stream_order, calls_run_after_the_work_on_their_stream)
{
    late_write w = {.gpu = require_gpu()};
    w.fresh = reference_random((recipe){.rows = 9999, .cols = 9999, .nnz = 1500000});
    w.matrix = matrix_from(&w.fresh, w.gpu);
    w.source = matrix_from(&w.fresh, w.gpu);
    /* A first call loads kernels and pins memory, which waits for the device by accident. */
    check_finished_calls(&w, 0);
    check_finished_calls(&w, STALL_MS);
    check_entries(&w, 0);
    check_entries(&w, STALL_MS);
    check_async_calls(&w);
    check_destroy_waits(&w);
    csparse_destroy(w.matrix);
    csparse_destroy(w.source);
    reference_free(&w.fresh);
}

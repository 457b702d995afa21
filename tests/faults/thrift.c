/* What calls do not ask the system for. */
#include "src/base/compiler.h"
#include "src/device/lane.h"
#include "tests/codec/samples.h"
#include "tests/faults/inject.h"
#include "tests/support/gpu.h"
#include "tests/support/transports.h"

#include <csparse/msgpack.h>

#include <sys/resource.h>
#include <unistd.h>

TEST_SUITE(thrift);
TEST_SUITE(gpu_thrift);

static void check_one_thread(csparse_place place)
{
    static const char *const names[] = {"a.csp", "a.mtx", "a.npz", "a.petsc"};
    assert_equal(setenv("CSPARSE_THREADS", "4", 1), 0);
    for (size_t i = 0; i < 2 * COUNT_OF(names); i++) {
        const char *path = temp_path(names[i / 2]);
        set_case("%s", path);
        reference r = reference_random((recipe){.rows = 999,
                                                .cols = 999,
                                                .nnz = 400000,
                                                .layout = i % 2 ? CSPARSE_CSC : CSPARSE_CSR,
                                                .settings.kind = CSPARSE_SYMMETRIC});
        csparse_matrix *matrix = matrix_from(&r, place), *part;
        csparse_write_options write = writing_from(place);
        csparse_read_options read = reading_into(place);
        write.threads = read.threads = read.keep_triangle = write.no_fsync = 1;
        csparse_dense dense;
        const long before = threads_started();
        assert_ok(csparse_save(matrix, path, &write));
        assert_ok(csparse_load_rows(&part, path, 1, 998, &read));
        if (i / 2 > 0) {
            assert_ok(csparse_load_dense(&dense, path, &read));
            csparse_dense_free(dense);
        }
        assert_equal(threads_started(), before);
        assert_ok(csparse_save(matrix, path, NULL));
        /* A device encodes .csp by itself. */
        assert_true(threads_started() > before || (i / 2 == 0 && place.memory == CSPARSE_CUDA));
        csparse_destroy(part);
        csparse_destroy(matrix);
        reference_free(&r);
    }
}

Test(thrift, one_thread_means_that_none_is_started)
{
    check_one_thread(csparse_host(NULL));
}

Test(gpu_thrift, one_thread_means_that_none_is_started)
{
    check_one_thread(require_gpu());
}

static void check_one_row(csparse_place place)
{
    for (int kind = CSPARSE_SYMMETRIC; kind <= CSPARSE_TRIANGULAR; kind++) {
        reference r = reference_random((recipe){
            .rows = 9999, .cols = 9999, .nnz = 500000, .settings.kind = (csparse_kind)kind});
        csparse_matrix *matrix = matrix_from(&r, place), *row;
        choose_allocators(false);
        watch_begin((fault){.kind = SHORT_TRANSFER}, -1);
        (void)take_largest_request();
        assert_ok(FAULTY(csparse_slice(&row, matrix, 5000, 5001, 0, 9999, place.stream)));
        const size_t largest = take_largest_request();
        csparse_destroy(row);
        (void)watch_end();
        assert_true(largest > 0 && largest < (size_t)r.info.nnz / 4);
        csparse_destroy(matrix);
        reference_free(&r);
    }
}

Test(thrift, a_row_of_a_stored_triangle_takes_the_memory_of_a_row)
{
    check_one_row(csparse_host(NULL));
}

Test(gpu_thrift, a_row_of_a_stored_triangle_takes_the_memory_of_a_row)
{
    check_one_row(require_gpu());
}

static int note_done(void *context, int64_t done, int64_t total)
{
    (void)total;
    *(int64_t *)context = done;
    return 0;
}

Test(thrift, a_packed_value_is_encoded_twice_only_if_memory_is_short)
{
    reference r = reference_mesh((recipe){0}, 30000);
    csparse_matrix *matrix = matrix_from(&r, csparse_host(NULL));
    const blob expected = compressed_message(&r, CSPARSE_COMPRESS_FAST);
    int64_t done, once;
    csparse_write_options options = compressing(CSPARSE_COMPRESS_FAST, csparse_host(NULL));
    options.progress = note_done;
    options.context = &once;
    free(message_of(matrix, &options).data);
    options.context = &done;
    const size_t spare_kib[] = {0, expected.size * 3 / KIB, expected.size * 5 / KIB};
    for (size_t i = 0; i < COUNT_OF(spare_kib); i++) {
        set_case("%zu KiB to spare", spare_kib[i]);
        played_peak_kib = (long)((size_t)csparse_host_memory() / KIB - spare_kib[i]);
        blob found = {0};
        assert_ok(csparse_msgpack_pack(matrix, &(msgpack_packer){&found, write_to_blob}, &options));
        assert_equal(done, i < 2 ? 2 * once : once);
        assert_equal(found.size, 5 + expected.size);
        assert_bytes(found.data + 5, expected.data, expected.size);
        free(found.data);
    }
    free(expected.data);
    csparse_destroy(matrix);
    reference_free(&r);
}

#ifndef SANITIZED /* whose allocators hold freed blocks and reserve space of their own */
static size_t address_space_used(void)
{
    char pages[32];
    FILE *file = fopen("/proc/self/statm", "r");
    assert_true(file && fgets(pages, sizeof pages, file) && fclose(file) == 0);
    return strtoul(pages, NULL, 10) * (size_t)getpagesize();
}

static int write_into_room(void *context, const char *bytes, size_t size)
{
    blob *room = context;
    memcpy(room->data + room->size, bytes, size);
    room->size += size;
    return 0;
}

Test(thrift, a_limit_on_the_address_space_costs_threads_or_a_second_pass)
{
    reference r = reference_mesh((recipe){0}, 200000);
    csparse_matrix *matrix = matrix_from(&r, csparse_host(NULL));
    const blob expected = compressed_message(&r, CSPARSE_COMPRESS_FAST);
    csparse_write_options options = compressing(CSPARSE_COMPRESS_FAST, csparse_host(NULL));
    options.threads = 16;
    blob found = {malloc(5 + expected.size), 0};
    struct rlimit before;
    assert_equal(getrlimit(RLIMIT_AS, &before), 0);
    for (size_t spare = 30 * MIB; spare < 200 * MIB; spare += spare / 4) {
        set_case("%zu MiB to spare", spare / MIB);
        found.size = 0;
        const struct rlimit tight = {address_space_used() + spare, before.rlim_max};
        assert_equal(setrlimit(RLIMIT_AS, &tight), 0);
        const csparse_status status =
            csparse_msgpack_pack(matrix, &(msgpack_packer){&found, write_into_room}, &options);
        assert_equal(setrlimit(RLIMIT_AS, &before), 0);
        assert_ok(status);
        assert_equal(found.size, 5 + expected.size);
        assert_bytes(found.data + 5, expected.data, expected.size);
    }
    free(found.data);
    free(expected.data);
    csparse_destroy(matrix);
    reference_free(&r);
}
#endif

Test(gpu_thrift, a_device_without_room_leaves_the_encoding_to_the_host)
{
    const csparse_place gpu = require_gpu();
    reference r = reference_mesh((recipe){0}, 30000);
    csparse_matrix *matrix = matrix_from(&r, gpu);
    const csparse_write_options options = compressing(CSPARSE_COMPRESS_FAST, gpu);
    const blob of_host = compressed_message(&r, CSPARSE_COMPRESS_FAST);
    const blob of_device = message_of(matrix, &options);
    assert_true(of_device.size != of_host.size);
    set_idle_lanes(MAX_LANES);
    choose_allocators(false);
    for (long request = 1; request <= 2; request++) { /* the workspace is the only one */
        blob found = {0};
        watch_begin((fault){.kind = DEVICE_MEMORY}, request);
        assert_ok(FAULTY(csparse_serialize(matrix, (void **)&found.data, &found.size, &options)));
        const blob expected = first_refusal().call ? of_host : of_device;
        assert_equal(first_refusal().call != NULL, request == 1);
        assert_equal(found.size, expected.size);
        assert_bytes(found.data, expected.data, expected.size);
        csparse_free(found.data);
        assert_equal(watch_end().count, 0);
    }
    free(of_host.data);
    free(of_device.data);
    csparse_destroy(matrix);
    reference_free(&r);
}

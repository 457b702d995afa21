#include "tests/support/gpu.h"
#include "tests/support/transports.h"

#include <sys/mman.h>
#include <unistd.h>

TEST_SUITE(round_trip);
TEST_SUITE(gpu_round_trip);

enum {
    CHUNK = 65536,
    SEGMENT_BYTES = 4 << 20
};

/* From and to one place, by every `step`th transport, uncompressed and compressed. */
static void check_trips(recipe how, csparse_place place, int first, int step)
{
    how.any_bits = true;
    reference r = reference_random(how);
    csparse_matrix *matrix = matrix_from(&r, place);
    csparse_write_options write = writing_from(place);
    const csparse_read_options read = reading_into(place);
    for (int way = first % step; way < TRANSPORT_COUNT; way += step) {
        set_recipe_case(transport_name((transport)way), how);
        for (int packed = 0; packed < 2; packed++) {
            write.compression = packed ? CSPARSE_COMPRESS_FAST : CSPARSE_COMPRESS_NONE;
            csparse_matrix *arrived = round_trip(matrix, (transport)way, &write, &read);
            assert_equal(csparse_get_arrays(arrived).place.memory, place.memory);
            assert_matches(arrived, &r);
            csparse_destroy(arrived);
        }
    }
    csparse_destroy(matrix);
    reference_free(&r);
}

/* Each storage meets every transport, and each setting by one transport in turn. */
static void check_every_storage(csparse_place place, int settings_step)
{
    for (int storage = 0; storage < STORAGE_COUNT; storage++) {
        const recipe how = with_storage(
            (recipe){.rows = 13, .cols = 13, .nnz = 41, .seed = (uint64_t)storage}, storage);
        check_trips(with_settings(how, storage), place, 0, 1);
        for (int settings = storage % settings_step; settings < SETTINGS_COUNT;
             settings += settings_step)
            check_trips(with_settings(how, settings), place, storage + settings, TRANSPORT_COUNT);
    }
}

static void check_odd_shapes(csparse_place place)
{
    const recipe shapes[] = {{.rows = 0, .cols = 0},
                             {.rows = 0, .cols = 3},
                             {.rows = 3, .cols = 0},
                             {.rows = 2, .cols = 2},
                             {.rows = 1, .cols = 1, .nnz = 7},
                             {.rows = 500, .cols = 2, .nnz = 1},
                             {.rows = 5, .cols = 7, .nnz = 35, .canonical = true}};
    for (size_t shape = 0; shape < COUNT_OF(shapes); shape++)
        for (int number = 0; number < STRUCTURE_COUNT; number++)
            check_trips(with_structure(shapes[shape], number), place, number, 3);
    check_trips((recipe){.rows = 1, .cols = INT64_MAX - 1, .nnz = 5, .index_type = CSPARSE_I64},
                place, 0, 1);
}

/* The offsets are as long as the other two arrays, so all three end at the edge. */
static void check_edges(csparse_place place)
{
    const struct {
        int64_t length;
        int structure;
        csparse_type type;
    } edges[] = {{CHUNK, 0, CSPARSE_F64},
                 {CHUNK, 7, CSPARSE_I8},
                 {2 * CHUNK, 10, CSPARSE_PATTERN},
                 {SEGMENT_BYTES / 16, 1, CSPARSE_C128},
                 {SEGMENT_BYTES / 8, 8, CSPARSE_F64},
                 {SEGMENT_BYTES / 4, 2, CSPARSE_F32}};
    for (size_t i = 0; i < COUNT_OF(edges); i++)
        for (int step = case_step() > 1 ? 1 : -1; step <= 1; step++) {
            const int64_t n = edges[i].length + step;
            const recipe how = {
                .rows = n - 1, .cols = n - 1, .nnz = n, .value_type = edges[i].type};
            check_trips(with_structure(how, edges[i].structure), place, (int)i + step + 1, 3);
        }
    check_trips((recipe){.rows = 1, .cols = 9, .nnz = SEGMENT_BYTES + 1, .value_type = CSPARSE_U8},
                place, 0, 2);
}

/* What `place` writes with any number of threads is what one thread writes there, and without
 * compression on the host. */
static void check_same_bytes(csparse_place place, csparse_compression mode)
{
    const recipe recipes[] = {{.rows = 3, .cols = 3, .nnz = 5},
                              {.rows = 200001, .cols = 777, .nnz = 2500001, .any_bits = true}};
    const int threads[] = {1, 2, 5, 40};
    for (size_t i = 0; i < COUNT_OF(recipes); i++) {
        reference r = reference_random(recipes[i]);
        csparse_matrix *on_host = matrix_from(&r, csparse_host(NULL));
        csparse_matrix *matrix = matrix_from(&r, place), *loaded;
        csparse_write_options write = writing_from(place);
        csparse_read_options read = reading_into(place);
        write.compression = mode;
        write.threads = 1;
        const blob expected = message_of(mode == CSPARSE_COMPRESS_NONE ? on_host : matrix, &write);
        for (size_t t = 0; t < COUNT_OF(threads); t++) {
            set_case("nnz %" PRId64 ", %d threads", r.info.nnz, threads[t]);
            write.threads = read.threads = threads[t];
            blob found[3] = {message_of(matrix, &write)};
            assert_ok(csparse_write(matrix, write_to_blob, &found[1], &write));
            assert_ok(csparse_save(matrix, temp_path("a.csp"), &write));
            found[2] = read_file(temp_path("a.csp"));
            for (size_t k = 0; k < COUNT_OF(found); k++) {
                assert_equal(found[k].size, expected.size);
                assert_bytes(found[k].data, expected.data, expected.size);
                free(found[k].data);
                assert_ok(read_message(&loaded, expected, (transport)(BY_ODD_MEMORY + k), &read));
                assert_matches(loaded, &r);
                csparse_destroy(loaded);
            }
        }
        free(expected.data);
        csparse_destroy(on_host);
        csparse_destroy(matrix);
        reference_free(&r);
    }
}

typedef struct traveller {
    const csparse_matrix *matrix;
    csparse_place place;
    csparse_matrix *arrived;
    pthread_t thread;
} traveller;

static void *travel(void *argument)
{
    traveller *t = argument;
    const csparse_read_options read = reading_into(t->place);
    void *bytes;
    size_t size;
    if (csparse_serialize(t->matrix, &bytes, &size, NULL) == CSPARSE_OK)
        csparse_deserialize(&t->arrived, bytes, size, &read);
    csparse_free(bytes);
    return NULL;
}

static void check_shared_between_threads(csparse_place place)
{
    reference r = reference_random((recipe){.rows = 999, .cols = 999, .nnz = 900000});
    csparse_matrix *matrix = matrix_from(&r, place);
    traveller travellers[6];
    for (size_t i = 0; i < COUNT_OF(travellers); i++) {
        travellers[i] = (traveller){.matrix = matrix, .place = place};
        assert_equal(pthread_create(&travellers[i].thread, NULL, travel, &travellers[i]), 0);
    }
    for (size_t i = 0; i < COUNT_OF(travellers); i++) {
        assert_equal(pthread_join(travellers[i].thread, NULL), 0);
        assert_matches(travellers[i].arrived, &r);
        csparse_destroy(travellers[i].arrived);
    }
    csparse_destroy(matrix);
    reference_free(&r);
}

Test(round_trip, every_storage_and_setting_arrives_by_every_transport)
{
    check_every_storage(csparse_host(NULL), case_step());
}

Test(round_trip, empty_and_odd_shapes_arrive)
{
    check_odd_shapes(csparse_host(NULL));
}

Test(round_trip, arrays_that_end_at_chunk_and_segment_edges_arrive)
{
    check_edges(csparse_host(NULL));
}

Test(round_trip, bytes_do_not_depend_on_threads_or_transport)
{
    check_same_bytes(csparse_host(NULL), CSPARSE_COMPRESS_NONE);
    check_same_bytes(csparse_host(NULL), CSPARSE_COMPRESS_FAST);
}

Test(round_trip, threads_may_share_a_matrix)
{
    check_shared_between_threads(csparse_host(NULL));
}

Test(gpu_round_trip, every_storage_setting_and_odd_shape_arrives)
{
    check_every_storage(require_gpu(), 5);
    check_odd_shapes(require_gpu());
}

Test(gpu_round_trip, large_matrices_arrive_and_their_bytes_do_not_vary)
{
    check_edges(require_gpu());
    check_same_bytes(require_gpu(), CSPARSE_COMPRESS_NONE);
    check_same_bytes(require_gpu(), CSPARSE_COMPRESS_FAST);
    check_shared_between_threads(require_gpu());
}

Test(round_trip, a_small_matrix_takes_under_a_kibibyte_and_holds_no_address)
{
    reference r = reference_random((recipe){.rows = 3, .cols = 3, .nnz = 9});
    csparse_matrix *one = matrix_from(&r, csparse_host(NULL));
    csparse_matrix *other = matrix_from(&r, csparse_host(NULL));
    const blob first = message_of(one, NULL), second = message_of(other, NULL);
    assert_true(first.size < 1024 && first.size == second.size);
    assert_bytes(first.data, second.data, first.size);
    free(first.data);
    free(second.data);
    csparse_destroy(one);
    csparse_destroy(other);
    reference_free(&r);
}

Test(round_trip, unsorted_arrays_in_read_only_memory_are_saved_as_they_are)
{
    reference r = reference_literal((recipe){.rows = 1, .cols = 3, .nnz = 2}, (int64_t[]){0, 2},
                                    (int64_t[]){2, 0}, (double[]){5, 7});
    const size_t size = (size_t)getpagesize();
    char *page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(page != MAP_FAILED);
    csparse_arrays arrays = reference_arrays(&r);
    arrays.offsets = memcpy(page, r.offsets, 8);
    arrays.indices = memcpy(page + 8, r.indices, 8);
    arrays.values = memcpy(page + 16, r.values, 16);
    assert_equal(mprotect(page, size, PROT_READ), 0);
    csparse_matrix *matrix;
    assert_ok(csparse_csr_borrow(&matrix, &arrays, NULL, NULL));
    csparse_matrix *arrived = round_trip(matrix, BY_FILE, NULL, NULL);
    assert_matches(arrived, &r);
    csparse_destroy(arrived);
    csparse_destroy(matrix);
    munmap(page, size);
    reference_free(&r);
}

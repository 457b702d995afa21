/* A matrix inside the caller's own MessagePack data. */
#include "tests/support/gpu.h"
#include "tests/support/transports.h"

#include <csparse/msgpack.h>

#include <sys/mman.h>

TEST_SUITE(msgpack);
TEST_SUITE(gpu_msgpack);

static void pack_in_a_map(csparse_place place)
{
    static const recipe recipes[] = {
        {.rows = 0}, {3, 4, 5, .settings.base = 1}, {9000, 9000, 700000, .any_bits = true}};
    for (int turn = 0; turn < 2 * (int)COUNT_OF(recipes); turn++) {
        set_case("turn %d", turn);
        reference r = reference_random(recipes[turn / 2]);
        csparse_matrix *matrix = matrix_from(&r, place), *found;
        csparse_write_options write = writing_from(place);
        const csparse_read_options read = reading_into(place);
        write.compression = turn % 2 ? CSPARSE_COMPRESS_FAST : CSPARSE_COMPRESS_AUTO;
        const bool by_default = turn % 2 == 0 && place.memory == CSPARSE_HOST;
        blob data = {0};
        msgpack_packer packer = {&data, write_to_blob};
        assert_equal(msgpack_pack_map(&packer, 2) || msgpack_pack_int(&packer, 1), 0);
        assert_ok(csparse_msgpack_pack(matrix, &packer, by_default ? NULL : &write));
        assert_equal(msgpack_pack_int(&packer, 2) || msgpack_pack_int(&packer, 77), 0);

        msgpack_unpacked result;
        msgpack_unpacked_init(&result);
        size_t used = 0;
        assert_equal(msgpack_unpack_next(&result, (char *)data.data, data.size, &used),
                     MSGPACK_UNPACK_SUCCESS);
        const msgpack_object_kv *pairs = result.data.via.map.ptr;
        assert_true(used == data.size && pairs[1].val.via.u64 == 77);
        assert_fails(csparse_msgpack_unpack(&found, &pairs[1].val, NULL), CSPARSE_WRONG_FORMAT,
                     "bin");
        msgpack_object cut = pairs[0].val;
        cut.via.bin.size--;
        assert_fails(csparse_msgpack_unpack(&found, &cut, NULL), CSPARSE_TRUNCATED, "");
        assert_ok(csparse_msgpack_unpack(&found, &pairs[0].val, by_default ? NULL : &read));
        msgpack_unpacked_destroy(&result);
        free(data.data);
        assert_matches(found, &r);
        assert_equal(csparse_get_arrays(found).place.memory, place.memory);
        csparse_destroy(found);
        csparse_destroy(matrix);
        reference_free(&r);
    }
}

Test(msgpack, a_matrix_is_one_value_of_a_map)
{
    pack_in_a_map(csparse_host(NULL));
}

Test(gpu_msgpack, a_matrix_on_the_device_is_one_value_of_a_map)
{
    pack_in_a_map(require_gpu());
}

typedef struct witness {
    const char *values;
    size_t size, from_values, taken, room;
} witness;

static int watch(void *context, const char *bytes, size_t size)
{
    witness *w = context;
    w->from_values += (uintptr_t)bytes - (uintptr_t)w->values < w->size ? size : 0;
    return (w->taken += size) > w->room ? -7 : 0;
}

Test(msgpack, the_values_go_from_the_matrix_to_the_packer_whose_failure_is_reported)
{
    reference r = reference_random((recipe){.rows = 100, .cols = 100, .nnz = 1 << 20});
    csparse_matrix *matrix = matrix_from(&r, csparse_host(NULL));
    witness w = {csparse_get_arrays(matrix).values, reference_sizes(&r).values, .room = SIZE_MAX};
    msgpack_packer packer = {&w, watch};
    assert_ok(csparse_msgpack_pack(matrix, &packer, NULL));
    assert_equal(w.from_values, w.size);
    for (w.room = 0; w.room < 200; w.room += 100) {
        w.taken = 0;
        assert_fails(csparse_msgpack_pack(matrix, &packer, NULL), CSPARSE_IO_ERROR, "-7");
    }
    assert_fails(csparse_msgpack_pack(matrix, NULL, NULL), CSPARSE_BAD_ARGUMENT, "packer");
    witness untouched = {0};
    const csparse_write_options appending = {sizeof appending, .append = 1};
    assert_fails(csparse_msgpack_pack(matrix, &(msgpack_packer){&untouched, watch}, &appending),
                 CSPARSE_BAD_ARGUMENT, "appended");
    assert_equal(untouched.taken, 0);
    csparse_destroy(matrix);
    reference_free(&r);
}

Test(msgpack, a_matrix_of_4_GiB_is_refused_before_anything_is_packed_or_its_values_read)
{
    const int32_t nnz = 215 * 1000 * 1000, offsets[] = {0, nnz};
    const size_t index_bytes = (size_t)nnz * 4, value_bytes = (size_t)nnz * 16;
    void *indices = mmap(NULL, index_bytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    void *values = mmap(NULL, value_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(indices != MAP_FAILED && values != MAP_FAILED);
    const csparse_arrays arrays = {
        1, 1, nnz, offsets, indices, values, CSPARSE_I32, CSPARSE_I32, .value_type = CSPARSE_C128};
    csparse_matrix *matrix;
    assert_ok(csparse_csr_borrow(&matrix, &arrays, NULL, NULL));
    witness w = {0};
    assert_fails(csparse_msgpack_pack(matrix, &(msgpack_packer){&w, watch}, NULL),
                 CSPARSE_OVER_LIMIT, "4 GiB");
    assert_equal(w.taken, 0);
    csparse_destroy(matrix);
    munmap(indices, index_bytes);
    munmap(values, value_bytes);
}

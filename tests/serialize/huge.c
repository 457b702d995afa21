/* More than 2^31 entries, with more than 4 GiB of indices. */
#include "tests/support/transports.h"

TEST_SUITE(huge);

enum {
    PER_ROW = 1000,
    BLOCK_ROWS = 4000,
    ROWS = 540 * BLOCK_ROWS,
    COLS = ROWS + 3 * PER_ROW
};

static int32_t column_of(int64_t entry)
{
    return (int32_t)(entry / PER_ROW + entry % PER_ROW * 3);
}

static uint8_t value_of(int64_t entry)
{
    return (uint8_t)(entry % 251);
}

static void write_in_blocks(const char *path)
{
    const csparse_info info = {
        ROWS, COLS, 0, CSPARSE_CSR, CSPARSE_I32, CSPARSE_I32, .value_type = CSPARSE_U8};
    const csparse_write_options options = {sizeof options, .no_fsync = 1,
                                           .compression = CSPARSE_COMPRESS_NONE};
    const int64_t count = (int64_t)BLOCK_ROWS * PER_ROW;
    int32_t *offsets = test_new(BLOCK_ROWS + 1, sizeof *offsets);
    int32_t *indices = test_new((size_t)count, sizeof *indices);
    uint8_t *values = test_new((size_t)count, 1);
    for (int32_t row = 0; row <= BLOCK_ROWS; row++)
        offsets[row] = row * PER_ROW;
    const csparse_arrays arrays = {BLOCK_ROWS, COLS,        count,       offsets,    indices,
                                   values,     CSPARSE_I32, CSPARSE_I32, CSPARSE_U8, .base = 0};
    csparse_writer *file;
    assert_ok(csparse_writer_open(&file, path, &options));
    assert_ok(csparse_writer_begin(file, &info, &options));
    for (int64_t first = 0; first < (int64_t)ROWS * PER_ROW; first += count) {
        for (int64_t k = 0; k < count; k++) {
            indices[k] = column_of(first + k);
            values[k] = value_of(first + k);
        }
        csparse_matrix *block;
        assert_ok(csparse_csr_borrow(&block, &arrays, NULL, NULL));
        assert_ok(csparse_writer_append(file, block, NULL));
        csparse_destroy(block);
    }
    assert_ok(csparse_writer_commit(file));
    csparse_writer_destroy(file);
    free(offsets);
    free(indices);
    free(values);
}

static void check_rows(csparse_matrix *matrix, int64_t first, int64_t end, csparse_type offset_type)
{
    const csparse_arrays found = csparse_get_arrays(matrix);
    assert_equal(found.offset_type, offset_type);
    assert_equal(found.rows, end - first);
    assert_equal(found.nnz, (end - first) * PER_ROW);
    for (int64_t row = 0; row <= found.rows; row++)
        assert_equal(get_index(found.offsets, offset_type, row), row * PER_ROW);
    const int32_t *indices = found.indices;
    const uint8_t *values = found.values;
    for (int64_t k = 0, entry = first * PER_ROW; k < found.nnz; k++, entry++)
        assert_true(indices[k] == column_of(entry) && values[k] == value_of(entry));
    csparse_destroy(matrix);
}

Test(huge, goes_through_blocks_a_range_and_a_whole_load)
{
    if (!getenv("CSPARSE_TEST_LARGE"))
        cr_skip_test("needs 11 GB of memory and of disk: set CSPARSE_TEST_LARGE=1");
    const char *path = temp_path("huge.csp");
    write_in_blocks(path);

    const int64_t crossing = ((int64_t)1 << 31) / PER_ROW;
    const csparse_read_options narrow = {sizeof narrow, .offset_type = CSPARSE_I32};
    csparse_matrix *found;
    assert_ok(csparse_load_rows(&found, path, crossing - 500, crossing + 500, &narrow));
    check_rows(found, crossing - 500, crossing + 500, CSPARSE_I32);
    assert_fails(csparse_load(&found, path, &narrow), CSPARSE_OVER_LIMIT, "i32");
    assert_ok(csparse_load(&found, path, NULL));
    check_rows(found, 0, ROWS, CSPARSE_I64);
}

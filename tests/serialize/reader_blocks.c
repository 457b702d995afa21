/* Dense arrays, and blocks of them, into the caller's views. */
#include "tests/support/problem.h"

#include <math.h>

TEST_SUITE(reader_blocks);
TEST_SUITE(gpu_reader_blocks);

/* Exact in f32 too. */
static double element(int64_t row, int64_t col)
{
    return (double)((row * 1009 + col * 7) % 100003);
}

static int64_t place_in(csparse_dense view, int64_t row, int64_t col)
{
    return view.order == CSPARSE_ROW_MAJOR ? row * view.leading + col : row + col * view.leading;
}

static blob array_message(int64_t rows, int64_t cols, csparse_order order, csparse_compression mode)
{
    double *numbers = test_new((size_t)(rows * cols), sizeof *numbers);
    const csparse_dense array =
        csparse_block(CSPARSE_F64, numbers, rows, cols, order, csparse_host(NULL));
    for (int64_t k = 0; k < rows * cols; k++)
        numbers[place_in(array, k / cols, k % cols)] = element(k / cols, k % cols);
    blob message = {0};
    csparse_writer *writer;
    assert_ok(
        csparse_writer_open_to(&writer, csparse_callbacks(NULL, write_to_blob, &message), NULL));
    assert_ok(csparse_writer_add_dense(
        writer, array,
        &(csparse_write_options){sizeof(csparse_write_options), .compression = mode}));
    assert_ok(csparse_writer_commit(writer));
    csparse_writer_destroy(writer);
    free(numbers);
    return message;
}

/* The gaps between the view's lines must stay as they were. */
static void check_block(csparse_reader *reader, csparse_dense view, const int64_t *corner)
{
    const int64_t count = view.leading * (view.order == CSPARSE_ROW_MAJOR ? view.rows : view.cols);
    const size_t bytes = (size_t)count * csparse_type_size(view.type);
    void *expected = memset(test_new(bytes, 1), 0x55, bytes);
    view.data = place_upload(view.place, expected, bytes);
    for (int64_t row = 0; row < view.rows; row++)
        for (int64_t col = 0; col < view.cols; col++)
            put_value(expected, view.type, place_in(view, row, col),
                      element(row + (corner ? corner[0] : 0), col + (corner ? corner[1] : 0)));
    const csparse_read_options options = reading_into(view.place);
    assert_ok(
        csparse_reader_load_dense_into(view, reader, corner, view.place.stream ? &options : NULL));
    void *found = place_download(view.place, view.data, bytes);
    assert_bytes(found, expected, bytes);
    place_free(view.place, view.data);
    free(found);
    free(expected);
}

static void check_random_block(blob message, const int64_t shape[2], int turn, uint64_t *seed,
                               csparse_place place)
{
    int64_t corner[2] = {0, 0}, size[2] = {shape[0], shape[1]};
    for (int i = 0; i < 2; i++)
        if (turn >> i & 1) {
            corner[i] = random_below(seed, shape[i]);
            size[i] = random_below(seed, 4) ? random_below(seed, shape[i] - corner[i] + 1) : 1;
        }
    csparse_dense view =
        csparse_block(random_below(seed, 2) ? CSPARSE_F64 : CSPARSE_F32, NULL, size[0], size[1],
                      (csparse_order)random_below(seed, 2), place);
    view.leading += random_below(seed, 3) ? 0 : 3;
    supply from;
    csparse_reader *reader;
    supply_begin(&from, message, turn & 4 ? FROM_CALLBACK : FROM_BUFFER);
    assert_ok(csparse_reader_open(&reader, from.endpoint, NULL));
    expect_next(reader, "");
    check_block(reader, view, turn & 3 ? corner : NULL);
    expect_next(reader, NULL);
    csparse_reader_destroy(reader);
    supply_end(&from);
}

static void check_random_blocks(csparse_place place)
{
    static const int64_t shapes[][2] = {{7, 5}, {1, 9}, {600000, 1}, {200003, 3}, {801, 703}};
    uint64_t seed = 5;
    for (int array = 0; array < 4 * (int)COUNT_OF(shapes); array++) {
        const int64_t *shape = shapes[array / 4];
        const blob message =
            array_message(shape[0], shape[1], (csparse_order)(array % 2),
                          array & 2 ? CSPARSE_COMPRESS_FAST : CSPARSE_COMPRESS_NONE);
        for (int turn = array % case_step(); turn < (shape[0] < 10 ? 200 : 8);
             turn += case_step()) {
            set_case("array %d, turn %d", array, turn);
            check_random_block(message, shape, turn, &seed, place);
        }
        free(message.data);
    }
}

Test(reader_blocks, any_block_fills_any_view)
{
    check_random_blocks(csparse_host(NULL));
}

Test(gpu_reader_blocks, any_block_fills_any_view_on_the_device)
{
    check_random_blocks(require_gpu());
}

Test(reader_blocks, only_the_chunks_of_the_block_are_read_from_a_file)
{
    const int64_t rows = 400000;
    const blob message = array_message(rows, 2, CSPARSE_COLUMN_MAJOR, CSPARSE_COMPRESS_NONE);
    message.data[message.size / 4] ^= 1; /* in the middle of the first column */
    csparse_reader *reader;
    double numbers[2];
    const csparse_dense row =
        csparse_block(CSPARSE_F64, numbers, 1, 2, CSPARSE_ROW_MAJOR, csparse_host(NULL));
    assert_ok(csparse_reader_open(&reader, csparse_buffer(message.data, message.size), NULL));
    expect_next(reader, "");
    assert_fails(
        csparse_reader_load_dense_into(row, reader, (int64_t[]){rows / 2 - 20000, 0}, NULL),
        CSPARSE_CORRUPT, "checksum");
    check_block(reader, row, (int64_t[]){10, 0});
    assert_fails(csparse_reader_load_dense_into(row, reader, NULL, NULL), CSPARSE_BAD_ARGUMENT,
                 "the array is 400000 x 2");
    const int64_t outside[][2] = {{rows, 0}, {0, 1}, {-1, 0}, {INT64_MAX, 0}, {0, INT64_MIN}};
    for (size_t i = 0; i < COUNT_OF(outside); i++)
        assert_fails(csparse_reader_load_dense_into(row, reader, outside[i], NULL),
                     CSPARSE_BAD_ARGUMENT, "");
    assert_fails(csparse_reader_load_dense_into(csparse_host_vector(CSPARSE_I8, numbers, 1), reader,
                                                (int64_t[]){1, 0}, NULL),
                 CSPARSE_OVER_LIMIT, "1009");
    csparse_reader_destroy(reader);
    free(message.data);
}

static void check_text_array(csparse_place place)
{
    static const char text[] =
        "%%MatrixMarket matrix array real general\n3 2\n-0\n1009\n2018\n7\n1016\n2025\n";
    csparse_read_options options = CSPARSE_READ_OPTIONS_INIT;
    options.format = CSPARSE_FORMAT_MTX;
    csparse_reader *reader;
    csparse_dense whole;
    assert_ok(csparse_reader_open(&reader, csparse_buffer(text, strlen(text)), &options));
    assert_true(expect_next(reader, "")->is_dense);
    check_block(reader, csparse_block(CSPARSE_F32, NULL, 2, 2, CSPARSE_ROW_MAJOR, place),
                (int64_t[]){1, 0});
    assert_ok(csparse_reader_load_dense(&whole, reader, NULL));
    assert_true(signbit(*(double *)whole.data));
    csparse_dense_free(whole);
    csparse_reader_destroy(reader);
}

Test(reader_blocks, a_matrix_market_array_fills_a_view_and_keeps_a_negative_zero)
{
    check_text_array(csparse_host(NULL));
}

Test(gpu_reader_blocks, a_matrix_market_array_fills_a_view_on_the_device)
{
    check_text_array(require_gpu());
}

/* Triplets, transposes, parts and dense views, against dense arithmetic. */
#include "tests/support/gpu.h"
#include "tests/support/reshape.h"

#include <math.h>

TEST_SUITE(parts);
TEST_SUITE(gpu_parts);

#define IN_BOTH_PLACES(name)                                                                       \
    Test(parts, name)                                                                              \
    {                                                                                              \
        name(csparse_host(NULL));                                                                  \
    }                                                                                              \
    Test(gpu_parts, name)                                                                          \
    {                                                                                              \
        name(require_gpu());                                                                       \
    }

typedef struct subject {
    csparse_info info;
    csparse_place place;
    csparse_matrix *matrix;
    double complex *dense;
} subject;

static double complex element(const subject *s, int64_t row, int64_t col)
{
    return s->dense[row * s->info.cols + col];
}

/* What a valid result of this shape and kind means. The result is destroyed. */
static double complex *meaning(csparse_matrix *result, const subject *s, int64_t rows, int64_t cols,
                               csparse_kind kind)
{
    assert_ok(csparse_validate(NULL, result, s->place.stream));
    assert_equal(csparse_get_arrays(result).place.memory, s->place.memory);
    reference found = reference_of(result);
    assert_equal(found.info.rows, rows);
    assert_equal(found.info.cols, cols);
    assert_equal(found.info.layout, s->info.layout);
    assert_equal(found.info.index_type, s->info.index_type);
    assert_equal(found.info.settings.kind, kind);
    assert_equal(found.info.settings.base, s->info.settings.base);
    double complex *dense = reference_dense(&found);
    reference_free(&found);
    csparse_destroy(result);
    return dense;
}

static void check_transpose(const subject *s, csparse_op op)
{
    const int64_t rows = s->info.cols, cols = s->info.rows;
    csparse_matrix *result;
    assert_ok(csparse_transpose(&result, s->matrix, op, s->place.stream));
    double complex *found = meaning(result, s, rows, cols, s->info.settings.kind);
    for (int64_t k = 0; k < rows * cols; k++) {
        const double complex x = element(s, k % cols, k / cols);
        assert_true(found[k] == (op == CSPARSE_OP_H ? conj(x) : x));
    }
    free(found);
}

static void check_slice(const subject *s, int64_t top, int64_t rows, int64_t left, int64_t cols)
{
    csparse_matrix *result;
    assert_ok(
        csparse_slice(&result, s->matrix, top, top + rows, left, left + cols, s->place.stream));
    double complex *found = meaning(result, s, rows, cols, CSPARSE_GENERAL);
    for (int64_t k = 0; k < rows * cols; k++)
        assert_true(found[k] == element(s, top + k / cols, left + k % cols));
    free(found);
}

static void check_triangle(const subject *s, csparse_fill fill, int64_t edge)
{
    const int64_t rows = s->info.rows, cols = s->info.cols;
    csparse_matrix *result;
    assert_ok(csparse_triangle(&result, s->matrix, fill, edge, s->place.stream));
    double complex *found = meaning(result, s, rows, cols, CSPARSE_GENERAL);
    for (int64_t k = 0; k < rows * cols; k++) {
        const int64_t above = k % cols - k / cols;
        const bool inside = fill == CSPARSE_LOWER ? above <= edge : above >= edge;
        assert_true(found[k] == (inside ? s->dense[k] : 0));
    }
    free(found);
}

static double complex summed(csparse_type type, double complex x)
{
    return type <= CSPARSE_BOOL ? x != 0 : x;
}

/* Fills a block with the matrix or its diagonal, which must leave the padding alone. */
static csparse_dense checked_block(const subject *s, bool diagonal, csparse_order order)
{
    const csparse_info *info = &s->info;
    const csparse_type type = info->value_type == CSPARSE_PATTERN ? CSPARSE_I16 : info->value_type;
    const int64_t rows = diagonal && info->cols < info->rows ? info->cols : info->rows;
    const int64_t cols = diagonal ? 1 : info->cols;
    const csparse_dense block = poisoned_block(type, rows, cols, order, s->place);
    assert_ok(
        (diagonal ? csparse_get_diagonal : csparse_to_dense)(block, s->matrix, s->place.stream));
    uint8_t *found = place_download(s->place, block.data, block_bytes(block));
    const size_t size = csparse_type_size(type);
    for (int64_t k = 0; (size_t)k * size < block_bytes(block); k++) {
        const int64_t row = order == CSPARSE_ROW_MAJOR ? k / block.leading : k % block.leading;
        const int64_t col = order == CSPARSE_ROW_MAJOR ? k % block.leading : k / block.leading;
        if (row >= rows || col >= cols)
            assert_equal(found[(size_t)k * size], POISON);
        else
            assert_true(get_value(found, type, k) ==
                        summed(type, element(s, row, diagonal ? row : col)));
    }
    free(found);
    return block;
}

static void assert_canonical_sum(csparse_matrix *result, const subject *s)
{
    const csparse_type type = csparse_get_info(result).value_type;
    double complex *found = meaning(result, s, s->info.rows, s->info.cols, CSPARSE_GENERAL);
    for (int64_t k = 0; k < s->info.rows * s->info.cols; k++)
        assert_true(found[k] == summed(type, s->dense[k]));
    free(found);
}

static void check_dense(const subject *s, csparse_order order)
{
    block_free(checked_block(s, true, order));
    const csparse_dense block = checked_block(s, false, order);
    csparse_matrix *result;
    assert_ok(csparse_from_dense(&result, block, s->info.layout, s->info.index_type,
                                 s->info.settings.base, s->place.stream));
    int64_t nonzeros = 0;
    for (int64_t k = 0; k < s->info.rows * s->info.cols; k++)
        nonzeros += s->dense[k] != 0;
    assert_equal(csparse_get_info(result).nnz, nonzeros);
    assert_canonical_sum(result, s);
    block_free(block);
}

static void check_every_call(recipe how, csparse_place place)
{
    set_recipe_case("parts", how);
    reference input = reference_random(how);
    const subject s = {input.info, place, matrix_from(&input, place), reference_dense(&input)};
    check_transpose(&s, CSPARSE_OP_T);
    check_transpose(&s, CSPARSE_OP_H);
    check_slice(&s, how.rows / 4, how.rows / 2, how.cols / 3, how.cols - how.cols / 3);
    check_slice(&s, how.rows, 0, 0, how.cols / 2);
    check_triangle(&s, CSPARSE_LOWER, (int64_t)(how.seed % 5) - 2);
    check_triangle(&s, CSPARSE_UPPER, (int64_t)(how.seed % 5) - 2);
    check_triangle(&s, how.seed % 2 ? CSPARSE_LOWER : CSPARSE_UPPER, INT64_MIN);
    check_dense(&s, how.seed % 7 < 3 ? CSPARSE_ROW_MAJOR : CSPARSE_COLUMN_MAJOR);
    if (how.settings.kind == CSPARSE_GENERAL) {
        csparse_triplets triplets = triplets_from(&input, place);
        csparse_matrix *result;
        assert_ok(csparse_from_triplets(&result, &triplets, how.layout, place));
        assert_canonical_sum(result, &s);
        triplets_free(&triplets);
    }
    assert_matches(s.matrix, &input);
    csparse_destroy(s.matrix);
    free(s.dense);
    reference_free(&input);
}

static void every_call_agrees_with_dense_arithmetic(csparse_place place)
{
    static const recipe shapes[] = {{.rows = 0, .cols = 0},
                                    {.rows = 0, .cols = 3},
                                    {.rows = 3, .cols = 0},
                                    {.rows = 4, .cols = 4},
                                    {.rows = 11, .cols = 11, .nnz = 70},
                                    {.rows = 9, .cols = 9, .nnz = 30, .canonical = true},
                                    {.rows = 7, .cols = 13, .nnz = 60},
                                    {.rows = 13, .cols = 7, .nnz = 60}};
    const int step = place.memory == CSPARSE_HOST ? 5 : 97;
    for (size_t shape = 0; shape < COUNT_OF(shapes); shape++)
        for (int number = (int)shape; number < SETTINGS_COUNT * STORAGE_COUNT; number += step) {
            recipe how = with_settings(with_storage(shapes[shape], number), number / STORAGE_COUNT);
            how.seed = (uint64_t)(number / step);
            if (how.rows == how.cols || how.settings.kind == CSPARSE_GENERAL ||
                how.settings.kind == CSPARSE_TRIANGULAR)
                check_every_call(how, place);
        }
}
IN_BOTH_PLACES(every_call_agrees_with_dense_arithmetic)

/* Three f64 triplets of a 2 x 2 matrix, from `source` to `place`. */
static csparse_status assemble_three(csparse_matrix **out, const int32_t *rows, const int32_t *cols,
                                     const double *values, csparse_place source,
                                     csparse_place place)
{
    csparse_triplets triplets = {2,
                                 2,
                                 3,
                                 place_upload(source, rows, 3 * sizeof *rows),
                                 place_upload(source, cols, 3 * sizeof *cols),
                                 place_upload(source, values, 3 * sizeof *values),
                                 CSPARSE_I32,
                                 CSPARSE_F64,
                                 .place = source};
    const csparse_status status = csparse_from_triplets(out, &triplets, CSPARSE_CSR, place);
    triplets_free(&triplets);
    return status;
}

static void triplets_add_up_in_order_and_go_anywhere(csparse_place place)
{
    const csparse_place ends[] = {place, csparse_host(NULL)};
    const int32_t rows[] = {1, 0, 1}, cols[] = {0, 1, 0}, ones[] = {1, 1, 1};
    reference expected =
        reference_literal((recipe){.rows = 2, .cols = 2, .nnz = 2}, (int64_t[]){0, 1, 2},
                          (int64_t[]){1, 0}, (double[]){2, 5});
    csparse_matrix *result;
    for (int i = 0; i < 4; i++) {
        assert_ok(
            assemble_three(&result, rows, cols, (double[]){4, 2, 1}, ends[i / 2], ends[i % 2]));
        assert_equal(csparse_get_arrays(result).place.memory, ends[i % 2].memory);
        assert_matches(result, &expected);
        csparse_destroy(result);
    }
    reference_free(&expected);
    assert_ok(assemble_three(&result, ones, ones, (double[]){1e20, -1e20, 3}, place, ends[1]));
    assert_bytes(csparse_get_arrays(result).values, (double[]){3}, sizeof(double));
    csparse_destroy(result);
}
IN_BOTH_PLACES(triplets_add_up_in_order_and_go_anywhere)

static void bad_coordinates_are_named(csparse_place place)
{
    const int32_t good[] = {0, 1, 1};
    const double values[] = {1, 2, 3};
    csparse_matrix *result;
    assert_fails(assemble_three(&result, (int32_t[]){0, 2, -1}, good, values, place, place),
                 CSPARSE_BAD_ARGUMENT, "row_indices: indices[1] is 2, out of range for 2 rows");
    assert_fails(assemble_three(&result, good, (int32_t[]){0, 1, INT32_MIN}, values, place, place),
                 CSPARSE_BAD_ARGUMENT, "col_indices: indices[2] is -2147483648");
    assert_true(result == NULL);
    csparse_triplets bad = {
        2, 2, 3, NULL, good, NULL, CSPARSE_I32, CSPARSE_PATTERN, .place = place};
    assert_fails(csparse_from_triplets(&result, &bad, CSPARSE_CSR, place), CSPARSE_BAD_ARGUMENT,
                 "row_indices is NULL");
    bad.index_type = CSPARSE_U8;
    assert_fails(csparse_from_triplets(&result, &bad, CSPARSE_CSR, place), CSPARSE_BAD_ARGUMENT,
                 "indices u8");
}
IN_BOTH_PLACES(bad_coordinates_are_named)

static void from_dense_keeps_nan_and_drops_minus_zero(csparse_place place)
{
    const double data[] = {-0.0, NAN, 0, 5e-324};
    void *copy = place_upload(place, data, sizeof data);
    csparse_matrix *result;
    assert_ok(csparse_from_dense(&result, csparse_vector(CSPARSE_F64, copy, 4, place), CSPARSE_CSC,
                                 CSPARSE_I32, 1, place.stream));
    reference expected = reference_literal(
        (recipe){.rows = 4, .cols = 1, .nnz = 2, .layout = CSPARSE_CSC, .settings.base = 1},
        (int64_t[]){1, 3}, (int64_t[]){2, 4}, (double[]){NAN, 5e-324});
    assert_matches(result, &expected);
    reference_free(&expected);
    csparse_destroy(result);
    place_free(place, copy);
}
IN_BOTH_PLACES(from_dense_keeps_nan_and_drops_minus_zero)

static void bad_requests_are_named(csparse_place place)
{
    reference input = reference_example(CSPARSE_CSR);
    csparse_matrix *matrix = matrix_from(&input, place), *result = matrix;
    const csparse_status bad = CSPARSE_BAD_ARGUMENT;
    assert_fails(csparse_slice(&result, matrix, 1, 3, 0, 3, NULL), bad, "rows [1, 3)");
    assert_true(result == NULL);
    assert_fails(csparse_slice(&result, matrix, 0, 2, 2, 1, NULL), bad, "columns [2, 1)");
    assert_fails(csparse_slice(&result, matrix, -1, 2, 0, 1, NULL), bad, "rows [-1, 2)");
    assert_fails(csparse_transpose(&result, matrix, (csparse_op)3, NULL), bad, "op is 3");
    assert_fails(csparse_triangle(&result, matrix, (csparse_fill)2, 0, NULL), bad, "fill is 2");
    const csparse_dense block = poisoned_block(CSPARSE_F64, 3, 2, CSPARSE_ROW_MAJOR, place);
    assert_fails(csparse_to_dense(block, matrix, NULL), bad, "out is 3 x 2, expected 2 x 3");
    assert_fails(
        csparse_get_diagonal(csparse_vector(CSPARSE_F32, block.data, 2, place), matrix, NULL), bad,
        "f32, expected f64");
    assert_fails(
        csparse_get_diagonal(csparse_vector(CSPARSE_F64, csparse_mutable_values(matrix), 2, place),
                             matrix, NULL),
        bad, "overlaps the matrix's values");
    assert_fails(csparse_from_dense(&result, block, CSPARSE_CSR, CSPARSE_I32, 2, NULL), bad,
                 "base is 2");
    if (place.memory == CSPARSE_CUDA)
        assert_fails(
            csparse_get_diagonal(csparse_vector(CSPARSE_F64, input.values, 2, place), matrix, NULL),
            bad, "host memory");
    block_free(block);
    csparse_destroy(matrix);
    reference_free(&input);
}
IN_BOTH_PLACES(bad_requests_are_named)

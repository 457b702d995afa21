#include "tests/support/gpu.h"
#include "tests/support/reference.h"

TEST_SUITE(reduce_arguments);
TEST_SUITE(gpu_reduce_arguments);

static csparse_matrix *make(recipe how, csparse_place place)
{
    reference r = reference_random(how);
    csparse_matrix *matrix = matrix_from(&r, place);
    reference_free(&r);
    return matrix;
}

static csparse_status sum_rows(const csparse_matrix *matrix, csparse_dense out)
{
    return csparse_reduce(out, matrix, CSPARSE_REDUCE_SUM, CSPARSE_EACH_ROW, NULL);
}

Test(reduce_arguments, refuses_an_output_that_does_not_fit)
{
    csparse_matrix *matrix = make((recipe){.rows = 2, .cols = 3, .nnz = 4}, csparse_host(NULL));
    double data[3] = {7, 7, 7};
    const csparse_dense out = csparse_host_vector(CSPARSE_F64, data, 2);
    assert_fails(sum_rows(NULL, out), CSPARSE_BAD_ARGUMENT, "matrix");
    assert_fails(sum_rows(matrix, csparse_host_vector(CSPARSE_F64, data, 3)), CSPARSE_BAD_ARGUMENT,
                 "3 x 1");
    assert_fails(sum_rows(matrix, csparse_host_vector(CSPARSE_F32, data, 2)), CSPARSE_BAD_ARGUMENT,
                 "f32");
    assert_fails(sum_rows(matrix, csparse_host_vector(CSPARSE_F64, NULL, 2)), CSPARSE_BAD_ARGUMENT,
                 "NULL");
    assert_fails(sum_rows(matrix, csparse_vector(CSPARSE_F64, data, 2, csparse_cuda(0, NULL))),
                 CSPARSE_BAD_ARGUMENT, "CUDA device 0");
    assert_fails(sum_rows(matrix, csparse_host_vector(
                                      CSPARSE_F64, (void *)csparse_get_arrays(matrix).values, 2)),
                 CSPARSE_BAD_ARGUMENT, "overlaps the matrix's values");
    assert_fails(csparse_reduce(out, matrix, (csparse_reduction)13, CSPARSE_EACH_ROW, NULL),
                 CSPARSE_BAD_ARGUMENT, "reduction is 13");
    assert_fails(csparse_reduce(out, matrix, CSPARSE_REDUCE_SUM, (csparse_axis)3, NULL),
                 CSPARSE_BAD_ARGUMENT, "axis is 3");
    assert_true(data[0] == 7 && data[1] == 7 && data[2] == 7);
    csparse_destroy(matrix);
}

Test(reduce_arguments, only_counts_the_entries_of_other_types)
{
    for (csparse_type type = CSPARSE_PATTERN; type < CSPARSE_F32; type++) {
        const recipe how = {.rows = 1, .cols = 3, .nnz = 5, .value_type = type};
        csparse_matrix *matrix = make(how, csparse_host(NULL));
        int64_t count = -1;
        const csparse_dense out = csparse_host_vector(CSPARSE_I64, &count, 1);
        assert_fails(sum_rows(matrix, out), CSPARSE_UNSUPPORTED, csparse_type_name(type));
        assert_ok(csparse_reduce(out, matrix, CSPARSE_REDUCE_STORED, CSPARSE_EACH_ROW, NULL));
        assert_equal(count, 5);
        csparse_destroy(matrix);
    }
}

Test(reduce_arguments, refuses_positions_that_do_not_exist_or_fit)
{
    int64_t position;
    const csparse_dense out = csparse_host_vector(CSPARSE_I64, &position, 1);
    csparse_matrix *empty = make((recipe){.rows = 1}, csparse_host(NULL));
    assert_fails(csparse_reduce(out, empty, CSPARSE_REDUCE_ARGMIN, CSPARSE_EACH_ROW, NULL),
                 CSPARSE_BAD_ARGUMENT, "at least one element");
    csparse_matrix *wide =
        make((recipe){.rows = 4, .cols = INT64_C(1) << 62, .nnz = 3, .index_type = CSPARSE_I64},
             csparse_host(NULL));
    assert_fails(csparse_reduce(out, wide, CSPARSE_REDUCE_ARGMAX, CSPARSE_WHOLE_MATRIX, NULL),
                 CSPARSE_OVER_LIMIT, "does not fit i64");
    csparse_destroy(empty);
    csparse_destroy(wide);
}

static void check_strided_output(csparse_place place)
{
    reference r = reference_example(CSPARSE_CSC);
    csparse_matrix *matrix = matrix_from(&r, place);
    const double before[] = {7, 7, 7, 7}, after[] = {3, 7, 3, 7};
    void *data = place_upload(place, before, sizeof before);
    csparse_dense column = csparse_block(CSPARSE_F64, data, 2, 1, CSPARSE_ROW_MAJOR, place);
    column.leading = 2;
    assert_ok(sum_rows(matrix, column));
    void *found = place_download(place, data, sizeof after);
    assert_bytes(found, after, sizeof after);
    free(found);
    place_free(place, data);
    csparse_destroy(matrix);
    reference_free(&r);
}

Test(reduce_arguments, fills_one_column_of_a_row_major_block)
{
    check_strided_output(csparse_host(NULL));
}

Test(gpu_reduce_arguments, fills_one_column_of_a_row_major_block)
{
    check_strided_output(require_gpu());
}

Test(gpu_reduce_arguments, refuses_host_memory_for_the_rows_of_a_device_matrix)
{
    const csparse_place gpu = require_gpu();
    csparse_matrix *matrix = make((recipe){.rows = 2, .cols = 3, .nnz = 4}, gpu);
    double data[2];
    assert_fails(sum_rows(matrix, csparse_host_vector(CSPARSE_F64, data, 2)), CSPARSE_BAD_ARGUMENT,
                 "the host");
    csparse_destroy(matrix);
}

#include "tests/support/gpu.h"
#include "tests/support/transports.h"

#include <csparse/cuda.h>

TEST_SUITE(descriptor);
TEST_SUITE(gpu_descriptor);

/* In the order of our own enums. */
static const cusparseMatrixType_t kinds[] = {
    CUSPARSE_MATRIX_TYPE_GENERAL, CUSPARSE_MATRIX_TYPE_SYMMETRIC, CUSPARSE_MATRIX_TYPE_HERMITIAN,
    CUSPARSE_MATRIX_TYPE_TRIANGULAR};
static const cusparseFillMode_t fills[] = {CUSPARSE_FILL_MODE_LOWER, CUSPARSE_FILL_MODE_UPPER};
static const cusparseDiagType_t diagonals[] = {CUSPARSE_DIAG_TYPE_NON_UNIT,
                                               CUSPARSE_DIAG_TYPE_UNIT};
static const cusparseIndexBase_t bases[] = {CUSPARSE_INDEX_BASE_ZERO, CUSPARSE_INDEX_BASE_ONE};

static void assert_descriptor(const csparse_matrix *matrix, csparse_settings settings)
{
    cusparseMatDescr_t descr = csparse_mat_descr(matrix);
    assert_true(descr);
    assert_equal(cusparseGetMatType(descr), kinds[settings.kind]);
    assert_equal(cusparseGetMatFillMode(descr), fills[settings.fill]);
    assert_equal(cusparseGetMatDiagType(descr), diagonals[settings.diagonal]);
    assert_equal(cusparseGetMatIndexBase(descr), bases[settings.base]);
}

Test(descriptor, what_cusparse_sets_reaches_a_new_descriptor_in_copies_and_loads)
{
    for (int number = 0; number < 2 * SETTINGS_COUNT; number++) {
        const recipe how = {
            .rows = 4, .cols = 4, .nnz = 6, .settings.base = number / SETTINGS_COUNT};
        reference r = reference_random(how);
        csparse_matrix *original = matrix_from(&r, csparse_host(NULL)), *copy;
        assert_descriptor(original, how.settings);

        const csparse_settings settings = r.info.settings = with_settings(how, number).settings;
        cusparseMatDescr_t descr = csparse_mat_descr(original);
        assert_cuda(cusparseSetMatType(descr, kinds[settings.kind]));
        assert_cuda(cusparseSetMatFillMode(descr, fills[settings.fill]));
        assert_cuda(cusparseSetMatDiagType(descr, diagonals[settings.diagonal]));
        assert_matches(original, &r);

        assert_ok(csparse_copy(&copy, original, csparse_host(NULL)));
        csparse_matrix *loaded = round_trip(original, BY_MEMORY, NULL, NULL);
        assert_true(csparse_mat_descr(copy) != descr && csparse_mat_descr(loaded) != descr);
        csparse_destroy(original);
        assert_descriptor(copy, settings);
        assert_descriptor(loaded, settings);
        csparse_destroy(copy);
        csparse_destroy(loaded);
        reference_free(&r);
    }
}

Test(descriptor, settings_that_no_longer_fit_the_arrays_stop_later_calls)
{
    reference r = reference_example(CSPARSE_CSR);
    csparse_matrix *matrix = matrix_from(&r, csparse_host(NULL)), *copy;
    cusparseMatDescr_t descr = csparse_mat_descr(matrix);
    assert_cuda(cusparseSetMatIndexBase(descr, CUSPARSE_INDEX_BASE_ONE));
    assert_fails(csparse_validate(NULL, matrix, NULL), CSPARSE_BAD_ARGUMENT, "base");
    assert_fails(csparse_copy(&copy, matrix, csparse_host(NULL)), CSPARSE_BAD_ARGUMENT, "base");
    assert_fails(csparse_save(matrix, temp_path("a.csp"), NULL), CSPARSE_BAD_ARGUMENT, "base");

    assert_ok(csparse_set_settings(matrix, r.info.settings));
    assert_ok(csparse_validate(NULL, matrix, NULL));
    assert_cuda(cusparseSetMatType(descr, CUSPARSE_MATRIX_TYPE_SYMMETRIC));
    assert_fails(csparse_save(matrix, temp_path("a.csp"), NULL), CSPARSE_BAD_ARGUMENT, "square");
    assert_equal(count_temp_files(), 0);
    csparse_destroy(matrix);
    reference_free(&r);
}

Test(descriptor, a_host_matrix_has_no_generic_descriptor)
{
    reference r = reference_example(CSPARSE_CSR);
    csparse_matrix *matrix = matrix_from(&r, csparse_host(NULL));
    cusparseSpMatDescr_t descr;
    assert_fails(csparse_create_spmat_descr(&descr, matrix, NULL), CSPARSE_UNSUPPORTED,
                 "csparse_copy");
    assert_true(!descr);
    assert_true(!csparse_mat_descr(NULL));
    csparse_destroy(matrix);
    reference_free(&r);
}

/* y = A x by cuSPARSE, against the dense product. */
static void check_product(cusparseHandle_t handle, recipe how, csparse_place gpu)
{
    set_recipe_case("product", how);
    const csparse_type type = how.value_type;
    const cudaDataType data_types[] = {CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F};
    const cudaDataType data_type = data_types[type - CSPARSE_F32];
    reference r = reference_random(how);
    double complex *dense = reference_dense(&r), x[64] = {0}, one, zero;
    for (int j = 0; j < how.cols; j++)
        put_value(x, type, j, j + 1);
    put_value(&one, type, 0, 1);
    put_value(&zero, type, 0, 0);

    csparse_matrix *matrix = matrix_from(&r, gpu);
    const blob before = message_of(matrix, NULL);
    void *device_x = place_upload(gpu, x, sizeof x), *device_y = place_upload(gpu, x, sizeof x);
    cusparseSpMatDescr_t a;
    cusparseDnVecDescr_t vector_x, vector_y;
    assert_ok(csparse_create_spmat_descr(&a, matrix, gpu.stream));
    assert_cuda(cusparseCreateDnVec(&vector_x, how.cols, device_x, data_type));
    assert_cuda(cusparseCreateDnVec(&vector_y, how.rows, device_y, data_type));
    size_t size;
    void *workspace;
    assert_cuda(cusparseSpMV_bufferSize(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a, vector_x,
                                        &zero, vector_y, data_type, CUSPARSE_SPMV_ALG_DEFAULT,
                                        &size));
    assert_cuda(cudaMalloc(&workspace, size + 16));
    assert_cuda(cusparseSpMV(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a, vector_x, &zero,
                             vector_y, data_type, CUSPARSE_SPMV_ALG_DEFAULT, workspace));
    void *y = place_download(gpu, device_y, sizeof x);
    for (int i = 0; i < how.rows; i++) {
        double complex sum = 0;
        for (int j = 0; j < how.cols; j++)
            sum += dense[i * how.cols + j] * (j + 1);
        assert_true(get_value(y, type, i) == sum);
    }
    const blob after = message_of(matrix, NULL);
    assert_equal(after.size, before.size);
    assert_bytes(after.data, before.data, before.size);

    assert_cuda(cusparseDestroySpMat(a));
    assert_cuda(cusparseDestroyDnVec(vector_x));
    assert_cuda(cusparseDestroyDnVec(vector_y));
    place_free(gpu, workspace);
    place_free(gpu, device_x);
    place_free(gpu, device_y);
    free(y);
    free(dense);
    free(before.data);
    free(after.data);
    csparse_destroy(matrix);
    reference_free(&r);
}

static void check_refusal(recipe how, csparse_place gpu, const char *remedy)
{
    set_recipe_case("refusal", how);
    reference r = reference_random(how);
    csparse_matrix *matrix = matrix_from(&r, gpu);
    cusparseSpMatDescr_t descr;
    assert_fails(csparse_create_spmat_descr(&descr, matrix, gpu.stream), CSPARSE_UNSUPPORTED,
                 remedy);
    assert_true(!descr);
    csparse_destroy(matrix);
    reference_free(&r);
}

Test(gpu_descriptor, the_generic_descriptor_computes_the_right_product_or_is_refused)
{
    const csparse_place gpu = require_gpu();
    cusparseHandle_t handle;
    assert_cuda(cusparseCreate(&handle));
    assert_cuda(cusparseSetStream(handle, gpu.stream));
    for (int number = 0; number < STORAGE_COUNT; number++) {
        const recipe how =
            with_storage((recipe){.rows = 33, .cols = 47, .nnz = 200, .canonical = true}, number);
        if (how.offset_type != how.index_type || how.value_type == CSPARSE_I64 ||
            how.value_type == CSPARSE_PATTERN)
            check_refusal(how, gpu, "csparse_cast");
        else if (how.value_type >= CSPARSE_F32)
            check_product(handle, how, gpu);
    }
    assert_cuda(cusparseDestroy(handle));

    recipe square = {.rows = 9, .cols = 9, .nnz = 60};
    check_refusal(square, gpu, "csparse_canonicalize");
    square.canonical = true;
    for (int kind = CSPARSE_SYMMETRIC; kind <= CSPARSE_TRIANGULAR; kind++)
        check_refusal(with_settings(square, kind), gpu, "csparse_expand");
}

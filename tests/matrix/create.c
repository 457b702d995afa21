#include "tests/support/gpu.h"
#include "tests/support/reference.h"

TEST_SUITE(create);
TEST_SUITE(gpu_create);

static csparse_arrays upload(const reference *r, csparse_place place)
{
    csparse_arrays arrays = reference_arrays(r);
    const array_sizes sizes = reference_sizes(r);
    arrays.offsets = place_upload(place, r->offsets, sizes.offsets);
    arrays.indices = place_upload(place, r->indices, sizes.indices);
    arrays.values = place_upload(place, r->values, sizes.values);
    arrays.place = place;
    return arrays;
}

static void free_arrays(const csparse_arrays *arrays)
{
    place_free(arrays->place, (void *)arrays->offsets);
    place_free(arrays->place, (void *)arrays->indices);
    place_free(arrays->place, (void *)arrays->values);
}

static csparse_status create(csparse_matrix **out, csparse_layout layout,
                             const csparse_arrays *arrays, csparse_place place)
{
    return (layout == CSPARSE_CSR ? csparse_csr_create : csparse_csc_create)(out, arrays, place);
}

static void count_release(void *count)
{
    ++*(int *)count;
}

static csparse_status borrow(csparse_matrix **out, csparse_layout layout,
                             const csparse_arrays *arrays, int *releases)
{
    return (layout == CSPARSE_CSR ? csparse_csr_borrow
                                  : csparse_csc_borrow)(out, arrays, count_release, releases);
}

static void check_copies_and_loans(csparse_place from, csparse_place to)
{
    for (int number = 0; number < STORAGE_COUNT; number++) {
        const recipe how =
            with_storage((recipe){.rows = 9, .cols = 14, .nnz = 33, .any_bits = true}, number);
        set_recipe_case("create", how);
        reference r = reference_random(how);
        const csparse_arrays arrays = upload(&r, from);
        csparse_matrix *copied, *borrowed;
        int releases = 0;
        assert_ok(create(&copied, how.layout, &arrays, to));
        assert_ok(borrow(&borrowed, how.layout, &arrays, &releases));
        assert_true(csparse_get_arrays(borrowed).indices == arrays.indices);
        assert_equal(csparse_get_arrays(borrowed).place.memory, from.memory);
        assert_matches(borrowed, &r);
        assert_equal(releases, 0);
        csparse_destroy(borrowed);
        assert_equal(releases, 1);

        assert_true(csparse_get_arrays(copied).indices != arrays.indices);
        free_arrays(&arrays);
        assert_equal(csparse_get_arrays(copied).place.memory, to.memory);
        assert_equal(!csparse_mutable_values(copied), how.value_type == CSPARSE_PATTERN);
        assert_matches(copied, &r);
        csparse_destroy(copied);
        reference_free(&r);
    }
}

static void assert_refused(const reference *r, csparse_place place, const char *words)
{
    const csparse_arrays arrays = upload(r, place), on_host = reference_arrays(r);
    int releases = 0;
    csparse_matrix *matrix = (csparse_matrix *)&releases;
    assert_fails(borrow(&matrix, r->info.layout, &arrays, &releases), CSPARSE_BAD_ARGUMENT, words);
    assert_true(!matrix && releases == 0);
    assert_fails(create(&matrix, r->info.layout, &arrays, place), CSPARSE_BAD_ARGUMENT, words);
    assert_fails(create(&matrix, r->info.layout, &on_host, place), CSPARSE_BAD_ARGUMENT, words);
    assert_true(!matrix);
    free_arrays(&arrays);
}

static void check_small_faults(csparse_place place)
{
    static const struct {
        int64_t nnz, offsets[3], indices[2];
        const char *words;
    } cases[] = {{2, {1, 0, 2}, {0, 1}, "offsets"},     {0, {0, 5, 0}, {0}, "offsets"},
                 {2, {0, -1, 2}, {0, 1}, "offsets[1]"}, {2, {0, 1, 1}, {0, 1}, "offsets"},
                 {2, {0, 1, 3}, {0, 1}, "offsets"},     {2, {0, 1, 2}, {0, 2}, "indices[1]"},
                 {2, {0, 1, 2}, {-1, 7}, "indices[0]"}};
    for (int number = 0; number < STRUCTURE_COUNT; number++)
        for (size_t c = 0; c < COUNT_OF(cases); c++) {
            const recipe how =
                with_structure((recipe){.rows = 2, .cols = 2, .nnz = cases[c].nnz}, number);
            set_recipe_case(cases[c].words, how);
            const int64_t *o = cases[c].offsets, *i = cases[c].indices, base = how.settings.base;
            reference r =
                reference_literal(how, (int64_t[]){o[0] + base, o[1] + base, o[2] + base},
                                  (int64_t[]){i[0] + base, i[1] + base}, (double[]){1, 2});
            assert_refused(&r, place, cases[c].words);
            reference_free(&r);
        }
}

static void check_first_fault_of_many(csparse_place place)
{
    reference r = reference_random((recipe){.rows = 1 << 19, .cols = 99, .nnz = 3000000});
    int32_t *offsets = r.offsets, *indices = r.indices;
    indices[2999999] = 99;
    assert_refused(&r, place, "indices[2999999]");
    indices[1048576] = INT32_MIN;
    assert_refused(&r, place, "indices[1048576]");
    indices[2999999] = indices[1048576] = 0;
    offsets[262144] = offsets[262143] - 1;
    assert_refused(&r, place, "offsets[262144]");
    reference_free(&r);
}

static void assert_canonical(const reference *r, csparse_place place, int expected)
{
    csparse_matrix *matrix = matrix_from(r, place);
    int canonical = -1;
    assert_ok(csparse_validate(&canonical, matrix, place.stream));
    assert_equal(canonical, expected);
    csparse_destroy(matrix);
}

static void check_canonical(csparse_place place)
{
    for (int number = 0; number < STRUCTURE_COUNT; number++) {
        const recipe how = with_structure(
            (recipe){.rows = 3001, .cols = 2003, .nnz = 140000, .canonical = true}, number);
        set_recipe_case("canonical", how);
        reference r = reference_random(how);
        assert_canonical(&r, place, 1);
        const int64_t last = get_index(r.indices, how.index_type, how.nnz - 1);
        put_index(r.indices, how.index_type, how.nnz - 2, last);
        assert_canonical(&r, place, 0);
        put_index(r.indices, how.index_type, how.nnz - 1, how.settings.base);
        assert_canonical(&r, place, 0);
        reference_free(&r);
    }
}

Test(create, copies_or_borrows_every_kind_of_storage)
{
    check_copies_and_loans(csparse_host(NULL), csparse_host(NULL));
}

Test(create, names_the_first_bad_offset_or_index)
{
    check_small_faults(csparse_host(NULL));
    check_first_fault_of_many(csparse_host(NULL));
}

Test(create, validation_finds_whether_indices_are_canonical)
{
    check_canonical(csparse_host(NULL));
}

Test(gpu_create, copies_or_borrows_between_all_places)
{
    const csparse_place gpu = require_gpu(), host = csparse_host(gpu.stream);
    check_copies_and_loans(host, gpu);
    check_copies_and_loans(gpu, host);
    check_copies_and_loans(gpu, gpu);
}

Test(gpu_create, validates_as_the_host_does)
{
    const csparse_place gpu = require_gpu();
    check_small_faults(gpu);
    check_first_fault_of_many(gpu);
    check_canonical(gpu);

    reference r = reference_example(CSPARSE_CSR);
    csparse_arrays arrays = reference_arrays(&r);
    csparse_matrix *matrix;
    assert_fails(csparse_csr_create(&matrix, &arrays, csparse_cuda(4096, NULL)), CSPARSE_NO_GPU,
                 "");
    arrays.place = gpu;
    assert_fails(csparse_csr_borrow(&matrix, &arrays, NULL, NULL), CSPARSE_BAD_ARGUMENT, "offsets");
    assert_canonical(&r, gpu, 1); /* the context is still sound */
    reference_free(&r);
}

Test(create, refuses_arguments_that_break_a_rule)
{
    reference r = reference_example(CSPARSE_CSR);
    const csparse_arrays good = reference_arrays(&r);
    csparse_arrays bad[14];
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        bad[i] = good;
    bad[0].rows = -1;
    bad[1].cols = -1;
    bad[2].nnz = -1;
    bad[3].offsets = NULL;
    bad[4].indices = NULL;
    bad[5].values = NULL;
    bad[6].offset_type = CSPARSE_U32;
    bad[7].index_type = CSPARSE_I64;
    bad[8].value_type = CSPARSE_SAME_TYPE;
    bad[9].value_type = (csparse_type)17;
    bad[10].base = 2;
    bad[11].place.memory = (csparse_memory)2;
    bad[12].values = (const char *)good.values + 1;
    bad[13].cols = 3000000000;
    csparse_matrix *matrix;
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        set_case("bad[%zu]", i);
        assert_fails(csparse_csr_create(&matrix, &bad[i], good.place), CSPARSE_BAD_ARGUMENT, "");
        assert_fails(csparse_csr_borrow(&matrix, &bad[i], NULL, NULL), CSPARSE_BAD_ARGUMENT, "");
    }
    assert_fails(csparse_csr_create(NULL, &good, good.place), CSPARSE_BAD_ARGUMENT, "NULL");
    assert_fails(csparse_csc_create(&matrix, NULL, good.place), CSPARSE_BAD_ARGUMENT, "NULL");
    assert_fails(csparse_csr_create(&matrix, &good, csparse_cuda(4096, NULL)), CSPARSE_NO_GPU, "");
    reference_free(&r);
}

Test(create, arrays_with_no_elements_may_be_null)
{
    reference r = reference_random((recipe){.rows = 2, .cols = 2});
    csparse_arrays arrays = reference_arrays(&r);
    arrays.indices = arrays.values = NULL;
    csparse_matrix *matrix;
    assert_ok(csparse_csr_borrow(&matrix, &arrays, NULL, NULL));
    assert_matches(matrix, &r);
    csparse_destroy(matrix);
    reference_free(&r);
}

Test(create, a_null_matrix_reads_as_zero)
{
    csparse_destroy(NULL);
    assert_equal(csparse_get_info(NULL).layout, 0);
    assert_true(!csparse_get_arrays(NULL).offsets && !csparse_mutable_values(NULL));
    assert_fails(csparse_validate(NULL, NULL, NULL), CSPARSE_BAD_ARGUMENT, "NULL");
}

Test(create, settings_must_fit_the_matrix)
{
    reference r = reference_example(CSPARSE_CSR);
    csparse_matrix *matrix = matrix_from(&r, csparse_host(NULL));
    const csparse_settings bad[] = {{.kind = CSPARSE_SYMMETRIC},       {.kind = CSPARSE_HERMITIAN},
                                    {.kind = (csparse_kind)4},         {.fill = (csparse_fill)2},
                                    {.diagonal = (csparse_diagonal)2}, {.base = 1}};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        set_case("bad[%zu]", i);
        assert_fails(csparse_set_settings(matrix, bad[i]), CSPARSE_BAD_ARGUMENT, "");
        assert_matches(matrix, &r);
    }
    csparse_destroy(matrix);
    reference_free(&r);
}

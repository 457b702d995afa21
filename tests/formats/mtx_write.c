#include "tests/formats/mtx_text.h"

#include <locale.h>

TEST_SUITE(mtx_write);

static blob text_of(const reference *r, csparse_format format, int threads)
{
    csparse_matrix *matrix = matrix_from(r, csparse_host(NULL));
    const blob text = write_mtx(matrix, format, threads);
    csparse_destroy(matrix);
    return text;
}

static reference read_back(blob text, csparse_read_options options)
{
    csparse_matrix *matrix;
    assert_ok(read_mtx_bytes(&matrix, text, options));
    const reference found = reference_of(matrix);
    csparse_destroy(matrix);
    free(text.data);
    return found;
}

static void assert_keeps_meaning(recipe how)
{
    set_recipe_case("meaning", how);
    reference stored = reference_random(how);
    reference found = read_back(text_of(&stored, CSPARSE_FORMAT_MTX, 1), (csparse_read_options){0});
    double complex *expected = reference_dense(&stored), *meaning = reference_dense(&found);
    assert_equal(found.info.rows, how.rows);
    assert_equal(found.info.cols, how.cols);
    for (int64_t i = 0; i < how.rows * how.cols; i++)
        assert_true(meaning[i] == expected[i]);
    free(expected);
    free(meaning);
    reference_free(&stored);
    reference_free(&found);
}

Test(mtx_write, never_changes_the_mathematical_matrix)
{
    for (int storage = 0; storage < STORAGE_COUNT; storage++) {
        for (int settings = 0; settings < SETTINGS_COUNT; settings++) {
            recipe how = {.rows = 7, .cols = 7, .nnz = 20, .seed = (uint64_t)(storage + settings)};
            how = with_settings(with_storage(how, storage), settings);
            if (how.settings.kind == CSPARSE_GENERAL || how.settings.kind == CSPARSE_TRIANGULAR)
                how.cols = storage % 3 ? 5 : 9;
            assert_keeps_meaning(how);
        }
    }
}

Test(mtx_write, empty_matrices_keep_their_shape)
{
    for (int shape = 0; shape < 4; shape++)
        assert_keeps_meaning((recipe){.rows = shape / 2 ? 3 : 0, .cols = shape % 2 ? 2 : 0});
}

Test(mtx_write, any_bits_read_back_whatever_the_threads)
{
    const csparse_type types[] = {CSPARSE_F32,  CSPARSE_F64, CSPARSE_C64,
                                  CSPARSE_C128, CSPARSE_I64, CSPARSE_U64};
    for (size_t i = 0; i < 2 * COUNT_OF(types); i++) {
        const recipe how = {.rows = 900,
                            .cols = 700,
                            .nnz = 30000,
                            .layout = i % 2 ? CSPARSE_CSC : CSPARSE_CSR,
                            .value_type = types[i / 2],
                            .canonical = true,
                            .any_bits = true};
        const csparse_format format = i % 3 ? CSPARSE_FORMAT_MTX : CSPARSE_FORMAT_MTX_GZ;
        set_recipe_case("bits", how);
        reference stored = reference_random(how);
        const blob alone = text_of(&stored, format, 1), together = text_of(&stored, format, 3);
        assert_equal(together.size, alone.size);
        assert_bytes(together.data, alone.data, alone.size);
        free(alone.data);
        reference found = read_back(together, (csparse_read_options){.value_type = how.value_type,
                                                                     .layout = how.layout,
                                                                     .threads = 3});
        assert_same(&found, &stored);
        reference_free(&stored);
        reference_free(&found);
    }
}

static void assert_writes(reference *stored, const char *expected)
{
    const blob text = text_of(stored, CSPARSE_FORMAT_MTX, 1);
    cr_assert_str_eq((const char *)text.data, expected);
    free(text.data);
    reference_free(stored);
}

static reference one_entry(csparse_type type, const void *value)
{
    reference r = reference_literal((recipe){.rows = 1, .cols = 1, .nnz = 1, .value_type = type},
                                    (const int64_t[]){0, 1}, &(int64_t){0}, &(double){0});
    memcpy(r.values, value, csparse_type_size(type));
    return r;
}

Test(mtx_write, a_hermitian_matrix_gives_one_triangle)
{
    const recipe how = {.rows = 2,
                        .cols = 2,
                        .nnz = 3,
                        .value_type = CSPARSE_C128,
                        .settings = {.kind = CSPARSE_HERMITIAN, .fill = CSPARSE_UPPER}};
    reference both = reference_literal(how, (const int64_t[]){0, 2, 3}, (const int64_t[]){0, 1, 0},
                                       (const double[]){4, 0, 0});
    put_value(both.values, CSPARSE_C128, 1, 1 + 2 * I);
    put_value(both.values, CSPARSE_C128, 2, 1 - 2 * I);
    assert_writes(&both, MM "coordinate complex hermitian\n2 2 2\n1 1 4 0\n2 1 1 -2\n");
}

Test(mtx_write, integers_keep_every_digit)
{
    reference r = one_entry(CSPARSE_I64, &(int64_t){9007199254740993});
    assert_writes(&r, MM "coordinate integer general\n1 1 1\n1 1 9007199254740993\n");
}

/* Compiles a locale with a decimal comma, since few machines have one installed. */
static void use_decimal_comma(void)
{
    static const char characters[] = "CHARMAP\n<U002C> \\x2c\n<U002E> \\x2e\nEND CHARMAP\n";
    static const char definition[] = "LC_NUMERIC\ndecimal_point \"<U002C>\"\n"
                                     "thousands_sep \"<U002E>\"\ngrouping 3\nEND LC_NUMERIC\n";
    const char *localedef = "/usr/bin/localedef";
    write_file(temp_path("characters"), characters, strlen(characters));
    write_file(temp_path("definition"), definition, strlen(definition));
    (void)wait_for(start_program(
        (const char *[]){localedef, "--quiet", "--force", "-f", temp_path("characters"), "-i",
                         temp_path("definition"), temp_path("comma"), NULL},
        -1, -1));
    setenv("LOCPATH", temp_path(""), 1);
    if (!setlocale(LC_NUMERIC, "comma"))
        cr_skip_test("%s cannot make a locale with a decimal comma", localedef);
    cr_assert_str_eq(localeconv()->decimal_point, ",");
}

Test(mtx_write, the_locale_plays_no_part)
{
    use_decimal_comma();
    reference r = one_entry(CSPARSE_F64, &(double){2.5});
    reference found = read_back(text_of(&r, CSPARSE_FORMAT_MTX, 1), (csparse_read_options){0});
    assert_same(&found, &r);
    reference_free(&found);
    assert_writes(&r, REAL_GENERAL "1 1 1\n1 1 2.5\n");
}

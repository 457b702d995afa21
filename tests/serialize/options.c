/* Conversions and limits on load, and the calls that only look at a file. */
#include "tests/support/gpu.h"
#include "tests/support/transports.h"

#include <unistd.h>

TEST_SUITE(options);
TEST_SUITE(gpu_options);

static const transport readers[] = {BY_ODD_MEMORY, BY_FILE, BY_CALLBACKS};

/* One seed gives the same numbers in every storage, so the expected matrix is made directly. */
static void check_conversion(recipe from, recipe to, csparse_place place, transport way)
{
    set_recipe_case(csparse_type_name(from.value_type), to);
    reference stored = reference_random(from), expected = reference_random(to);
    for (int64_t k = 0; k < from.nnz; k++) {
        put_value(stored.values, stored.info.value_type, k, (double)(k % 101));
        put_value(expected.values, expected.info.value_type, k,
                  get_value(stored.values, stored.info.value_type, k));
    }
    csparse_read_options options = reading_into(place);
    options.offset_type = to.offset_type;
    options.index_type = to.index_type;
    options.value_type = to.value_type;
    options.base = to.settings.base ? CSPARSE_BASE_ONE : CSPARSE_BASE_ZERO;
    const blob message = message_of_reference(&stored);
    csparse_matrix *matrix;
    assert_ok(read_message(&matrix, message, way, &options));
    assert_matches(matrix, &expected);
    csparse_destroy(matrix);
    free(message.data);
    reference_free(&stored);
    reference_free(&expected);
}

static void check_conversions(csparse_place place)
{
    const recipe small = with_settings((recipe){.rows = 20, .cols = 20, .nnz = 150}, 13);
    for (int number = 0; number < 16 * 16; number++) {
        recipe from = with_structure(small, number);
        recipe to = with_structure(small, number / STRUCTURE_COUNT * 2);
        to.layout = from.layout;
        from.value_type = (csparse_type)(CSPARSE_PATTERN + number % 16);
        to.value_type = (csparse_type)(CSPARSE_PATTERN + number / 16);
        check_conversion(from, to, place, readers[number % 3]);
    }
    recipe narrow = with_structure((recipe){.rows = 140001, .cols = 999, .nnz = 600001}, 0);
    recipe wide = with_structure(narrow, 10);
    narrow.value_type = CSPARSE_I8;
    wide.value_type = CSPARSE_C128;
    for (size_t way = 0; way < COUNT_OF(readers); way++) {
        check_conversion(narrow, wide, place, readers[way]);
        check_conversion(wide, narrow, place, readers[way]);
    }
}

static void assert_load_fails(const reference *r, const csparse_read_options *options,
                              csparse_status status, const char *words)
{
    const blob message = message_of_reference(r);
    for (size_t way = 0; way < COUNT_OF(readers); way++) {
        set_case("%s", transport_name(readers[way]));
        csparse_matrix *matrix;
        assert_fails(read_message(&matrix, message, readers[way], options), status, words);
    }
    free(message.data);
}

static void assert_loads_as(const reference *r, const csparse_read_options *options,
                            const reference *expected)
{
    csparse_matrix *matrix = matrix_from(r, csparse_host(NULL));
    csparse_matrix *loaded = round_trip(matrix, BY_FILE, NULL, options);
    assert_matches(loaded, expected);
    assert_equal(csparse_get_arrays(loaded).place.memory, options->place.memory);
    csparse_destroy(loaded);
    csparse_destroy(matrix);
}

static void check_narrowing(csparse_place place)
{
    reference wide = reference_literal(
        (recipe){.rows = 1, .cols = 3000000000, .nnz = 1, .index_type = CSPARSE_I64},
        (int64_t[]){0, 1}, (int64_t[]){2999999999}, (double[]){1});
    csparse_read_options options = reading_into(place);
    assert_loads_as(&wide, &options, &wide);
    options.index_type = CSPARSE_I32;
    assert_load_fails(&wide, &options, CSPARSE_OVER_LIMIT, "i32");
    reference_free(&wide);

    reference r = reference_random((recipe){.rows = 99, .cols = 99, .nnz = 700000});
    put_value(r.values, CSPARSE_F64, 131072, 0.5);
    put_value(r.values, CSPARSE_F64, 699999, 1e300);
    options = reading_into(place);
    options.value_type = CSPARSE_I32;
    assert_load_fails(&r, &options, CSPARSE_OVER_LIMIT, "values[131072]");
    options.value_type = CSPARSE_F32;
    assert_load_fails(&r, &options, CSPARSE_OVER_LIMIT, "values[699999]");

    options = reading_into(place);
    options.max_bytes = 100 * 4 + 700000 * 12;
    assert_loads_as(&r, &options, &r);
    options.max_bytes--;
    assert_load_fails(&r, &options, CSPARSE_OVER_LIMIT, "");
    reference_free(&r);
}

static void check_layout(csparse_place place)
{
    reference csr = reference_example(CSPARSE_CSR), csc = reference_example(CSPARSE_CSC);
    csparse_read_options options = reading_into(place);
    assert_loads_as(&csc, &options, &csc);
    options.layout = CSPARSE_CSC;
    assert_loads_as(&csr, &options, &csc);
    assert_loads_as(&csc, &options, &csc);
    options.layout = CSPARSE_CSR;
    assert_loads_as(&csc, &options, &csr);
    reference_free(&csr);
    reference_free(&csc);
}

Test(options, a_load_converts_widths_base_and_values)
{
    check_conversions(csparse_host(NULL));
}

Test(options, a_load_refuses_what_does_not_fit)
{
    check_narrowing(csparse_host(NULL));
}

Test(options, a_load_keeps_or_changes_the_layout)
{
    check_layout(csparse_host(NULL));
}

Test(gpu_options, a_load_converts_and_refuses_as_on_the_host)
{
    check_conversions(require_gpu());
    check_narrowing(require_gpu());
    check_layout(require_gpu());
}

Test(options, one_index_type_follows_the_other_where_it_must)
{
    const recipe how = {.rows = 5, .cols = 5, .nnz = 9};
    reference narrow = reference_random(how), wide = reference_random(with_structure(how, 8));
    csparse_read_options options = CSPARSE_READ_OPTIONS_INIT;
    options.index_type = CSPARSE_I64;
    assert_loads_as(&narrow, &options, &wide);
    options.offset_type = CSPARSE_I32;
    assert_load_fails(&narrow, &options, CSPARSE_BAD_ARGUMENT, "");
    options.index_type = CSPARSE_SAME_TYPE;
    assert_loads_as(&wide, &options, &narrow);
    reference_free(&narrow);
    reference_free(&wide);
}

Test(options, nonsense_is_refused)
{
    reference r = reference_example(CSPARSE_CSR);
    const uint64_t size = sizeof(csparse_read_options);
    const csparse_read_options reads[] = {{.size = 3},
                                          {size, .place.memory = (csparse_memory)2},
                                          {size, .index_type = CSPARSE_F32},
                                          {size, .value_type = (csparse_type)17},
                                          {size, .base = (csparse_base)3},
                                          {size, .layout = (csparse_layout)3},
                                          {size, .format = (csparse_format)99},
                                          {size, .threads = -1},
                                          {size, .timeout_ms = -1},
                                          {size, .max_bytes = -1}};
    for (size_t i = 0; i < COUNT_OF(reads); i++)
        assert_load_fails(&r, &reads[i], CSPARSE_BAD_ARGUMENT, "");
    const csparse_read_options absent = reading_into(csparse_cuda(4096, NULL));
    assert_load_fails(&r, &absent, CSPARSE_NO_GPU, "");

    csparse_matrix *matrix = matrix_from(&r, csparse_host(NULL));
    const uint64_t write_size = sizeof(csparse_write_options);
    const csparse_write_options writes[] = {{.size = 3},
                                            {write_size, .format = (csparse_format)99},
                                            {write_size, .threads = -1},
                                            {write_size, .timeout_ms = -1},
                                            {write_size, .compression = 4}};
    for (size_t i = 0; i < COUNT_OF(writes); i++) {
        set_case("writes[%zu]", i);
        assert_fails(csparse_save(matrix, temp_path("a.csp"), &writes[i]), CSPARSE_BAD_ARGUMENT,
                     "");
        assert_equal(access(temp_path("a.csp"), F_OK), -1);
    }
    csparse_destroy(matrix);
    reference_free(&r);
}

Test(options, null_arguments_are_refused)
{
    reference r = reference_example(CSPARSE_CSR);
    csparse_matrix *matrix = matrix_from(&r, csparse_host(NULL)), *out;
    const char *path = temp_path("a.csp");
    void *bytes;
    size_t size;
    const csparse_status statuses[] = {csparse_load(NULL, path, NULL),
                                       csparse_load(&out, NULL, NULL),
                                       csparse_save(NULL, path, NULL),
                                       csparse_save(matrix, NULL, NULL),
                                       csparse_peek(NULL, path, NULL),
                                       csparse_verify(NULL, NULL),
                                       csparse_deserialize(&out, NULL, 9, NULL),
                                       csparse_serialize(NULL, &bytes, &size, NULL),
                                       csparse_serialize(matrix, NULL, &size, NULL),
                                       csparse_serialize(matrix, &bytes, NULL, NULL),
                                       csparse_serialize_into(matrix, NULL, 9, &size, NULL),
                                       csparse_read(&out, NULL, NULL, NULL),
                                       csparse_write(matrix, NULL, NULL, NULL)};
    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        set_case("statuses[%zu]", i);
        assert_equal(statuses[i], CSPARSE_BAD_ARGUMENT);
    }
    csparse_destroy(matrix);
    reference_free(&r);
}

Test(options, a_newer_caller_is_served_unless_it_sets_a_field_we_lack)
{
    reference r = reference_example(CSPARSE_CSR);
    struct {
        csparse_read_options known;
        int64_t later;
    } options = {.known.size = sizeof options};
    assert_loads_as(&r, &options.known, &r);
    options.later = 1;
    const blob message = message_of_reference(&r);
    csparse_matrix *matrix;
    assert_true(read_message(&matrix, message, BY_MEMORY, &options.known) != CSPARSE_OK);
    free(message.data);
    reference_free(&r);
}

Test(options, peek_reads_only_the_header_and_verify_reads_it_all)
{
    const recipe how = {.rows = 50, .cols = 50, .nnz = 600000, .value_type = CSPARSE_C64};
    reference r = reference_random(with_settings(with_structure(how, 7), 14));
    const blob message = message_of_reference(&r);
    const char *path = temp_path("a.csp");
    write_file(path, message.data, message.size);
    assert_ok(csparse_verify(path, NULL));

    message.data[message.size - 5000] ^= 1;
    write_file(path, message.data, message.size);
    assert_fails(csparse_verify(path, NULL), CSPARSE_CORRUPT, path);
    csparse_read_options options = CSPARSE_READ_OPTIONS_INIT;
    options.value_type = CSPARSE_F32;
    reference peeked = r;
    assert_ok(csparse_peek(&peeked.info, path, &options));
    assert_same(&peeked, &r);

    write_file(path, message.data, 40);
    assert_fails(csparse_peek(&peeked.info, path, NULL), CSPARSE_TRUNCATED, path);
    assert_equal(peeked.info.rows, 0);
    free(message.data);
    reference_free(&r);
}

Test(options, max_bytes_counts_the_offsets_of_the_layout_asked_for)
{
    reference r = reference_random((recipe){.rows = 1, .cols = 50000000, .nnz = 1});
    csparse_matrix *matrix = matrix_from(&r, csparse_host(NULL)), *loaded;
    assert_ok(csparse_save(matrix, temp_path("wide.csp"), NULL));
    csparse_read_options options = CSPARSE_READ_OPTIONS_INIT;
    options.max_bytes = 1000;
    options.layout = CSPARSE_CSC;
    assert_fails(csparse_load(&loaded, temp_path("wide.csp"), &options), CSPARSE_OVER_LIMIT,
                 "200000016 bytes");
    csparse_destroy(matrix);
    reference_free(&r);
}

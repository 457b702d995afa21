/* Whole systems in other formats, through csparse_save_items and the reader. */
#include "tests/support/problem.h"

TEST_SUITE(items);
TEST_SUITE(gpu_items);

/* b is 3 x 2 by rows, with a gap after each row. */
static const int32_t offsets[] = {0, 1, 2, 4}, indices[] = {0, 1, 0, 2};
static const double values[] = {4, 5, -1, 6}, b_rows[] = {1, 2, 99, 3, -0.0, 99, 5, 6};
static const double b_columns[] = {1, 3, 5, 2, -0.0, 6};

static csparse_matrix *make_matrix(csparse_place place)
{
    const csparse_arrays arrays = {3,
                                   3,
                                   4,
                                   (void *)offsets,
                                   (void *)indices,
                                   (void *)values,
                                   CSPARSE_I32,
                                   CSPARSE_I32,
                                   .value_type = CSPARSE_F64};
    csparse_matrix *made;
    assert_ok(csparse_csr_create(&made, &arrays, place));
    return made;
}

/* The array comes first where the format has an order, so that the main entry is not the first. */
static blob write_system(csparse_format format, csparse_place place)
{
    csparse_matrix *A = make_matrix(place);
    csparse_dense b = csparse_block(CSPARSE_F64, place_upload(place, b_rows, sizeof b_rows), 3, 2,
                                    CSPARSE_ROW_MAJOR, place);
    b.leading = 3;
    csparse_write_options options = CSPARSE_WRITE_OPTIONS_INIT;
    options.format = format;
    options.stream = place.stream;
    blob bytes;
    const csparse_item items[] = {{"b", .dense = b}, {"A", .matrix = A}};
    assert_ok(csparse_save_items(items, 2, csparse_new_buffer((void **)&bytes.data, &bytes.size),
                                 &options));
    place_free(place, b.data);
    csparse_destroy(A);
    return bytes;
}

static void expect_elements(csparse_place place, const void *found, const void *expected,
                            size_t size)
{
    void *near = place_download(place, found, size);
    assert_bytes(near, expected, size);
    free(near);
}

static void check_array(csparse_reader *reader, csparse_read_options options)
{
    const csparse_place place = options.place;
    csparse_dense dense;
    options.value_type = CSPARSE_F32;
    assert_ok(csparse_reader_load_dense(&dense, reader, &options));
    assert_equal(dense.place.memory, place.memory);
    expect_elements(place, dense.data,
                    dense.order == CSPARSE_ROW_MAJOR ? (const float[]){1, 2, 3, -0.0F, 5, 6}
                                                     : (const float[]){1, 3, 5, 2, -0.0F, 6},
                    6 * sizeof(float));
    csparse_dense_free(dense);

    const double gaps[] = {7, 7, 7, 7, 7};
    dense = csparse_block(CSPARSE_F64, place_upload(place, gaps, sizeof gaps), 2, 2,
                          CSPARSE_COLUMN_MAJOR, place);
    dense.leading = 3;
    assert_ok(csparse_reader_load_dense_into(dense, reader, (const int64_t[]){1, 0}, &options));
    expect_elements(place, dense.data, (const double[]){3, 5, 7, -0.0, 6}, sizeof gaps);
    place_free(place, dense.data);

    csparse_matrix *sparse;
    assert_ok(csparse_reader_load(&sparse, reader, &options));
    assert_equal(csparse_get_info(sparse).nnz, 5);
    csparse_destroy(sparse);
}

static void check_system(csparse_reader *reader, csparse_place place)
{
    csparse_read_options options = CSPARSE_READ_OPTIONS_INIT;
    options.place = place;
    const csparse_entry *entry;
    assert_ok(csparse_reader_find(&entry, reader, "b"));
    const int64_t position = entry->position;
    assert_true(entry->kind == CSPARSE_ENTRY_DENSE && position != 0);
    check_array(reader, options);

    csparse_matrix *found, *expected = make_matrix(place);
    int equal;
    options.layout = CSPARSE_CSR;
    assert_ok(csparse_reader_seek(&entry, reader, 0));
    assert_true(strcmp(entry->name, "A") == 0);
    assert_ok(csparse_reader_load(&found, reader, &options));
    assert_ok(csparse_equal(&equal, found, expected, place.stream));
    assert_true(equal);
    csparse_destroy(found);
    csparse_destroy(expected);

    assert_fails(csparse_reader_find(&entry, reader, "x"), CSPARSE_NOT_FOUND, "\"x\"");
    assert_fails(csparse_reader_seek(&entry, reader, 3 - position), CSPARSE_NOT_FOUND, "position");
    assert_ok(csparse_reader_seek(&entry, reader, position));
    assert_true(strcmp(entry->name, "b") == 0);
    assert_ok(csparse_reader_last(&entry, reader));
    expect_next(reader, NULL);
}

static void check_ways(csparse_format format, csparse_place place)
{
    const blob bytes = write_system(format, place);
    csparse_read_options options = CSPARSE_READ_OPTIONS_INIT;
    options.format = format;
    for (way_in way = 0; way < WAY_IN_COUNT; way++) {
        set_case("%s, way %d", csparse_format_name(format), way);
        supply from;
        csparse_reader *reader;
        supply_begin(&from, bytes, way);
        assert_ok(csparse_reader_open(&reader, from.endpoint, &options));
        check_system(reader, place);
        assert_equal(csparse_reader_format(reader), format);
        csparse_reader_destroy(reader);
        supply_end(&from);
    }
    free(bytes.data);
}

Test(items, a_system_is_read_from_every_endpoint)
{
    check_ways(CSPARSE_FORMAT_RB, csparse_host(NULL));
    check_ways(CSPARSE_FORMAT_MAT, csparse_host(NULL));
    check_ways(CSPARSE_FORMAT_BINSPARSE, csparse_host(NULL));
}

Test(gpu_items, a_system_leaves_and_reaches_the_device)
{
    check_ways(CSPARSE_FORMAT_RB, require_gpu());
}

Test(items, an_entry_is_chosen_by_name_or_position)
{
    const char *path = temp_path("system");
    const blob bytes = write_system(CSPARSE_FORMAT_RB, csparse_host(NULL));
    write_file(path, bytes.data, bytes.size);
    free(bytes.data);
    csparse_contents *contents;
    assert_ok(csparse_list(&contents, path, NULL));
    assert_equal(contents->entry_count, 2);
    csparse_read_options options = CSPARSE_READ_OPTIONS_INIT;
    options.position = contents->entries[1]->position;
    csparse_free(contents);
    csparse_dense dense;
    assert_ok(csparse_load_dense(&dense, path, &options));
    assert_bytes(dense.data, b_columns, sizeof b_columns);
    csparse_dense_free(dense);
    options.name = "A";
    assert_fails(csparse_load_dense(&dense, path, &options), CSPARSE_NOT_FOUND, "position");
    assert_ok(csparse_load_dense(&dense, path, NULL));
    assert_equal(dense.cols, 3);
    csparse_dense_free(dense);
}

Test(items, the_default_is_csp_whatever_a_new_extension_says)
{
    const char *path = temp_path("a.mat");
    csparse_matrix *A = make_matrix(csparse_host(NULL));
    const csparse_item items[] = {
        {"A", .matrix = A}, {"b", .dense = csparse_host_vector(CSPARSE_F64, (void *)b_columns, 3)}};
    csparse_contents *contents;
    assert_ok(csparse_save_items(items, 2, csparse_path(path), NULL));
    assert_ok(csparse_list(&contents, path, NULL));
    assert_true(contents->format == CSPARSE_FORMAT_CSP && contents->entry_count == 2);
    assert_true(strcmp(contents->entries[1]->name, "b") == 0);
    csparse_free(contents);
    csparse_destroy(A);

    assert_equal(csparse_format_of_path(path), CSPARSE_FORMAT_MAT);
    assert_equal(csparse_format_of_path("A.MTX.gz"), CSPARSE_FORMAT_MTX_GZ);
    assert_equal(csparse_format_of_path("a.mat/b"), CSPARSE_FORMAT_AUTO);
    assert_equal(csparse_format_of_path(NULL), CSPARSE_FORMAT_AUTO);
    assert_equal(csparse_format_traits(CSPARSE_FORMAT_NPZ), CSPARSE_TRAIT_WRITTEN);
    assert_equal(csparse_format_traits((csparse_format)-1), 0);
}

Test(items, what_cannot_be_written_leaves_no_file)
{
    const csparse_endpoint to = csparse_path(temp_path("a.mtx"));
    csparse_matrix *A = make_matrix(csparse_host(NULL));
    const csparse_item items[] = {{"A", .matrix = A}, {"B", .matrix = A}, {.name = "nothing"}};
    csparse_write_options options = CSPARSE_WRITE_OPTIONS_INIT;
    assert_fails(csparse_save_items(items, 2, to, NULL), CSPARSE_UNSUPPORTED, "2 entries");
    assert_fails(csparse_save_items(items, 0, to, NULL), CSPARSE_UNSUPPORTED, "0 entries");
    assert_fails(csparse_save_items(items, 3, to, NULL), CSPARSE_BAD_ARGUMENT, "item 2");
    assert_fails(csparse_save_items(items, -1, to, NULL), CSPARSE_BAD_ARGUMENT, "count");
    assert_fails(csparse_save_items(NULL, 1, to, NULL), CSPARSE_BAD_ARGUMENT, "items is NULL");
    options.format = CSPARSE_FORMAT_H5AD;
    assert_fails(csparse_save_items(items, 1, to, &options), CSPARSE_UNSUPPORTED, "not written");
    options.name = "A";
    assert_fails(csparse_save_items(items, 1, to, &options), CSPARSE_BAD_ARGUMENT, "own name");
    assert_equal(count_temp_files(), 0);
    csparse_destroy(A);
}

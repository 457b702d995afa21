/* Files of very many entries. */
#include "tests/support/transports.h"

#include <stdio.h>

TEST_SUITE(many_entries);

static csparse_status add_named(csparse_writer *file, const csparse_matrix *matrix, int64_t number,
                                csparse_write_options options)
{
    char name[24];
    (void)snprintf(name, sizeof name, "%" PRId64, number);
    options.name = name;
    options.compression = CSPARSE_COMPRESS_NONE;
    return csparse_writer_add(file, matrix, &options);
}

/* Appends until a block is refused. Each is large enough to be written at once. */
static void overfill_in_blocks(csparse_writer *file)
{
    reference r = reference_random((recipe){.rows = 1, .cols = 9, .nnz = 700000});
    csparse_matrix *block = matrix_from(&r, csparse_host(NULL));
    csparse_info info = r.info;
    info.rows = 1000;
    csparse_write_options options = CSPARSE_WRITE_OPTIONS_INIT;
    options.name = "in blocks";
    assert_ok(csparse_writer_begin(file, &info, &options));
    assert_ok(csparse_writer_append(file, block, NULL));
    csparse_status status;
    while ((status = csparse_writer_append(file, block, NULL)) == CSPARSE_OK)
        continue;
    assert_fails(status, CSPARSE_OVER_LIMIT, "does not fit");
    csparse_destroy(block);
    reference_free(&r);
}

Test(many_entries, the_one_that_does_not_fit_is_refused_and_the_rest_are_kept)
{
    if (case_step() > 1)
        cr_skip_test("writes a million entries: unset CSPARSE_TEST_QUICK");
    const int64_t most = ((64 << 20) / 24 - 1) / 3; /* an update has three rows of 24 bytes */
    const char *path = temp_path("a.csp");
    reference r = reference_example(CSPARSE_CSR);
    csparse_matrix *matrix = matrix_from(&r, csparse_host(NULL));
    csparse_write_options update = CSPARSE_WRITE_OPTIONS_INIT;
    update.values_only = update.no_fsync = 1;
    csparse_writer *file;
    assert_ok(csparse_writer_open(&file, path, &update));
    for (int64_t i = 0; i < most; i++) {
        if (i == most - 30)
            overfill_in_blocks(file);
        assert_ok(add_named(file, matrix, i, update));
    }
    assert_fails(add_named(file, matrix, most, update), CSPARSE_OVER_LIMIT, "does not fit");
    assert_fails(
        csparse_writer_add_dense(file, csparse_host_vector(CSPARSE_F64, r.values, 3), NULL),
        CSPARSE_OVER_LIMIT, "does not fit");
    csparse_write_options named = CSPARSE_WRITE_OPTIONS_INIT;
    named.name = "last";
    assert_fails(csparse_writer_begin(file, &r.info, &named), CSPARSE_OVER_LIMIT, "does not fit");
    assert_ok(csparse_writer_commit(file));
    csparse_writer_destroy(file);

    csparse_contents *list;
    assert_ok(csparse_list(&list, path, NULL));
    assert_equal(list->entry_count, most);
    csparse_free(list);
    csparse_destroy(matrix);
    reference_free(&r);
}

Test(many_entries, a_position_spares_a_range_and_a_mapping_the_directory)
{
    const char *path = temp_path("a.csp");
    reference r = reference_random((recipe){.rows = 9, .cols = 9, .nnz = 20});
    reference rows = reference_lines(&r, 2, 7);
    csparse_matrix *matrix = matrix_from(&r, csparse_host(NULL)), *found;
    csparse_writer *file;
    assert_ok(csparse_writer_open(&file, path, NULL));
    for (int64_t i = 0; i < 2000; i++)
        assert_ok(add_named(file, matrix, i, writing_from(csparse_host(NULL))));
    assert_ok(csparse_writer_commit(file));
    csparse_writer_destroy(file);

    csparse_contents *list;
    assert_ok(csparse_list(&list, path, NULL));
    csparse_read_options options = CSPARSE_READ_OPTIONS_INIT;
    options.max_entries = 1;
    for (int64_t i = 0; i < 2000; i += 1999) {
        options.position = list->entries[i]->position;
        const int64_t before = bytes_read_so_far();
        assert_ok(csparse_map(&found, path, &options));
        assert_matches(found, &r);
        csparse_destroy(found);
        assert_ok(csparse_load_rows(&found, path, 2, 7, &options));
        assert_matches(found, &rows);
        csparse_destroy(found);
        assert_true(bytes_read_so_far() - before < list->bytes / 100);
    }
    options.name = "0";
    assert_fails(csparse_map(&found, path, &options), CSPARSE_NOT_FOUND, "position");
    options.position++;
    assert_fails(csparse_map(&found, path, &options), CSPARSE_CORRUPT, "position");
    csparse_free(list);
    csparse_destroy(matrix);
    reference_free(&rows);
    reference_free(&r);
}

#include "tests/support/forge.h"

#include <stdio.h>
#include <unistd.h>

TEST_SUITE(list);

/* The messages here are small enough to wait whole in a pipe. */
static csparse_status list_bytes(csparse_contents **out, blob bytes, bool piped)
{
    if (!piped) {
        const char *path = temp_path("listed");
        write_file(path, bytes.data, bytes.size);
        return csparse_list(out, path, NULL);
    }
    int ends[2];
    assert_equal(pipe(ends), 0);
    assert_equal(write(ends[1], bytes.data, bytes.size), bytes.size);
    close(ends[1]);
    char path[32];
    (void)snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    const csparse_status status = csparse_list(out, path, NULL);
    close(ends[0]);
    return status;
}

static void check_raw(const csparse_storage *found, int64_t bytes, int64_t chunks)
{
    const csparse_storage expected = {.bytes = bytes, .raw_chunks = chunks};
    assert_bytes(found, &expected, sizeof expected);
}

Test(list, sums_each_array_over_interleaved_segments)
{
    reference r = reference_random((recipe){.rows = 99, .cols = 80, .nnz = 2500});
    const blob message =
        forge(&r, (forgery){.chunk = 750, .chunks_per_segment = 3, .interleave = true});
    for (int piped = 0; piped < 2; piped++) {
        csparse_contents *contents;
        assert_ok(list_bytes(&contents, message, piped));
        assert_equal(contents->format, CSPARSE_FORMAT_CSP);
        assert_equal(contents->bytes, message.size);
        assert_equal(contents->entry_count, 1);
        const csparse_entry *entry = contents->entries[0];
        assert_bytes(&entry->info, &r.info, sizeof r.info);
        check_raw(entry->offsets, 400, 1);
        check_raw(entry->indices, 10000, 4);
        check_raw(entry->values, 20000, 4);
        csparse_free(contents);
    }
    free(message.data);
    reference_free(&r);
}

Test(list, refuses_a_message_cut_anywhere)
{
    reference r = reference_example(CSPARSE_CSR);
    const blob message = forge(&r, (forgery){0});
    for (size_t size = 0; size < message.size; size++)
        for (int piped = 0; piped < 2; piped++) {
            set_case("%zu bytes, piped: %d", size, piped);
            csparse_contents unused, *contents = &unused;
            assert_fails(list_bytes(&contents, (blob){message.data, size}, piped),
                         CSPARSE_TRUNCATED, "");
            assert_true(contents == NULL);
        }
    free(message.data);
    reference_free(&r);
}

Test(list, gives_matrix_market_one_entry_without_storage)
{
    char text[] = "%%MatrixMarket matrix coordinate real general\n2 3 1\n1 1 5\n";
    const blob bytes = {(uint8_t *)text, strlen(text)};
    for (int piped = 0; piped < 2; piped++) {
        csparse_contents *contents;
        assert_ok(list_bytes(&contents, bytes, piped));
        assert_equal(contents->format, CSPARSE_FORMAT_MTX);
        assert_equal(contents->bytes, piped ? -1 : (int64_t)bytes.size);
        assert_equal(contents->entry_count, 1);
        const csparse_entry *entry = contents->entries[0];
        assert_equal(entry->info.cols, 3);
        assert_true(!entry->offsets && !entry->indices && !entry->values);
        csparse_free(contents);
    }
}

Test(list, refuses_missing_arguments_and_files)
{
    csparse_contents *contents;
    assert_fails(csparse_list(NULL, "a.csp", NULL), CSPARSE_BAD_ARGUMENT, "out");
    assert_fails(csparse_list(&contents, NULL, NULL), CSPARSE_BAD_ARGUMENT, "path");
    assert_fails(csparse_list(&contents, temp_path("absent"), NULL), CSPARSE_IO_ERROR, "absent");
}

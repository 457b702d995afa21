/* A .csp message, read as every kind of entry and by every route. seal.h describes the input. */
#include "tests/fuzz/reader.h"
#include "tests/fuzz/seal.h"
#include "tests/fuzz/targets.h"

static size_t bytes_of(csparse_dense dense)
{
    return dense.rows && dense.cols
               ? (size_t)(dense.rows * dense.cols) * csparse_type_size(dense.type)
               : 0;
}

static bool check_dense(const char *path, const csparse_read_options *options)
{
    csparse_dense dense, streamed;
    if (!accepted(csparse_load_dense(&dense, path, options)))
        return false;
    assert_ok(csparse_load_dense(&streamed, held_stream(), options));
    assert_equal(bytes_of(streamed), bytes_of(dense));
    assert_bytes(streamed.data, dense.data, bytes_of(dense));
    csparse_dense_free(dense);
    csparse_dense_free(streamed);
    return true;
}

/* A refused update leaves the old values. */
static void check_update(const csparse_matrix *matrix, blob message,
                         const csparse_read_options *options)
{
    csparse_matrix *updated, *streamed;
    assert_ok(csparse_copy(&updated, matrix, csparse_host(NULL)));
    if (!accepted(csparse_deserialize_values(updated, message.data, message.size, options))) {
        expect_matrix(updated, matrix);
        return;
    }
    assert_ok(csparse_copy(&streamed, matrix, csparse_host(NULL)));
    assert_ok(
        csparse_read_values(streamed, read_from_blob, &(blob_reader){message, 0, 61}, options));
    expect_matrix(streamed, updated);
    csparse_destroy(updated);
}

static void check_matrix(const csparse_matrix *matrix, blob message,
                         const csparse_read_options *options)
{
    csparse_matrix *other;
    accepted(read_message(&other, message, BY_ODD_MEMORY, options));
    expect_matrix(other, matrix);
    if (matrix) {
        accepted(read_message(&other, message, BY_CALLBACKS, options));
        expect_matrix(other, matrix);
    }
}

/* Whatever an appender takes has the new entry, and stays as sound as it was. */
static void check_appending(blob message, bool sound)
{
    static const char *path;
    path = path ? path : temp_path("appended.csp");
    const csparse_write_options write = {sizeof write, .no_fsync = 1, .name = "new", .append = 1};
    csparse_read_options read = fuzz_options(CSPARSE_FORMAT_CSP);
    csparse_writer *file;
    write_file(path, message.data, message.size);
    if (!accepted(csparse_writer_open(&file, path, &write))) {
        assert_true(!sound);
        return;
    }
    if (accepted(csparse_writer_add_dense(file, csparse_host_vector(CSPARSE_U8, "x", 1), &write))) {
        csparse_dense found;
        assert_ok(csparse_writer_commit(file));
        assert_true(!sound || accepted(csparse_verify(path, &read)));
        read.name = write.name;
        assert_ok(csparse_load_dense(&found, path, &read));
        csparse_dense_free(found);
    }
    csparse_writer_destroy(file);
}

bool fuzz_container(fuzz_input knobs, fuzz_input rest)
{
    const uint32_t choice = take_number(&knobs, 1);
    const csparse_type value_type = (csparse_type)(take_number(&knobs, 1) % (CSPARSE_C128 + 1));
    const blob message = seal(&knobs, rest);
    const char *path = hold_file(message);
    csparse_read_options options = fuzz_options(CSPARSE_FORMAT_CSP);
    const bool sound = accepted(csparse_verify(path, &options));

    csparse_contents *contents;
    const bool lists = accepted(csparse_list(&contents, held_stream(), &options));
    assert_true(lists || !sound);
    if (choice % 2)
        options.name = lists && contents->entry_count > 0
                           ? contents->entries[choice / 2 % contents->entry_count]->name
                           : "b";
    if (is_appendable(rest) && !sound) { /* a name leads past the damage, but only in a file */
        csparse_destroy(try_load(path, &options));
        options.name = NULL;
    }
    if (is_appendable(rest) || choice % 8 == 0)
        check_appending(message, sound);
    csparse_matrix *matrix = check_held_file(knobs, &options);
    check_matrix(matrix, message, &options);
    check_unpacking(message, matrix, &options);
    check_stepping(message, sound, choice);
    if (matrix) {
        csparse_read_options unnamed = fuzz_options(CSPARSE_FORMAT_CSP);
        check_update(matrix, message, &unnamed);
    }
    options.value_type = value_type;
    assert_true(!check_dense(path, &options) || sound || options.name);
    csparse_destroy(matrix);
    csparse_free(contents);
    free(message.data);
    return sound;
}

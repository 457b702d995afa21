/* The scenarios that write and read messages and files. */
#include "tests/faults/scenarios.h"

#include "serialize/transport/atomic_file.h"
#include "src/base/memory.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const char old_content[] = "the old file";
static const mode_t old_mode = 0640;

static void put_old_file(const fixture *f)
{
    assert_equal(unlink(f->output), 0);
    write_file(f->output, old_content, sizeof old_content);
    assert_equal(chmod(f->output, old_mode), 0);
}

static csparse_status replaced_file(trial *t, csparse_status status)
{
    const blob found = read_file(t->with->output);
    const bool is_triplets = !strncmp((const char *)found.data, "# triplets", strlen("# triplets"));
    const csparse_read_options options = {
        sizeof options, .format = is_triplets ? CSPARSE_FORMAT_TRIPLETS : CSPARSE_FORMAT_AUTO};
    struct stat about;
    assert_equal(stat(t->with->output, &about), 0);
    expect(t, (about.st_mode & 07777) == old_mode, "the file's mode has changed");
    if (status == CSPARSE_OK)
        note_bytes(t, found.data, found.size);
    else if (strstr(csparse_last_error(), "the new file is in place"))
        expect(t, csparse_verify(t->with->output, &options) == CSPARSE_OK,
               "the new file is damaged");
    else
        expect(t, found.size == sizeof old_content && !memcmp(found.data, old_content, found.size),
               "the old file is damaged");
    free(found.data);
    return status;
}

csparse_status save(trial *t)
{
    csparse_write_options options = t->with->write;
    options.format = (csparse_format)t->variant;
    put_old_file(t->with);
    return replaced_file(t, FAULTY(csparse_save(t->with->matrix, t->with->output, &options)));
}

csparse_status save_system(trial *t)
{
    const fixture *f = t->with;
    csparse_write_options options = f->write;
    options.format = (csparse_format)t->variant;
    csparse_item items[] = {{"A", .matrix = f->matrix}, {"b", .dense = f->x}};
    items[1].dense.rows--; /* which leaves gaps */
    put_old_file(f);
    return replaced_file(t,
                         FAULTY(csparse_save_items(items, 2, csparse_path(f->output), &options)));
}

/* The answer is the matrix that the file holds, not its bytes: those differ when a device is
 * refused its workspace and the host encodes instead. */
csparse_status save_and_load(trial *t)
{
    const csparse_status status = save(t);
    if (status != CSPARSE_OK)
        return status;
    t->answer = 0;
    assert_ok(csparse_load(&t->made, t->with->output, NULL));
    return made_matrix(t, status);
}

static csparse_status add_entries(csparse_writer *file, const fixture *f)
{
    static const char *const metadata[] = {"unit", "metre", "origin", "a test", NULL};
    csparse_write_options options = f->write;
    options.metadata = metadata;
    options.name = "whole";
    TRY(csparse_writer_add(file, f->matrix, &options));
    options.name = "dense";
    csparse_dense with_gaps = f->x;
    with_gaps.rows--;
    TRY(csparse_writer_add_dense(file, with_gaps, &options));

    csparse_info twice = f->r.info;
    twice.rows *= 2;
    options.name = "blocks";
    TRY(csparse_writer_begin(file, &twice, &options));
    TRY(csparse_writer_append(file, f->matrix, options.stream));
    TRY(csparse_writer_append(file, f->matrix, options.stream));

    options.name = "update";
    options.values_only = true;
    TRY(csparse_writer_add(file, f->matrix, &options));
    return csparse_writer_commit(file);
}

csparse_status write_entries(trial *t)
{
    const fixture *f = t->with;
    csparse_writer *file = unset;
    put_old_file(f);
    csparse_status status = FAULTY(csparse_writer_open(&file, f->output, &f->write));
    assert_true(status == CSPARSE_OK || !file);
    if (status == CSPARSE_OK)
        status = FAULTY(add_entries(file, f));
    csparse_writer_destroy(file);
    return replaced_file(t, status);
}

/* The writer makes one only for millions of rows, which would be slow to try so often. */
csparse_status open_scratch(trial *t)
{
    atomic_file file;
    int fd;
    TRY(FAULTY(atomic_file_open(&file, t->with->output, false)));
    const csparse_status status = FAULTY(atomic_file_scratch(&fd, &file));
    if (status == CSPARSE_OK)
        close(fd);
    return atomic_file_close(&file, status, NULL);
}

/* For the scenarios that read entries. The first trial of each finds the output empty. */
const char *file_of_entries(const fixture *f)
{
    struct stat about;
    assert_equal(stat(f->output, &about), 0);
    if (about.st_size == 0) {
        csparse_writer *file;
        assert_ok(csparse_writer_open(&file, f->output, &f->write));
        assert_ok(add_entries(file, f));
        csparse_writer_destroy(file);
    }
    return f->output;
}

static int note_written(void *t, const char *bytes, size_t size)
{
    note_bytes(t, bytes, size);
    return 0;
}

csparse_status serialize(trial *t)
{
    const fixture *f = t->with;
    void *bytes = unset;
    size_t size = 1;
    csparse_status status = FAULTY(csparse_serialize(f->matrix, &bytes, &size, &f->write));
    if (status != CSPARSE_OK) {
        expect(t, !bytes && size == 0, "the output is not NULL");
        return status;
    }
    note_bytes(t, bytes, size);
    if (size < 64 * KIB) {
        memset(bytes, 0, size);
        status = FAULTY(csparse_serialize_into(f->matrix, bytes, size, &size, &f->write));
        if (status == CSPARSE_OK)
            note_bytes(t, bytes, size);
        if (status == CSPARSE_OK)
            status = FAULTY(csparse_write(f->matrix, note_written, t, &f->write));
    }
    csparse_free(bytes);
    return status;
}

static csparse_status loaded(csparse_matrix **out, int how, const fixture *f)
{
    csparse_read_options options = f->read;
    blob_reader reader = {f->message, 0, SIZE_MAX};
    switch (how) {
    case LOAD:
        return csparse_load(out, f->input, &options);
    case LOAD_CONVERTED:
        options.layout = CSPARSE_CSC;
        options.index_type = CSPARSE_I64;
        options.value_type = CSPARSE_F32;
        return csparse_load(out, f->input, &options);
    case LOAD_ROWS:
        return csparse_load_rows(out, f->input, 3, 20, &options);
    case LOAD_COLS:
        return csparse_load_cols(out, f->input, 3, 20, &options);
    case MAP:
        return csparse_map(out, f->input, &options);
    case DESERIALIZE:
        return csparse_deserialize(out, f->message.data, f->message.size, &options);
    default:
        return csparse_read(out, read_from_blob, &reader, &options);
    }
}

csparse_status load(trial *t)
{
    return made_matrix(t, FAULTY(loaded(&t->made, t->variant, t->with)));
}

csparse_status load_dense(trial *t)
{
    const fixture *f = t->with;
    const char *path = t->variant == CSPARSE_FORMAT_CSP ? file_of_entries(f) : f->input;
    csparse_dense dense = {.data = unset, .rows = 1};
    const csparse_status status = FAULTY(csparse_load_dense(&dense, path, &f->read));
    if (status != CSPARSE_OK) {
        expect(t, !dense.data && dense.rows == 0, "the output is not zero");
        return status;
    }
    note_dense(t, dense);
    csparse_dense_free(dense);
    return status;
}

csparse_status load_values(trial *t)
{
    const fixture *f = t->with;
    const char *path = file_of_entries(f);
    reference old = f->r;
    old.values = test_new(reference_sizes(&old).values, 1);
    csparse_matrix *matrix = matrix_from(&old, f->place);
    const csparse_status status = FAULTY(csparse_load_values(matrix, path, &f->read));
    assert_matches(matrix, status == CSPARSE_OK ? &f->r : &old);
    csparse_destroy(matrix);
    free(old.values);
    return status;
}

csparse_status inspect(trial *t)
{
    const fixture *f = t->with;
    const char *path = t->variant == CSPARSE_FORMAT_CSP ? file_of_entries(f) : f->input;
    csparse_info info = {.rows = 1};
    csparse_status status = FAULTY(csparse_peek(&info, path, &f->read));
    expect(t, info.rows == (status == CSPARSE_OK ? f->r.info.rows : 0), "the info is wrong");
    TRY(status);
    csparse_contents *contents = unset;
    status = FAULTY(csparse_list(&contents, path, &f->read));
    expect(t, status == CSPARSE_OK || !contents, "the output is not NULL");
    TRY(status);
    for (int64_t i = 0; i < contents->entry_count; i++) {
        const csparse_entry *entry = contents->entries[i];
        note_bytes(t, &entry->info, sizeof entry->info);
        note_bytes(t, entry->name, strlen(entry->name));
        for (const char *const *text = entry->metadata; *text; text++)
            note_bytes(t, *text, strlen(*text));
    }
    csparse_free(contents);
    return FAULTY(csparse_verify(path, &f->read));
}

/* The message fits the system's buffer, so one thread serves both ends. A timeout makes the library
 * poll a pipe. */
static csparse_status cross(trial *t, __typeof__(csparse_send) *put, __typeof__(csparse_recv) *take)
{
    fixture f = *t->with;
    f.read.timeout_ms = f.write.timeout_ms = 60000;
    int ends[2];
    open_ends((transport)t->variant, ends);
    csparse_status status = FAULTY(put(f.matrix, ends[1], &f.write));
    close(ends[1]);
    if (status == CSPARSE_OK)
        status = made_matrix(t, FAULTY(take(&t->made, ends[0], &f.read)));
    close(ends[0]);
    return status;
}

csparse_status send_and_receive(trial *t)
{
    return cross(t, csparse_send, csparse_recv);
}

csparse_status hand_over(trial *t)
{
    return cross(t, csparse_hand_over, csparse_take_over);
}

csparse_status load_from_stream(trial *t)
{
    const blob message = t->with->message;
    int ends[2];
    open_ends((transport)t->variant, ends);
    assert_equal(write(ends[1], message.data, message.size), message.size);
    close(ends[1]);
    char path[32];
    (void)snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    const csparse_status status = FAULTY(csparse_load(&t->made, path, &t->with->read));
    close(ends[0]);
    return made_matrix(t, status);
}

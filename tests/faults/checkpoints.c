/* The scenarios that append, and that work in the background. */
#include "tests/faults/scenarios.h"
#include "tests/support/steps.h"

#include "src/base/status.h"

#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

static void put_earlier_file(const char *path, int which)
{
    csparse_writer *file;
    (void)unlink(path);
    if (which == ORDINARY_FILE) {
        assert_ok(csparse_writer_open(&file, path, NULL));
        assert_ok(add_step(file, 0));
        assert_ok(csparse_writer_commit(file));
        csparse_writer_destroy(file);
    } else if (which == APPENDABLE_FILE) {
        assert_ok(append_steps(path, 0, 1, true, NULL));
        blob bytes = read_file(path);
        blob_append(&bytes, "unfinished", 10);
        bytes.data[2 * 4096] ^= 1;
        write_file(path, bytes.data, bytes.size);
        free(bytes.data);
    }
}

static csparse_status commit_steps(csparse_writer **file, int *finished, const char *path,
                                   const csparse_write_options *options)
{
    TRY(csparse_writer_open(file, path, options));
    for (const int end = *finished + 2; *finished < end; ++*finished) {
        TRY(add_step(*file, *finished));
        TRY(csparse_writer_commit(*file));
    }
    return CSPARSE_OK;
}

csparse_status append_entries(trial *t)
{
    const char *path = t->with->output;
    const int earlier = t->variant % IN_BACKGROUND;
    csparse_write_options options = appending();
    options.background = t->variant >= IN_BACKGROUND;
    csparse_writer *file = unset;
    int finished = earlier != NO_FILE;
    put_earlier_file(path, earlier);
    const csparse_status status = FAULTY(commit_steps(&file, &finished, path, &options));
    csparse_writer_destroy(file);
    failure cause;
    failure_keep(&cause, status);
    const bool is_unsure = status != CSPARSE_OK && (strstr(cause.message, "may be in the file") ||
                                                    strstr(cause.message, "is in place"));
    const int found = access(path, F_OK) == 0 ? count_steps(path) : 0;
    expect(t, found == finished || (is_unsure && found == finished + 1), "the commits are wrong");
    assert_ok(append_steps(path, found, found + 1, true, NULL));
    expect(t, count_steps(path) == found + 1, "the next append is lost");
    return failure_repeat(&cause);
}

static csparse_status look_around(csparse_reader **reader, csparse_contents **contents,
                                  csparse_matrix **rows, const char *path, const fixture *f)
{
    const csparse_entry *entry;
    TRY(csparse_verify(path, NULL));
    TRY(csparse_reader_open(reader, csparse_path(path), &f->read));
    TRY(csparse_reader_last(&entry, *reader));
    TRY(csparse_reader_list(contents, *reader));
    TRY(csparse_reader_find(&entry, *reader, "A 0"));
    return csparse_reader_load_rows(rows, *reader, 0, 1, NULL);
}

csparse_status read_commits(trial *t)
{
    const char *path = t->with->output;
    const blob bytes = read_file(path);
    if (bytes.size == 0)
        assert_ok(append_steps(path, 0, 3, false, NULL));
    free(bytes.data);
    csparse_reader *reader = NULL;
    csparse_contents *contents = NULL;
    t->made = NULL;
    const csparse_status status = FAULTY(look_around(&reader, &contents, &t->made, path, t->with));
    csparse_free(contents);
    csparse_reader_destroy(reader);
    return made_matrix(t, status);
}

static csparse_status start_and_wait(trial *t, const csparse_matrix *matrix, int fd)
{
    csparse_write_options options = t->with->write;
    options.append = t->variant == APPEND_TASK;
    options.name = "saved";
    csparse_task *task = unset;
    const csparse_status status = t->variant == SEND_TASK
                                      ? csparse_send_async(&task, matrix, fd, &options)
                                      : csparse_save_async(&task, matrix, "output", &options);
    expect(t, (status == CSPARSE_OK) == (task != NULL), "the output is wrong");
    TRY(status);
    return csparse_task_wait(task);
}

csparse_status run_task(trial *t)
{
    const fixture *f = t->with;
    const csparse_arrays arrays = csparse_get_arrays(f->matrix);
    csparse_matrix *matrix; /* of its own, since it keeps the snapshot's memory */
    assert_ok(csparse_csr_borrow(&matrix, &arrays, NULL, NULL));
    char folder[PATH_MAX];
    (void)snprintf(folder, sizeof folder, "%s", f->output);
    assert_equal(chdir(dirname(folder)), 0);
    put_earlier_file(f->output, ORDINARY_FILE);
    const int fd = open(f->output, O_WRONLY | O_CLOEXEC | (t->variant == SEND_TASK ? O_TRUNC : 0));
    assert_true(fd >= 0);
    const csparse_status status = FAULTY(start_and_wait(t, matrix, fd));
    close(fd);
    csparse_destroy(matrix);
    if (status != CSPARSE_OK) {
        if (t->variant != SEND_TASK)
            expect(t, csparse_verify(f->output, NULL) == CSPARSE_OK, "the file is damaged");
        return status;
    }
    const csparse_read_options named = {sizeof named, .name = "saved"};
    assert_ok(csparse_load(&t->made, f->output, &named));
    return made_matrix(t, status);
}

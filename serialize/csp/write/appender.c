#include "serialize/csp/write/appender.h"

#include "src/base/arithmetic.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Where the entries of an ordinary file go, so that all keep their alignment. */
#define COPY_SHIFT ((uint64_t)MAX_ALIGN)

static void stop_reading(appender *a)
{
    directory_free(&a->directory);
    walker_close(&a->walk);
    source_close(&a->in);
    a->walk = (walker){.in = &a->in};
}

/* On a descriptor of its own, which outlives a failure of the writing. */
static csparse_status start_reading(appender *a)
{
    stop_reading(a);
    source_from_memory(&a->in, NULL, 0);
    if ((a->in.channel.fd = fcntl(a->file.at.fd, F_DUPFD_CLOEXEC, 0)) < 0)
        return fail_errno(errno, "cannot open for appending");
    a->in.owns_fd = true;
    TRY(source_update_size(&a->in));
    return a->in.size > 0 ? walker_begin(&a->walk) : CSPARSE_OK;
}

static csparse_status write_pointer(appender *a, int copy, commit_pointer pointer)
{
    uint8_t block[POINTER_BLOCK_BYTES];
    pointer_pack(block, pointer);
    return sink_rewrite(a->out, block, sizeof block, pointer_position(copy));
}

/* For a file that is not in place yet. */
static csparse_status write_pointers(appender *a, commit_pointer pointer)
{
    for (int copy = 0; copy < POINTER_COPIES; copy++)
        TRY(write_pointer(a, copy, pointer));
    return CSPARSE_OK;
}

static csparse_status sync_data(const appender *a)
{
    return a->file.at.durable ? file_settle(a->file.at.fd, true) : CSPARSE_OK;
}

/* Writes what ends the open commit, if it has entries, and gives the pointer to it. */
static csparse_status end_commit(commit_pointer *pointer, appender *a)
{
    if (log_entries(&a->log) > log_last(&a->log).entries)
        TRY(writer_end_commit(a->records));
    const commit_link last = log_last(&a->log);
    *pointer =
        (commit_pointer){pointer->start, (uint64_t)a->out->position, last.position, last.hash};
    return sink_flush(a->out);
}

static csparse_status write_preamble(appender *a, uint64_t start)
{
    uint8_t block[POINTER_BLOCK_BYTES];
    preamble_first_block(block, start);
    for (int64_t left; (left = (int64_t)start - a->out->position) > 0;) {
        TRY(sink_write(a->out, block, min_size(sizeof block, (size_t)left)));
        memset(block, 0, sizeof block);
    }
    return CSPARSE_OK;
}

static csparse_status copy_bytes(appender *a, int64_t end)
{
    uint8_t *piece = memory_new(1, MIB);
    csparse_status status = piece ? CSPARSE_OK : CSPARSE_OUT_OF_MEMORY;
    for (a->in.position = MAGIC_BYTES; status == CSPARSE_OK && a->in.position < end;) {
        const size_t size = min_size(MIB, (size_t)(end - a->in.position));
        status = read_exactly(&a->in, piece, size, "the entries");
        if (status == CSPARSE_OK)
            status = sink_write(a->out, piece, size);
    }
    free(piece);
    return status;
}

/* Checks the records of an ordinary file, and logs its entries where they will be. */
static csparse_status list_ordinary(appender *a)
{
    walker *w = &a->walk;
    for (bool found;;) {
        TRY(walker_next_entry(w, &found));
        if (!found)
            return directory_read(&a->directory, w);
        TRY(log_add_entry(&a->log, w->entry.label.name, w->record.position + (int64_t)COPY_SHIFT));
    }
}

/* All the records before its index of names, if it has one, or else before its directory. */
static csparse_status copy_ordinary(appender *a)
{
    const directory *d = &a->directory;
    const size_t count = rows_count(&d->table) - d->is_indexed;
    for (size_t i = 0; i < count; i++) {
        directory_row row = rows_begin(&d->table)[i];
        row.position += COPY_SHIFT;
        TRY(byte_list_append(&a->records->rows, &row, sizeof row));
    }
    const int64_t end =
        d->is_indexed ? (int64_t)rows_begin(&d->table)[count].position : d->position;
    TRY(meter_count_transfers(a->out->channel.meter, end + (int64_t)COPY_SHIFT - a->out->position));
    return copy_bytes(a, end);
}

/* Starts the file that takes the place of an ordinary one, an empty one, or none. */
static csparse_status start_file(appender *a, const char *path, meter *progress)
{
    const bool was_written = a->in.size > 0;
    if (was_written)
        TRY(list_ordinary(a));
    const bool copies = log_entries(&a->log) > 0;
    commit_pointer pointer = {.start = copies ? COPY_SHIFT + MAGIC_BYTES : PREAMBLE_BYTES};
    TRY(locked_file_replace(&a->file, path));
    TRY(sink_resume(a->out, &a->file.at, 0, progress));
    TRY(write_preamble(a, pointer.start));
    if (copies)
        TRY(copy_ordinary(a));
    TRY(end_commit(&pointer, a));
    TRY(write_pointers(a, pointer));
    a->pointer = pointer;
    TRY(start_reading(a));
    if (was_written)
        return CSPARSE_OK;
    a->is_new = a->file.replaced < 0;
    const csparse_status status = locked_file_publish(&a->file, NULL);
    if (status != CSPARSE_OK && csparse_last_errno() == EEXIST)
        message_restore("another writer has just created it", EWOULDBLOCK);
    a->has_durable_name = status == CSPARSE_OK;
    return status;
}

static csparse_status go_on(appender *a, meter *progress)
{
    const preamble *found = &a->walk.preamble;
    const int64_t length = (int64_t)found->pointer.length;
    TRY(directory_read(&a->directory, &a->walk));
    TRY(log_continue(&a->log, &a->directory.commits.log));
    TRY(sink_resume(a->out, &a->file.at, length, progress));
    if (found->stale_copy >= 0) { /* the last appender may have died before the other was durable */
        TRY(sync_data(a));
        TRY(write_pointer(a, found->stale_copy, found->pointer));
    }
    a->pointer = found->pointer;
    return a->in.size > length ? sink_truncate(a->out, length) : CSPARSE_OK;
}

csparse_status appender_open(appender *a, sink *out, writer *records, const char *path,
                             bool durable, meter *progress)
{
    *a = (appender){.out = out, .records = records};
    *out = (sink){0};
    *records = (writer){.out = out, .log = &a->log};
    TRY(locked_file_open(&a->file, path, durable));
    if (a->file.at.fd >= 0)
        TRY(start_reading(a));
    return walker_has_commits(&a->walk) ? go_on(a, progress) : start_file(a, path, progress);
}

/* 0 if a program that heeds no lock, such as cp, has written over the file; -1 sets errno. */
static int holds_pointer(const appender *a)
{
    for (int copy = 0; copy < POINTER_COPIES; copy++) {
        commit_pointer found = {0};
        if (TEMP_FAILURE_RETRY(pread(a->file.at.fd, &found, sizeof found, pointer_position(copy))) <
            0)
            return -1;
        if (memcmp(&found, &a->pointer, sizeof found) == 0)
            return 1;
    }
    return 0;
}

static csparse_status check_pointer(const appender *a)
{
    const int holds = holds_pointer(a);
    if (holds == 0)
        return fail(CSPARSE_IO_ERROR,
                    "another program wrote over it while it was open for appending");
    return holds > 0 ? CSPARSE_OK : fail_errno(errno, "cannot read");
}

csparse_status appender_check(const appender *a)
{
    return a->out->position == (int64_t)a->pointer.length ? check_pointer(a) : CSPARSE_OK;
}

static csparse_status move_pointer(appender *a, commit_pointer pointer)
{
    TRY(write_pointer(a, 0, pointer));
    TRY(sync_data(a));
    TRY(write_pointer(a, 1, pointer));
    /* Whoever put the file in place may not have lived to do this. */
    return a->file.at.durable && !a->has_durable_name ? atomic_file_sync_folder(&a->file.at)
                                                      : CSPARSE_OK;
}

csparse_status appender_commit(appender *a)
{
    commit_pointer pointer = a->pointer;
    TRY(end_commit(&pointer, a));
    if (pointer.length == a->pointer.length && pointer.position > 0)
        return CSPARSE_OK;
    meter *progress = a->out->channel.meter;
    TRY(meter_report(progress));
    a->out->channel.meter = NULL; /* nothing may cancel the writing of a pointer */
    if (a->file.is_replacement) {
        TRY(write_pointers(a, pointer));
        a->pointer.length = 0;
        TRY(locked_file_publish(&a->file, progress));
    } else {
        TRY(sync_data(a));
        if (a->file.at.durable)
            TRY(meter_confirm(progress));
        TRY(locked_file_check_named(&a->file));
        TRY(check_pointer(a));
        a->pointer.length = 0;
        a->is_new = false;
        const csparse_status status = move_pointer(a, pointer);
        if (status != CSPARSE_OK)
            return fail_within(status,
                               "the commit may be in the file, but is not known to be safe");
    }
    a->pointer = pointer;
    a->has_durable_name = true;
    return CSPARSE_OK;
}

/* A sound file does not need this, so it cannot fail the caller. */
static void take_back(const appender *a)
{
    const off_t length = (off_t)a->pointer.length;
    if (length == 0 || a->file.is_replacement || holds_pointer(a) == 0)
        return;
    if (a->is_new)
        locked_file_remove(&a->file);
    else if (lseek(a->file.at.fd, 0, SEEK_END) > length)
        (void)!TEMP_FAILURE_RETRY(ftruncate(a->file.at.fd, length));
}

void appender_stop(appender *a)
{
    free(writer_suspend(a->records).data);
    (void)sink_close(a->out, CSPARSE_IO_ERROR);
    take_back(a);
    locked_file_close(&a->file);
    commit_log_free(&a->log);
}

void appender_free(appender *a)
{
    stop_reading(a);
}

csparse_status appender_has(bool *out, appender *a, const char *name, csparse_entry_kind kind)
{
    directory *d = &a->directory;
    *out = false;
    TRY(directory_read(d, &a->walk));
    if (is_named(name))
        return directory_find(out, d, &a->walk, name);
    for (int64_t i = 0; i < d->entries && !*out; i++) {
        TRY(directory_visit(d, &a->walk, directory_entry(d, i)));
        *out = a->walk.entry.kind == kind;
    }
    return CSPARSE_OK;
}

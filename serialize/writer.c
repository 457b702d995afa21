/* The public writer of many entries. */
#include "serialize/csp/write/block_entry.h"
#include "serialize/csp/write/entry.h"
#include "serialize/options.h"
#include "src/base/arithmetic.h"
#include "src/matrix/dense.h"

#include <csparse/entries.h>

#include <search.h>

struct csparse_writer {
    csparse_write_options usual; /* for each call's progress, times and codec version */
    meter meter;
    sink out;
    writer records;
    bool closed;
    block_entry *growing; /* the matrix that is waiting for blocks */
    void *names;          /* a tree of tsearch */
    bool has_kind[CSPARSE_ENTRY_VALUES + 1];
    char path[];
};

static csparse_status in_file(const csparse_writer *w, csparse_status status)
{
    return at_endpoint(&w->out.to, status);
}

/* Ends the file, which is kept only with CSPARSE_OK. */
static csparse_status finish(csparse_writer *w, csparse_status status)
{
    w->closed = true;
    return sink_close(&w->out, writer_close(&w->records, status));
}

/* The end of a call that has begun to write. */
static csparse_status after_writing(csparse_writer *w, csparse_status status)
{
    return status == CSPARSE_OK ? status : in_file(w, finish(w, status));
}

static csparse_status after_entry(csparse_writer *w, csparse_status status)
{
    return after_writing(w, status == CSPARSE_OK ? sink_flush_stream(&w->out) : status);
}

static csparse_status resolve(csparse_write_options *out, const csparse_write_options *given)
{
    TRY(write_options_resolve(out, given));
    if (out->format > CSPARSE_FORMAT_CSP)
        return fail(CSPARSE_BAD_ARGUMENT, "a csparse_writer writes only .csp");
    return CSPARSE_OK;
}

csparse_status csparse_writer_open_to(csparse_writer **out, csparse_endpoint to,
                                      const csparse_write_options *options)
{
    csparse_write_options resolved;
    endpoint_clear(to);
    REQUIRE(out);
    *out = NULL;
    const char *path = to.path ? to.path : "";
    TRY(resolve(&resolved, options));
    if (resolved.format == CSPARSE_FORMAT_AUTO && format_of_path(path) != CSPARSE_FORMAT_CSP)
        return fail(CSPARSE_BAD_ARGUMENT, "%s: a csparse_writer writes only .csp", path);
    csparse_writer *w = memory_zeroed(1, sizeof *w + strlen(path) + 1);
    if (!w)
        return CSPARSE_OUT_OF_MEMORY;
    memcpy(w->path, path, strlen(path) + 1);
    to.path = to.path ? w->path : NULL;
    w->usual = resolved;
    meter_start(&w->meter, METER_OPTIONS(resolved));
    csparse_status status = in_file(w, sink_open(&w->out, to, &resolved, &w->meter));
    if (status == CSPARSE_OK)
        status = after_writing(w, writer_open(&w->records, &w->out));
    if (status == CSPARSE_OK)
        *out = w;
    else
        free(w);
    return status;
}

csparse_status csparse_writer_open(csparse_writer **out, const char *path,
                                   const csparse_write_options *options)
{
    return csparse_writer_open_to(out, csparse_path(path), options);
}

/* The start of every call on an open writer. */
static csparse_status check_open(csparse_writer *file)
{
    REQUIRE(file);
    if (file->closed)
        return in_file(file, fail(CSPARSE_BAD_ARGUMENT, "the writer has committed or failed"));
    file->out.channel.timeout_ms = file->usual.timeout_ms;
    meter_start(&file->meter, METER_OPTIONS(file->usual));
    return CSPARSE_OK;
}

static csparse_status check_between_entries(csparse_writer *w)
{
    TRY(check_open(w));
    if (w->growing)
        return in_file(w, fail(CSPARSE_BAD_ARGUMENT,
                               "the matrix that was begun still lacks %" PRId64 " rows or columns",
                               blocks_lines_left(w->growing)));
    return CSPARSE_OK;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(a, b);
}

static csparse_entry_kind kind_of(const csparse_write_options *options, bool dense)
{
    const csparse_entry_kind sparse =
        options->values_only ? CSPARSE_ENTRY_VALUES : CSPARSE_ENTRY_MATRIX;
    return dense ? CSPARSE_ENTRY_DENSE : sparse;
}

static csparse_status start_entry(csparse_write_options *out, csparse_writer *w, bool dense,
                                  const csparse_write_options *given)
{
    TRY(check_between_entries(w));
    TRY(resolve(out, given));
    if (out->timeout_ms)
        w->out.channel.timeout_ms = out->timeout_ms;
    out->codec_version = min_i64(out->codec_version, w->usual.codec_version);
    meter_override(&w->meter, METER_OPTIONS(*out));
    choose_compression(out, &w->out);
    if (!is_named(out->name) && w->has_kind[kind_of(out, dense)])
        return in_file(w, fail(CSPARSE_BAD_ARGUMENT,
                               "a second %s needs a name, or no call could load it",
                               entry_kind_name(kind_of(out, dense))));
    if (is_named(out->name) && tfind(out->name, &w->names, compare_names))
        return in_file(w, fail(CSPARSE_BAD_ARGUMENT, "an entry is named \"%s\" already",
                               printable(out->name, strlen(out->name)).text));
    return CSPARSE_OK;
}

static csparse_status take_name(csparse_writer *w, const csparse_write_options *options, bool dense)
{
    const char *name = options->name;
    w->has_kind[kind_of(options, dense)] = true;
    if (!is_named(name))
        return CSPARSE_OK;
    char *copy = strdup(name);
    if (copy && tsearch(copy, &w->names, compare_names))
        return CSPARSE_OK;
    free(copy);
    return after_writing(w, fail(CSPARSE_OUT_OF_MEMORY, "cannot allocate a name"));
}

csparse_status csparse_writer_add(csparse_writer *file, const csparse_matrix *matrix,
                                  const csparse_write_options *options)
{
    csparse_write_options resolved;
    csparse_info info;
    TRY(start_entry(&resolved, file, false, options));
    TRY(matrix_describe(&info, matrix));
    TRY(in_file(file, writer_check_room(&file->records, matrix_entry_records(&info, &resolved))));
    TRY(place_await(matrix->place, &resolved.stream));
    TRY(take_name(file, &resolved, false));
    return after_entry(file, write_matrix_entry(&file->records, matrix, &resolved));
}

csparse_status csparse_writer_add_dense(csparse_writer *file, csparse_dense dense,
                                        const csparse_write_options *options)
{
    csparse_write_options resolved;
    TRY(start_entry(&resolved, file, true, options));
    TRY(dense_check_form(dense, "dense"));
    TRY(dense_check_data(dense, "dense", NULL));
    TRY(in_file(file, writer_check_room(&file->records, dense_entry_records(dense))));
    TRY(place_await(dense.place, &resolved.stream));
    TRY(take_name(file, &resolved, true));
    return after_entry(file, write_dense_entry(&file->records, dense, &resolved));
}

static csparse_status stop_growing(csparse_writer *w, csparse_status status)
{
    blocks_free(w->growing);
    w->growing = NULL;
    return after_writing(w, status);
}

static csparse_status end_if_whole(csparse_writer *w)
{
    return blocks_lines_left(w->growing) > 0 ? CSPARSE_OK : stop_growing(w, blocks_end(w->growing));
}

csparse_status csparse_writer_begin(csparse_writer *file, const csparse_info *info,
                                    const csparse_write_options *options)
{
    csparse_write_options resolved;
    TRY(start_entry(&resolved, file, false, options));
    REQUIRE(info);
    if (resolved.values_only)
        return fail(CSPARSE_BAD_ARGUMENT, "values alone cannot be written in blocks");
    if (file->out.kind != SINK_FILE)
        return in_file(file,
                       fail(CSPARSE_UNSUPPORTED, "a matrix in blocks needs the path of a file"));
    TRY(blocks_begin(&file->growing, &file->records, info, &resolved));
    TRY(take_name(file, &resolved, false));
    return end_if_whole(file);
}

csparse_status csparse_writer_append(csparse_writer *file, const csparse_matrix *block,
                                     void *stream)
{
    TRY(check_open(file));
    REQUIRE(block);
    if (!file->growing) {
        /* A split into blocks may well end in empty ones. */
        if (matrix_lines(block) == 0)
            return CSPARSE_OK;
        return in_file(file, fail(CSPARSE_BAD_ARGUMENT, "no matrix is waiting for blocks"));
    }
    TRY(in_file(file, blocks_check(file->growing, block, stream)));
    const csparse_status room = blocks_check_room(file->growing, block);
    if (room != CSPARSE_OK) { /* the matrix can never be ended, but the other entries can be kept */
        TRY(stop_growing(file, blocks_drop(file->growing)));
        return in_file(file, room);
    }
    TRY(after_writing(file, blocks_append(file->growing, block, stream)));
    return end_if_whole(file);
}

csparse_status csparse_writer_commit(csparse_writer *file)
{
    TRY(check_between_entries(file));
    return in_file(file, finish(file, CSPARSE_OK));
}

void csparse_writer_destroy(csparse_writer *file)
{
    if (!file)
        return;
    if (!file->closed)
        (void)finish(file, CSPARSE_IO_ERROR);
    blocks_free(file->growing);
    tdestroy(file->names, free);
    free(file);
}

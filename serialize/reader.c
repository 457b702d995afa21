/* The public reader: a cursor that lasts from call to call, and from message to message. */
#include <csparse/reader.h>

#include "serialize/load.h"
#include "src/base/arithmetic.h"
#include "src/base/cpu.h"
#include "src/base/sized.h"

#include <csparse/entries.h>

struct csparse_reader {
    cursor at;
    int64_t max_bytes; /* as it was given, since its default depends on the place */
    csparse_entry entry;
    bool has_entry;
    bool end_reported;   /* so the next step starts another message */
    csparse_status lost; /* the failure since which the place in the input is not known */

    /* The present call. */
    csparse_read_options options;
    int64_t start; /* the source's position before it */

    char path[];
};

static csparse_status check_no_choice(const csparse_read_options *options)
{
    if (is_named(options->name) || options->position)
        return fail(CSPARSE_BAD_ARGUMENT, "a reader takes no name or position as an option; use "
                                          "csparse_reader_find or csparse_reader_seek");
    return CSPARSE_OK;
}

static bool differs(int64_t given, int64_t first)
{
    return given && given != first;
}

static csparse_status take_options(csparse_reader *r, const csparse_read_options *given)
{
    cursor *c = &r->at;
    csparse_read_options *own = &r->options;
    TRY(read_options_resolve(own, given));
    TRY(check_no_choice(own));
    const csparse_read_options *first = &c->options;
    if ((own->format && own->format != first->format && own->format != c->file.format) ||
        differs(own->petsc_scalar, first->petsc_scalar) ||
        differs(own->input_base, first->input_base) ||
        differs(own->input_layout, first->input_layout) ||
        differs(own->input_rows, first->input_rows) || differs(own->input_cols, first->input_cols))
        return fail(CSPARSE_BAD_ARGUMENT, "format, petsc_scalar and the options that start with "
                                          "input_ are set when the reader is opened");
    own->format = c->options.format;
    own->petsc_scalar = c->options.petsc_scalar;
    own->input_base = c->options.input_base;
    own->input_layout = c->options.input_layout;
    own->input_rows = c->options.input_rows;
    own->input_cols = c->options.input_cols;
    if (r->max_bytes)
        own->max_bytes = min_i64(r->max_bytes, own->max_bytes);
    if (own->timeout_ms)
        c->in.channel.timeout_ms = own->timeout_ms;
    limits_lower(&c->in.limits, own);
    meter_override(&c->meter, METER_OPTIONS(*own));
    return CSPARSE_OK;
}

/* Starts a call, which `leave` ends whatever this returns. */
static csparse_status enter(csparse_reader *r, const csparse_read_options *given)
{
    cursor *c = &r->at;
    c->outer_threads = cpu_exchange_threads(0);
    c->has_read = false;
    c->in.unkept_bytes = 0;
    c->in.limits = limits_of(&c->options, !source_is_seekable(&c->in));
    c->in.channel.timeout_ms = c->options.timeout_ms;
    meter_start(&c->meter, METER_OPTIONS(c->options));
    r->start = c->in.position;
    r->options = c->options;
    if (given)
        TRY(take_options(r, given));
    cpu_exchange_threads(r->options.threads);
    if (r->lost && !source_is_seekable(&c->in))
        return fail(r->lost, "an earlier call failed, and left the stream out of step");
    return source_is_in_place(&c->in) ? source_update_size(&c->in) : CSPARSE_OK;
}

static csparse_status leave(csparse_reader *r, csparse_status status)
{
    const cursor *c = &r->at;
    if (status != CSPARSE_OK && !source_is_seekable(&c->in) && c->in.position != r->start &&
        !c->has_read)
        r->lost = status;
    cpu_exchange_threads(c->outer_threads);
    return at_endpoint(&c->from, status);
}

static csparse_status read_directory(cursor *c)
{
    TRY(walker_begin(&c->walk));
    TRY(directory_read(&c->directory, &c->walk));
    return CHECK_LIMIT("its entries are", c->directory.entries, &c->in.limits, max_entries);
}

static csparse_status open_reader(csparse_reader *r, csparse_endpoint from,
                                  const csparse_read_options *given)
{
    cursor *c = &r->at;
    TRY(cursor_open_lasting(c, from, given));
    TRY(check_no_choice(&c->options));
    TRY(copy_sized(&r->options, sizeof r->options, given, "CSPARSE_READ_OPTIONS_INIT"));
    r->max_bytes = r->options.max_bytes;
    return cursor_can_jump(c) && !c->in.continues ? read_directory(c) : CSPARSE_OK;
}

csparse_status csparse_reader_open(csparse_reader **out, csparse_endpoint from,
                                   const csparse_read_options *options)
{
    REQUIRE(out);
    *out = NULL;
    const size_t path_bytes = from.path ? strlen(from.path) + 1 : 0;
    csparse_reader *r = memory_zeroed(1, sizeof *r + path_bytes);
    if (!r)
        return CSPARSE_OUT_OF_MEMORY;
    if (from.path)
        from.path = memcpy(r->path, from.path, path_bytes);
    csparse_status status = open_reader(r, from, options);
    if (status != CSPARSE_OK) {
        status = cursor_close(&r->at, status);
        free(r);
        return status;
    }
    *out = r;
    return leave(r, CSPARSE_OK);
}

csparse_format csparse_reader_format(const csparse_reader *reader)
{
    if (!reader)
        return CSPARSE_FORMAT_AUTO;
    return cursor_is_csp(&reader->at) ? CSPARSE_FORMAT_CSP : reader->at.file.format;
}

void csparse_reader_destroy(csparse_reader *reader)
{
    if (!reader)
        return;
    reader->at.outer_threads = cpu_exchange_threads(0);
    (void)cursor_close(&reader->at, CSPARSE_OK);
    free(reader);
}

/* ---- Moving. ---- */

/* Starts a call that moves, and the next message if that is due. */
static csparse_status enter_moving(csparse_reader *r)
{
    cursor *c = &r->at;
    TRY(enter(r, NULL));
    const bool is_unread =
        source_is_in_place(&c->in) && c->walk.stage == WALK_AT_MAGIC && !c->directory.position;
    if (!(r->end_reported || is_unread) || !c->in.continues || walker_has_commits(&c->walk))
        return CSPARSE_OK;
    TRY(source_begin_message(&c->in));
    walker_rewind(&c->walk);
    directory_free(&c->directory);
    r->start = 0;
    r->end_reported = false;
    return CSPARSE_OK;
}

/* Ends a move that had this status, and found an entry or the end of the message. */
static csparse_status arrive(csparse_reader *r, csparse_status status, bool found)
{
    const cursor *c = &r->at;
    if (status == CSPARSE_END_OF_STREAM)
        r->end_reported = true;
    if (status != CSPARSE_OK && c->in.position == r->start && !source_is_seekable(&c->in))
        return status;
    r->lost = status == CSPARSE_END_OF_STREAM ? CSPARSE_OK : status;
    r->has_entry = status == CSPARSE_OK && found;
    if (r->has_entry) {
        r->entry = cursor_entry(c);
        r->end_reported = false;
    }
    return status;
}

static csparse_status next(csparse_reader *r)
{
    cursor *c = &r->at;
    TRY(enter_moving(r));
    if (r->lost)
        return fail(r->lost,
                    "an earlier move failed, so there is no next entry; find, seek or list");
    if (r->end_reported)
        return fail(CSPARSE_END_OF_STREAM, "its one message has ended");
    bool found = false;
    const csparse_status status = cursor_next(c, &found);
    TRY(arrive(r, status, found));
    if (!found && c->in.continues)
        TRY(source_end_message(&c->in));
    r->end_reported = !found;
    return CSPARSE_OK;
}

static csparse_status find_in_file(bool *found, cursor *c, const char *name)
{
    c->walk.entries = 0;
    TRY(directory_index(&c->directory, &c->walk));
    TRY(directory_find(found, &c->directory, &c->walk, name));
    if (!*found)
        directory_visit_end(&c->directory, &c->walk);
    return CSPARSE_OK;
}

static csparse_status find_by_stepping(bool *found, cursor *c, const char *name)
{
    do
        TRY(cursor_next(c, found));
    while (*found && strcmp(name, cursor_entry(c).name) != 0);
    c->has_read = !*found; /* so the stream is in step */
    return CSPARSE_OK;
}

static csparse_status find_item(bool *found, cursor *c, const char *name)
{
    TRY(cursor_list_items(c));
    const int64_t number = catalog_find(&c->file, name);
    c->item = catalog_count(&c->file);
    *found = number >= 0;
    return *found ? cursor_visit_item(c, number) : CSPARSE_OK;
}

static csparse_status find(csparse_reader *r, const char *name)
{
    TRY(enter_moving(r));
    if (cursor_can_jump(&r->at)) /* which does not move the reader if it fails */
        TRY(read_directory(&r->at));
    bool found = false;
    csparse_status status;
    if (cursor_is_csp(&r->at))
        status = (cursor_can_jump(&r->at) ? find_in_file : find_by_stepping)(&found, &r->at, name);
    else
        status = find_item(&found, &r->at, name);
    TRY(arrive(r, status, found));
    r->end_reported = false;
    return found ? CSPARSE_OK
                 : fail(CSPARSE_NOT_FOUND, "no entry is named \"%s\"",
                        printable(name, strlen(name)).text);
}

static csparse_status enter_seeking(csparse_reader *r)
{
    cursor *c = &r->at;
    TRY(enter(r, NULL));
    if (!source_is_seekable(&c->in))
        return fail(CSPARSE_UNSUPPORTED, "a stream cannot seek, unless it has been listed");
    return cursor_is_csp(c) ? read_directory(c) : cursor_list_items(c);
}

static csparse_status go_to(csparse_reader *r, uint64_t position)
{
    cursor *c = &r->at;
    c->walk.entries = 0;
    return arrive(r, directory_visit(&c->directory, &c->walk, position), true);
}

static csparse_status seek(csparse_reader *r, int64_t position)
{
    cursor *c = &r->at;
    const directory_row *row = NULL;
    TRY(enter_seeking(r));
    if (cursor_is_csp(c))
        TRY(directory_head_at(&row, &c->directory, &c->walk, (uint64_t)position));
    else if (cursor_item_at(c, position) >= 0)
        return arrive(r, position ? cursor_visit_item(c, position - 1) : cursor_visit_main(c),
                      true);
    if (!row)
        return fail(CSPARSE_NOT_FOUND, "no entry is at position %" PRId64, position);
    return go_to(r, (uint64_t)position);
}

static csparse_status seek_last(csparse_reader *r)
{
    cursor *c = &r->at;
    const directory *d = &c->directory;
    TRY(enter_seeking(r));
    if (cursor_is_csp(c) && d->entries == 0)
        return fail(CSPARSE_NOT_FOUND, "it holds no entries");
    if (cursor_is_csp(c))
        return go_to(r, directory_entry(d, d->entries - 1));
    int64_t last = catalog_count(&c->file) - 1;
    while (catalog_at(&c->file, last)->refusal)
        last--;
    return arrive(r, cursor_visit_item(c, last), true);
}

static csparse_status show(const csparse_entry **out, csparse_reader *r, csparse_status status)
{
    *out = status == CSPARSE_OK && r->has_entry ? &r->entry : NULL;
    return leave(r, status);
}

csparse_status csparse_reader_next(const csparse_entry **out, csparse_reader *reader)
{
    REQUIRE(out);
    *out = NULL;
    REQUIRE(reader);
    return show(out, reader, next(reader));
}

csparse_status csparse_reader_find(const csparse_entry **out, csparse_reader *reader,
                                   const char *name)
{
    REQUIRE(out);
    *out = NULL;
    REQUIRE(reader);
    if (!is_named(name))
        return fail(CSPARSE_BAD_ARGUMENT, "name is NULL or empty");
    return show(out, reader, find(reader, name));
}

csparse_status csparse_reader_seek(const csparse_entry **out, csparse_reader *reader,
                                   int64_t position)
{
    REQUIRE(out);
    *out = NULL;
    REQUIRE(reader);
    return show(out, reader, seek(reader, position));
}

csparse_status csparse_reader_last(const csparse_entry **out, csparse_reader *reader)
{
    REQUIRE(out);
    *out = NULL;
    REQUIRE(reader);
    return show(out, reader, seek_last(reader));
}

/* What is no matrix at all is refused before it fills the memory. */
static csparse_status list_and_keep(csparse_contents **out, cursor *c)
{
    cursor_rewind(c);
    if (cursor_is_csp(c))
        source_keep(&c->in, c->options.max_bytes);
    const csparse_status status = list_entries(out, c);
    c->in.keep_limit = 0;
    TRY(status);
    if (!cursor_is_csp(c)) {
        TRY(source_hold(&c->in, c->options.max_bytes));
        (*out)->bytes = c->in.size;
    } else if (c->from.path) {
        TRY(cursor_check_end(c));
    }
    source_replay(&c->in);
    cursor_rewind(c);
    return CSPARSE_OK;
}

static csparse_status list(csparse_contents **out, csparse_reader *r)
{
    cursor *c = &r->at;
    TRY(enter_moving(r));
    if (!source_is_seekable(&c->in) && c->in.position > 0)
        return fail(CSPARSE_BAD_ARGUMENT,
                    "a stream can be listed only from the start of a message");
    TRY(arrive(r, list_and_keep(out, c), false));
    r->end_reported = false;
    return CSPARSE_OK;
}

csparse_status csparse_reader_list(csparse_contents **out, csparse_reader *reader)
{
    REQUIRE(out);
    *out = NULL;
    REQUIRE(reader);
    const csparse_status status = leave(reader, list(out, reader));
    if (status != CSPARSE_OK) {
        free(*out);
        *out = NULL;
    }
    return status;
}

/* ---- Loading. ---- */

static csparse_status enter_loading(csparse_reader *r, csparse_entry_kind kind,
                                    const csparse_read_options *given)
{
    const cursor *c = &r->at;
    TRY(enter(r, given));
    if (!r->has_entry)
        return fail(CSPARSE_BAD_ARGUMENT, "the reader is at no entry");
    if (!source_is_seekable(&c->in) && c->in.position != c->walk.body)
        return fail(CSPARSE_BAD_ARGUMENT, "an entry of a stream can be loaded only once");
    TRY(check_dimensions(r->entry.info.rows, r->entry.info.cols, &c->in.limits));
    if (r->entry.kind != kind && (cursor_is_csp(c) || kind == CSPARSE_ENTRY_VALUES))
        return fail(CSPARSE_NOT_FOUND, "the entry \"%s\" is no %s: its kind is %s",
                    printable(r->entry.name, strlen(r->entry.name)).text, entry_kind_name(kind),
                    entry_kind_name(r->entry.kind));
    return CSPARSE_OK;
}

/* All of the matrix if `along` is CSPARSE_SAME_LAYOUT. */
static csparse_status load(csparse_matrix **out, csparse_reader *reader, csparse_layout along,
                           element_range range, const csparse_read_options *given)
{
    REQUIRE(out);
    *out = NULL;
    REQUIRE(reader);
    csparse_matrix *made = NULL;
    csparse_status status = enter_loading(reader, CSPARSE_ENTRY_MATRIX, given);
    if (status == CSPARSE_OK)
        status = along ? load_range(&made, &reader->at, along, range, &reader->options)
                       : load_matrix(&made, &reader->at, &reader->options);
    return matrix_publish(out, made, leave(reader, status));
}

csparse_status csparse_reader_load(csparse_matrix **out, csparse_reader *reader,
                                   const csparse_read_options *options)
{
    return load(out, reader, CSPARSE_SAME_LAYOUT, (element_range){0}, options);
}

csparse_status csparse_reader_load_rows(csparse_matrix **out, csparse_reader *reader, int64_t first,
                                        int64_t end, const csparse_read_options *options)
{
    return load(out, reader, CSPARSE_CSR, (element_range){first, end}, options);
}

csparse_status csparse_reader_load_cols(csparse_matrix **out, csparse_reader *reader, int64_t first,
                                        int64_t end, const csparse_read_options *options)
{
    return load(out, reader, CSPARSE_CSC, (element_range){first, end}, options);
}

csparse_status csparse_reader_load_values(csparse_matrix *matrix, csparse_reader *reader,
                                          const csparse_read_options *options)
{
    REQUIRE(reader);
    csparse_status status = enter_loading(reader, CSPARSE_ENTRY_VALUES, options);
    if (status == CSPARSE_OK)
        status = load_update(matrix, &reader->at, &reader->options);
    return leave(reader, status);
}

csparse_status csparse_reader_load_dense(csparse_dense *out, csparse_reader *reader,
                                         const csparse_read_options *options)
{
    REQUIRE(out);
    csparse_dense made = *out = (csparse_dense){0};
    REQUIRE(reader);
    csparse_status status = enter_loading(reader, CSPARSE_ENTRY_DENSE, options);
    if (status == CSPARSE_OK)
        status = load_dense_entry(&made, &reader->at, &reader->options);
    if (status == CSPARSE_OK)
        *out = made;
    else
        csparse_dense_free(made);
    return leave(reader, status);
}

csparse_status csparse_reader_load_dense_into(csparse_dense view, csparse_reader *reader,
                                              const int64_t *corner,
                                              const csparse_read_options *options)
{
    REQUIRE(reader);
    csparse_status status = enter_loading(reader, CSPARSE_ENTRY_DENSE, options);
    if (status == CSPARSE_OK)
        status = load_block(view, &reader->at, corner, &reader->options);
    return leave(reader, status);
}

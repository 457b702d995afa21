/* The public call that tells whether a message has arrived whole. It follows the lengths in the
 * records, all of which a checksum covers, so damage never makes a caller wait for more. */
#include "serialize/csp/read/read_preamble.h"
#include "serialize/options.h"
#include "src/base/arithmetic.h"
#include "src/base/hash.h"

#include <csparse/reader.h>

typedef struct measured {
    int64_t position;  /* of the next record; negative once the length is known */
    int64_t committed; /* the length of an appendable file; else 0 */
    int64_t entries;
    int64_t kind;
    csparse_info info; /* of the latest head */
    uint64_t check;    /* of the fields above */
} measured;

_Static_assert(sizeof(measured) <= sizeof(((csparse_extent *)0)->state), "the state must fit");

static uint64_t check_of(const measured *state)
{
    return state->position ? hash_bytes(state, offsetof(measured, check)) : 0;
}

static csparse_status take_head(measured *state, const record_reader *r, const source *in,
                                const csparse_read_options *options)
{
    head entry;
    byte_list unused = {0};
    const csparse_status status = record_parse_head(&entry, &unused, r, &in->limits);
    free(unused.data);
    TRY(status);
    state->kind = entry.kind;
    state->info = entry.info;
    TRY(in_record(r, CHECK_LIMIT("it starts entry", ++state->entries, &in->limits, max_entries)));
    return in_record(r, check_max_bytes(entry.kind == CSPARSE_ENTRY_MATRIX
                                            ? info_bytes(&entry.info)
                                            : array_bytes(&entry.info, ARRAY_VALUES),
                                        options));
}

/* The commit pointers tell where the commits start, once they are there themselves. */
static csparse_status pass_preamble(int64_t *length, measured *state, const record_reader *r,
                                    source *in)
{
    preamble found;
    const csparse_status status = read_preamble(&found, r, in);
    *length = max_i64(PREAMBLE_BYTES, in->size + 1);
    TRY(status);
    *length = in->position;
    state->committed = (int64_t)found.pointer.length;
    return CSPARSE_OK;
}

/* Passes one record and its payload, and raises *length to what is then known. Gives
 * CSPARSE_TRUNCATED if the record is not all there. */
static csparse_status pass_record(int64_t *length, measured *state, record_reader *r, source *in,
                                  const csparse_read_options *options)
{
    *length = state->position + PREFIX_BYTES;
    if (*length > in->size)
        return CSPARSE_TRUNCATED;
    in->position = state->position;
    const csparse_status status = record_read(r, in);
    *length += (int64_t)big_endian_at(in->bytes + state->position + 2, 4);
    TRY(status);
    if (r->kind <= RECORD_VALUES)
        TRY(take_head(state, r, in, options));
    if (r->kind == RECORD_SEGMENT) {
        const head entry = {(csparse_entry_kind)state->kind, .info = state->info};
        segment s;
        TRY(in_record(r, parse_segment(&s, &r->chunks, &r->map, &entry)));
        *length += (int64_t)(BIN_HEADER_BYTES + framing_padding(*length, s.align) +
                             BIN_HEADER_BYTES + s.bytes);
    }
    if (r->kind == RECORD_PREAMBLE)
        TRY(pass_preamble(length, state, r, in));
    if (state->committed && *length > state->committed)
        return in_record(r, fail(CSPARSE_CORRUPT, "it passes the end of the last commit"));
    const bool ends = state->committed ? *length == state->committed : r->kind == RECORD_DIRECTORY;
    state->position = ends ? -1 : *length;
    *length += ends && !state->committed ? TRAILER_BYTES : 0;
    return CSPARSE_OK;
}

static csparse_status pass_records(int64_t *length, measured *state, source *in,
                                   const csparse_read_options *options)
{
    if (state->position == 0) {
        *length = MAGIC_BYTES;
        TRY(in->size ? read_magic(in) : CSPARSE_TRUNCATED);
        state->position = MAGIC_BYTES;
    }
    record_reader r = {0};
    csparse_status status = CSPARSE_OK;
    while (status == CSPARSE_OK && state->position > 0 && *length <= options->max_bytes)
        status = pass_record(length, state, &r, in, options);
    record_reader_free(&r);
    return status;
}

csparse_status csparse_measure_message(csparse_extent *extent, const void *bytes, size_t size,
                                       const csparse_read_options *options)
{
    csparse_read_options resolved;
    measured state;
    source in;
    REQUIRE(extent);
    if (size > 0)
        REQUIRE(bytes);
    TRY(read_options_resolve(&resolved, options));
    memcpy(&state, extent->state, sizeof state);
    if (state.check != check_of(&state))
        return fail(CSPARSE_BAD_ARGUMENT, "the extent must start as all zero");
    if (extent->complete)
        state = (measured){0};
    source_from_memory(&in, bytes, size);
    in.limits = limits_of(&resolved, true);
    int64_t length = extent->length;
    if (state.position == 0 || length <= in.size) {
        const csparse_status status = pass_records(&length, &state, &in, &resolved);
        TRY(status == CSPARSE_TRUNCATED ? CSPARSE_OK : status);
    }
    TRY(check_limit("the message's bytes are at least", length, resolved.max_bytes, "max_bytes"));
    state.check = check_of(&state);
    *extent = (csparse_extent){length, .complete = state.position < 0 && length <= in.size};
    memcpy(extent->state, &state, sizeof state);
    return CSPARSE_OK;
}

#include "serialize/csp/read/read_preamble.h"

#include "src/base/arithmetic.h"

enum {
    MOST_TRIES = 4 /* a slow read of a file that is being appended to may find both copies torn */
};

csparse_status has_preamble(bool *out, const source *in)
{
    uint8_t prefix[PREFIX_BYTES];
    size_t got;
    TRY(source_read_at(in, prefix, sizeof prefix, MAGIC_BYTES, &got));
    *out = got == sizeof prefix && preamble_recognizes(prefix);
    return CSPARSE_OK;
}

static csparse_status fail_damaged(void)
{
    return fail(CSPARSE_CORRUPT, "the preamble of the appendable file is damaged");
}

static csparse_status read_pointers(preamble *out, source *in)
{
    uint8_t blocks[POINTER_COPIES][POINTER_BLOCK_BYTES];
    commit_pointer copies[POINTER_COPIES];
    for (int tries = source_is_seekable(in) ? MOST_TRIES : 1; tries > 0; tries--) {
        in->position = pointer_position(0);
        TRY(read_exactly(in, blocks, sizeof blocks, "the commit pointers"));
        const bool first = pointer_parse(&copies[0], blocks[0]);
        const bool second = pointer_parse(&copies[1], blocks[1]);
        const int later = !first || (second && copies[1].length > copies[0].length);
        *out = (preamble){copies[later],
                          memcmp(blocks[0], blocks[1], sizeof *blocks) == 0 ? -1 : 1 - later};
        if (first || second)
            return CSPARSE_OK;
    }
    return fail(CSPARSE_CORRUPT, "both commit pointers, at bytes %d and %d, are damaged",
                POINTER_BLOCK_BYTES, 2 * POINTER_BLOCK_BYTES);
}

static csparse_status read_zeros_until(source *in, int64_t end)
{
    static const uint8_t zeros[POINTER_BLOCK_BYTES];
    uint8_t found[sizeof zeros];
    while (in->position < end) {
        const size_t size = min_size(sizeof found, (size_t)(end - in->position));
        TRY(read_exactly(in, found, size, "the preamble"));
        if (memcmp(found, zeros, size) != 0)
            return fail_damaged();
    }
    return CSPARSE_OK;
}

csparse_status read_preamble(preamble *out, const record_reader *r, source *in)
{
    uint8_t found[POINTER_BLOCK_BYTES], expected[POINTER_BLOCK_BYTES];
    framing_prefix(found, (uint32_t)(in->position - r->position - PREFIX_BYTES), r->hash);
    if (r->position != MAGIC_BYTES || !preamble_recognizes(found))
        return in_record(r, fail_damaged());
    const size_t done = (size_t)in->position;
    preamble read;
    TRY(read_exactly(in, found + done, sizeof found - done, "the preamble"));
    TRY(read_pointers(&read, in));
    preamble_first_block(expected, read.pointer.start);
    if (memcmp(found + done, expected + done, sizeof found - done) != 0)
        return fail_damaged();
    TRY(read_zeros_until(in, (int64_t)read.pointer.start));
    *out = read;
    return CSPARSE_OK;
}

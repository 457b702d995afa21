#include "serialize/formats/common/text.h"

#include "src/base/arithmetic.h"

#include <stdio.h>
#include <string.h>

csparse_status text_open(text_reader *reader, source *in)
{
    const size_t bytes = max_size(TEXT_BLOCK_BYTES, (size_t)in->limits.max_line_bytes);
    *reader = (text_reader){.in = in, .block_bytes = bytes, .held = memory_new(bytes, 1)};
    if (!reader->held)
        return CSPARSE_OUT_OF_MEMORY;
    TRY(source_read(in, reader->held, GZIP_MAGIC_BYTES, &reader->held_size));
    reader->ended = reader->held_size < GZIP_MAGIC_BYTES;
    if (!gzip_is_magic(reader->held, reader->held_size))
        return CSPARSE_OK;
    reader->held_size = 0;
    return gzip_open(&reader->gzip, in);
}

void text_close(text_reader *reader)
{
    gzip_close(reader->gzip);
    free(reader->held);
}

/* The length of the whole lines among `size` bytes. */
static size_t whole_lines(const char *text, size_t size)
{
    while (size > 0 && !is_line_end(text[size - 1]))
        size--;
    return size;
}

/* The length of the text ahead of the first line that does not end within `limit` bytes. */
static size_t short_lines(const char *text, size_t size, size_t limit)
{
    for (size_t at = 0, step; size - at >= limit; at += step)
        if ((step = whole_lines(text + at, limit)) == 0)
            return at;
    return size;
}

csparse_status text_next(text_reader *reader, text_block *block)
{
    char *text = block->start ? block->start : memory_new(reader->block_bytes + 1 + TEXT_SLACK, 1);
    if (!text)
        return CSPARSE_OUT_OF_MEMORY;
    *block = (text_block){.start = text, .end = text};
    size_t size = reader->held_size;
    memcpy(text, reader->held, size);
    reader->held_size = 0;
    if (!reader->ended) {
        const size_t room = reader->block_bytes - size;
        size_t got = 0;
        TRY(reader->gzip ? gzip_read(reader->gzip, text + size, room, &got)
                         : source_read(reader->in, text + size, room, &got));
        size += got;
        reader->ended = got < room;
    }
    const size_t limit = (size_t)reader->in->limits.max_line_bytes;
    size_t whole = short_lines(text, size, limit);
    if (whole < size) {
        reader->ended = true;
        size = whole + limit;
    } else if (!reader->ended) { /* a CR at the very end may be half of a CRLF */
        whole = whole_lines(text, size - (text[size - 1] == '\r'));
    }
    if (whole == 0 && size > 0) {
        block->overlong = limit;
        reader->ended = true;
    } else {
        reader->held_size = size - whole;
        memcpy(reader->held, text + whole, reader->held_size);
        size = whole;
    }
    block->unfinished = size > 0 && !is_line_end(text[size - 1]);
    if (block->unfinished)
        text[size++] = '\n';
    block->end = text + size;
    memset(block->end, 0, TEXT_SLACK);
    return CSPARSE_OK;
}

void text_unread(text_reader *reader, const text_block *block, const char *from)
{
    if (from == block->end)
        return;
    const size_t size = (size_t)(block->end - from) - block->unfinished;
    memmove(reader->held + size, reader->held, reader->held_size);
    memcpy(reader->held, from, size);
    reader->held_size += size;
}

csparse_status text_refuse_overlong(const text_block *block, int64_t line)
{
    return fail(CSPARSE_OVER_LIMIT,
                "line %" PRId64 ": the line is longer than the limit of %zu bytes (max_line_bytes)",
                line, block->overlong);
}

static bool starts_with(const char *bytes, size_t size, const char *prefix)
{
    return size >= strlen(prefix) && memcmp(bytes, prefix, strlen(prefix)) == 0;
}

static const char *remark_on(const char *bytes, size_t size)
{
    for (; size > 0; bytes++, size--) {
        const unsigned char byte = (unsigned char)*bytes;
        if (starts_with(bytes, size, "\xc2\xa0"))
            return " (with a no-break space)";
        if (starts_with(bytes, size, "\xe2\x88\x92"))
            return " (with a Unicode minus sign)";
        if (byte > 0x7f)
            return " (with a character outside ASCII)";
        if (byte == 0)
            return " (with a zero byte)";
        if ((byte < ' ' && byte != '\t') || byte == 0x7f)
            return " (with a control character)";
    }
    return "";
}

quoted_text text_quote(const char *bytes, size_t size)
{
    quoted_text out;
    (void)snprintf(out.text, sizeof out.text, "\"%s\"%s", printable(bytes, size).text,
                   remark_on(bytes, size));
    return out;
}

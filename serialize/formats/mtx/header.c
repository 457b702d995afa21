#include "serialize/formats/mtx/header.h"

#include "serialize/formats/common/number.h"
#include "serialize/formats/common/signatures.h"
#include "src/base/arithmetic.h"

#include <stdio.h>
#include <string.h>

/* The words that may stand at one place in the banner. */
typedef struct vocabulary {
    const char *role, *choices;
    const char *words[7]; /* ends with NULL */
} vocabulary;

static const vocabulary objects = {"object", "matrix or vector", {"matrix", "vector"}};
static const vocabulary formats = {"format", "coordinate or array", {"coordinate", "array"}};
static const vocabulary fields = {
    "field",
    "real, complex, integer, unsigned-integer or pattern",
    {"real", "complex", "integer", "unsigned-integer", "pattern", "double"}};
static const vocabulary symmetries = {"symmetry",
                                      "general, symmetric, skew-symmetric or hermitian",
                                      {"general", "symmetric", "skew-symmetric", "hermitian"}};

typedef struct scanner {
    text_reader *text;
    text_block block;
    char *line;     /* NULL at the end of the input */
    char *cursor;   /* within the line, never at a blank */
    int64_t number; /* of the line */
} scanner;

static csparse_status advance(scanner *s)
{
    s->line = s->line ? next_line(s->line) : s->block.end;
    s->number++;
    if (s->line == s->block.end) {
        TRY(text_next(s->text, &s->block));
        s->line = s->block.start == s->block.end ? NULL : s->block.start;
    }
    s->cursor = s->line ? skip_blanks(s->line) : NULL;
    return CSPARSE_OK;
}

static bool at_filler(const scanner *s)
{
    return s->cursor && (*s->cursor == '%' || is_line_end(*s->cursor));
}

static csparse_status advance_to_data(scanner *s)
{
    do {
        TRY(advance(s));
        if (s->block.overlong)
            return text_refuse_overlong(&s->block, s->number);
    } while (at_filler(s));
    return CSPARSE_OK;
}

static void skip_field(scanner *s)
{
    s->cursor = skip_blanks(s->cursor + field_length(s->cursor));
}

/* strcasecmp would follow the locale, in which I need not be the capital of i. */
static bool field_is(const char *field, const char *word)
{
    for (; *word; field++, word++)
        if ((*field >= 'A' && *field <= 'Z' ? *field - 'A' + 'a' : *field) != *word)
            return false;
    return ends_field(*field);
}

/* A line that lacks a field is cut off if the input ends with it. */
static csparse_status blame_missing(const scanner *s)
{
    return s->block.unfinished && next_line(s->cursor) == s->block.end ? CSPARSE_TRUNCATED
                                                                       : CSPARSE_CORRUPT;
}

static csparse_status find_banner(scanner *s)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    TRY(advance(s));
    if (!s->line)
        return fail(CSPARSE_WRONG_FORMAT, "line 1: the file is empty");
    if (strncmp(s->line, byte_order_mark, strlen(byte_order_mark)) == 0)
        s->cursor = skip_blanks(s->line + strlen(byte_order_mark));
    const quoted_text first = text_quote(s->cursor, line_length(s->cursor));
    const char *kind = kind_of_file(s->block.start, (size_t)(s->block.end - s->block.start));
    while (at_filler(s)) {
        if (s->block.overlong)
            return text_refuse_overlong(&s->block, s->number);
        if (field_is(s->cursor, "%%matrixmarket") || field_is(s->cursor, "%matrixmarket")) {
            skip_field(s);
            return CSPARSE_OK;
        }
        TRY(advance(s));
    }
    if (kind)
        return fail(CSPARSE_WRONG_FORMAT, "%s %s",
                    s->text->gzip ? "under its gzip compression it is" : "it is", kind);
    return fail(CSPARSE_WRONG_FORMAT, "line 1: found %s, expected a %%%%MatrixMarket banner",
                first.text);
}

static csparse_status read_word(scanner *s, const vocabulary *known, int *out)
{
    if (is_line_end(*s->cursor))
        return fail_at_line(blame_missing(s), s->number, "the banner lacks its %s: %s", known->role,
                            known->choices);
    for (*out = 0; known->words[*out]; ++*out) {
        if (field_is(s->cursor, known->words[*out])) {
            skip_field(s);
            return CSPARSE_OK;
        }
    }
    return fail_at_line(blame_missing(s), s->number, "the banner's %s is %s, expected %s",
                        known->role, text_quote(s->cursor, field_length(s->cursor)).text,
                        known->choices);
}

static csparse_status expect_line_end(const scanner *s, const char *line_name)
{
    if (is_line_end(*s->cursor))
        return CSPARSE_OK;
    return fail_at_line(CSPARSE_CORRUPT, s->number, "extra field %s in the %s",
                        text_quote(s->cursor, field_length(s->cursor)).text, line_name);
}

static const char *contradiction(const mtx_header *header)
{
    if (header->is_vector && header->symmetry != MTX_GENERAL)
        return "a vector must be general";
    if (header->is_array && header->field == MTX_PATTERN)
        return "an array cannot be a pattern";
    if (header->symmetry == MTX_HERMITIAN && header->field != MTX_COMPLEX)
        return "a hermitian matrix must be complex";
    if (header->symmetry == MTX_SKEW &&
        (header->field == MTX_PATTERN || header->field == MTX_UNSIGNED))
        return "a skew-symmetric matrix must have signed values";
    return NULL;
}

static csparse_status read_banner(scanner *s, mtx_header *header)
{
    int object = 0, format = 0, field = 0, symmetry = 0;
    TRY(find_banner(s));
    TRY(read_word(s, &objects, &object));
    TRY(read_word(s, &formats, &format));
    TRY(read_word(s, &fields, &field));
    TRY(read_word(s, &symmetries, &symmetry));
    TRY(expect_line_end(s, "banner"));
    *header = (mtx_header){.is_vector = object,
                           .is_array = format,
                           .field = field > MTX_PATTERN ? MTX_REAL : (mtx_field)field,
                           .symmetry = (mtx_symmetry)symmetry,
                           .cols = 1};
    const char *reason = contradiction(header);
    return reason ? fail_at_line(CSPARSE_CORRUPT, s->number, "%s", reason) : CSPARSE_OK;
}

static csparse_status read_count(scanner *s, const char *name, int64_t *out)
{
    if (is_line_end(*s->cursor))
        return fail_at_line(blame_missing(s), s->number, "the size line lacks the number of %s",
                            name);
    const quoted_text field = text_quote(s->cursor, field_length(s->cursor));
    bool negative = false;
    uint64_t count = 0;
    const number_fault fault = number_read_whole(&s->cursor, s->block.end, &negative, &count);
    if ((fault && fault != NUMBER_TOO_LARGE) || negative || !ends_field(*s->cursor))
        return fail_at_line(CSPARSE_CORRUPT, s->number,
                            "the number of %s is %s, expected a whole number from 0 up", name,
                            field.text);
    if (fault || count >= INT64_MAX)
        return fail_at_line(CSPARSE_OVER_LIMIT, s->number,
                            "the number of %s is %s, which does not fit i64", name, field.text);
    *out = (int64_t)count;
    s->cursor = skip_blanks(s->cursor);
    return CSPARSE_OK;
}

static csparse_status read_sizes(scanner *s, mtx_header *header)
{
    TRY(advance_to_data(s));
    if (!s->line)
        return fail_at_line(CSPARSE_TRUNCATED, s->number, "%s",
                            "the file ends before the size line");
    TRY(read_count(s, "rows", &header->rows));
    if (!header->is_vector)
        TRY(read_count(s, "columns", &header->cols));
    if (!header->is_array)
        TRY(read_count(s, "entries", &header->entries));
    TRY(expect_line_end(s, "size line"));
    if (check_dimensions(header->rows, header->cols, &s->text->in->limits) != CSPARSE_OK)
        return fail_within(CSPARSE_OVER_LIMIT, "line %" PRId64, s->number);
    const int64_t rows = header->rows, positions = multiply_saturated(rows, header->cols);
    if (header->symmetry != MTX_GENERAL && rows != header->cols)
        return fail_at_line(CSPARSE_CORRUPT, s->number,
                            "a %s matrix must be square, but this is %" PRId64 " x %" PRId64,
                            symmetries.words[header->symmetry], rows, header->cols);
    if (!header->is_array)
        return CSPARSE_OK;
    if (positions == INT64_MAX)
        return fail_at_line(CSPARSE_OVER_LIMIT, s->number,
                            "an array of %" PRId64 " x %" PRId64 " has too many entries to count",
                            rows, header->cols);
    header->entries = header->symmetry == MTX_GENERAL
                          ? positions
                          : (positions - rows) / 2 + (header->symmetry == MTX_SKEW ? 0 : rows);
    return CSPARSE_OK;
}

static csparse_status read_header(scanner *s, mtx_header *header)
{
    TRY(read_banner(s, header));
    TRY(read_sizes(s, header));
    TRY(advance_to_data(s));
    header->lines = s->number - 1;
    if (!s->line)
        return CSPARSE_OK;
    text_unread(s->text, &s->block, s->line);
    /* Published graphs exist whose banner was changed to pattern while the weights stayed. */
    int count = 0;
    for (; !is_line_end(*s->cursor); skip_field(s))
        count++;
    header->has_weights = header->field == MTX_PATTERN && count == mtx_entry_fields(header) + 1;
    return CSPARSE_OK;
}

csparse_status mtx_header_read(mtx_header *out, text_reader *text)
{
    scanner s = {.text = text};
    const csparse_status status = read_header(&s, out);
    free(s.block.start);
    return status;
}

size_t mtx_header_print(char to[MTX_HEADER_BYTES], const mtx_header *header)
{
    return (size_t)snprintf(to, MTX_HEADER_BYTES,
                            "%%%%MatrixMarket matrix coordinate %s %s\n%" PRId64 " %" PRId64
                            " %" PRId64 "\n",
                            fields.words[header->field], symmetries.words[header->symmetry],
                            header->rows, header->cols, header->entries);
}

int mtx_entry_fields(const mtx_header *header)
{
    const int indices = header->is_array ? 0 : header->is_vector ? 1 : 2;
    if (header->field == MTX_PATTERN)
        return indices + header->has_weights;
    return indices + (header->field == MTX_COMPLEX ? 2 : 1);
}

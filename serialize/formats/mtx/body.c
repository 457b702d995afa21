#include "serialize/formats/mtx/body.h"

#include "serialize/formats/common/number.h"
#include "serialize/formats/mtx/digits.h"
#include "src/base/arithmetic.h"
#include "src/base/scalar.h"

/* One value of any type that the parser makes. Integers of both signs share `bits`. */
typedef union value {
    uint64_t bits;
    double f64[2];
    float f32[2];
} value;

typedef struct parser {
    const mtx_header *header;
    const text_block *block;
    const window *part;
    mtx_tally *tally;
    char *line; /* being read */
    csparse_status status;
} parser;

/* The functions that read a field return its end, or NULL after this. */
static char *refuse(parser *p, csparse_status status, const char *name, char *field,
                    const char *reason)
{
    const int64_t line = p->tally->lines + 1;
    const size_t length = field_length(field);
    if (length == 0)
        p->status = fail_at_line(status, line, "the %s is missing", name);
    else
        p->status = fail_at_line(status, line, "the %s %s %s", name, text_quote(field, length).text,
                                 reason);
    return NULL;
}

static char *refuse_malformed(parser *p, const char *name, char *field, const char *reason)
{
    const size_t length = field_length(field);
    if (p->block->unfinished && field + length + 1 == p->block->end)
        return refuse(p, CSPARSE_TRUNCATED, name, field, "is cut off, or is no number");
    return refuse(p, CSPARSE_CORRUPT, name, field,
                  memchr(field, ',', length) ? "has a comma, which is ambiguous" : reason);
}

static char *read_whole(parser *p, const char *name, char *field, bool *negative, uint64_t *size)
{
    char *end = field;
    const number_fault fault = number_read_whole(&end, p->block->end, negative, size);
    if (fault == NUMBER_MALFORMED || fault == NUMBER_FRACTION || !ends_field(*end))
        return refuse_malformed(p, name, field, "is not a whole number");
    return fault ? refuse(p, CSPARSE_OVER_LIMIT, name, field, "does not fit 64 bits") : end;
}

static char *read_unusual_index(parser *p, const char *name, char *field, int64_t count,
                                uint64_t *out)
{
    bool negative = false;
    char *end = read_whole(p, name, field, &negative, out);
    if (!end || (!negative && *out - 1 < (uint64_t)count))
        return end;
    p->status = fail_at_line(CSPARSE_CORRUPT, p->tally->lines + 1,
                             "the %s is %s%" PRIu64 ", expected 1 to %" PRId64, name,
                             negative ? "-" : "", *out, count);
    return NULL;
}

SPECIALIZED char *read_index(parser *p, const char *name, char *cursor, int64_t count, int64_t *out)
{
    uint64_t index = 0;
    char *field = skip_blanks(cursor), *end = plain_whole(field, &index);
    if (!end || index - 1 >= (uint64_t)count) {
        uint64_t unusual = 0;
        end = read_unusual_index(p, name, field, count, &unusual);
        index = unusual;
    }
    *out = (int64_t)(index - 1);
    return end;
}

SPECIALIZED char *read_integer(parser *p, char *cursor, value *out)
{
    uint64_t size = 0;
    char *field = skip_blanks(cursor), *end = plain_whole(field + (*field == '-'), &size);
    bool negative = *field == '-' && size != 0;
    if (!end)
        end = read_whole(p, "value", field, &negative, &size);
    if (!end)
        return NULL;
    out->bits = negative ? 0 - size : size;
    mtx_tally *tally = p->tally;
    tally->needs_signed |= negative;
    if (size > INT64_MAX) {
        if (p->header->symmetry == MTX_SKEW)
            return refuse(p, CSPARSE_OVER_LIMIT, "value", field, "or its negative overflows i64");
        if (negative && size - 1 > INT64_MAX)
            return refuse(p, CSPARSE_OVER_LIMIT, "value", field, "does not fit i64");
        tally->needs_unsigned |= !negative;
    }
    if (!tally->needs_unsigned || !tally->needs_signed)
        return end;
    if (p->header->field == MTX_UNSIGNED)
        return refuse(p, CSPARSE_CORRUPT, "value", field, "is not an unsigned integer");
    return refuse(p, CSPARSE_OVER_LIMIT, "value", field,
                  "and an earlier one fit neither i64 nor u64 together");
}

/* Of an array's value with that number, counted from 0. */
static mtx_position position_in_array(const mtx_header *header, int64_t number)
{
    if (header->symmetry == MTX_GENERAL)
        return (mtx_position){number % header->rows, number / header->rows};
    /* Counted from the end, the columns of a triangle hold 1, 2, 3, ... values. */
    const int64_t later = header->entries - 1 - number;
    int64_t whole = max_i64((int64_t)sqrt(2 * (double)later) - 2, 0); /* columns after its own */
    while ((whole + 1) * (whole + 2) / 2 <= later)
        whole++;
    return (mtx_position){header->rows - 1 - (later - whole * (whole + 1) / 2),
                          header->cols - 1 - whole - (header->symmetry == MTX_SKEW)};
}

/* Whether the present entry, whose indices have passed, or its mirror image will be kept. */
static bool is_kept(parser *p)
{
    const mtx_header *header = p->header;
    if (!p->part)
        return true;
    mtx_position at = {0, 0};
    if (header->is_array) {
        at = position_in_array(header, p->tally->entries - 1);
    } else {
        char *rest = read_index(p, "row index", p->line, header->rows, &at.row);
        if (rest && !header->is_vector)
            (void)read_index(p, "column index", rest, header->cols, &at.col);
    }
    return window_holds(p->part, at.row, at.col) ||
           (header->symmetry != MTX_GENERAL && window_holds(p->part, at.col, at.row));
}

SPECIALIZED char *read_real(parser *p, const char *name, char *cursor, csparse_type type,
                            value *out, int part)
{
    binary_number plain;
    char *field = skip_blanks(cursor), *end = plain_real(field + (*field == '-'), &plain);
    if (end) {
        /* Only the significand's conversion rounds. */
        const double scale = (1 - 2 * (*field == '-')) * power_of_two(plain.exponent);
        if (type == CSPARSE_F64)
            out->f64[part] = scale * (double)plain.significand;
        else
            out->f32[part] = (float)(scale * (double)(float)plain.significand);
        return end;
    }
    end = field;
    const number_fault fault = type == CSPARSE_F64
                                   ? number_read_f64(&end, p->block->end, &out->f64[part])
                                   : number_read_f32(&end, p->block->end, &out->f32[part]);
    if (fault == NUMBER_MALFORMED || !ends_field(*end))
        return refuse_malformed(p, name, field, "is not a number");
    /* Files of long doubles load, with infinities. Narrowing on request follows csparse_cast. */
    if (fault && type == CSPARSE_F32 && is_kept(p))
        return refuse(p, CSPARSE_OVER_LIMIT, name, field, "does not fit f32");
    return end;
}

SPECIALIZED char *read_value(parser *p, char *cursor, csparse_type type, value *out)
{
    switch (class_of(type)) {
    case CLASS_NONE:
        return p->header->has_weights ? read_real(p, "third field, which the first entry has,",
                                                  cursor, CSPARSE_F64, out, 0)
                                      : cursor;
    case CLASS_REAL:
        return read_real(p, "value", cursor, type, out, 0);
    case CLASS_COMPLEX:
        cursor = read_real(p, "real part", cursor, component_type(type), out, 0);
        return cursor ? read_real(p, "imaginary part", cursor, component_type(type), out, 1) : NULL;
    default:
        return read_integer(p, cursor, out);
    }
}

SPECIALIZED void push(batch *out, csparse_type index_type, csparse_type type, int64_t row,
                      int64_t col, const value *x)
{
    const int64_t i = out->count++;
    index_set(out->rows, index_type, i, row);
    index_set(out->cols, index_type, i, col);
    memcpy((char *)out->values + (size_t)i * type_size(type), x, type_size(type));
}

/* Returns the start of the next line. */
SPECIALIZED char *read_entry(parser *p, const mtx_header *header, char *cursor, batch *out,
                             const csparse_info *info, csparse_type type)
{
    int64_t row = 0, col = 0;
    value x = {0};
    p->line = cursor;
    if (!header->is_array) {
        cursor = read_index(p, "row index", cursor, header->rows, &row);
        if (cursor && !header->is_vector)
            cursor = read_index(p, "column index", cursor, header->cols, &col);
    }
    cursor = cursor ? read_value(p, cursor, type, &x) : NULL;
    if (!cursor)
        return NULL;
    if (*cursor == '\n') {
        cursor++;
    } else {
        cursor = skip_blanks(cursor);
        if (!is_line_end(*cursor))
            return refuse(p, CSPARSE_CORRUPT, "extra field", cursor, "follows a whole entry");
        cursor = next_line(cursor);
    }
    push(out, info->index_type, type, row, col, &x);
    return cursor;
}

SPECIALIZED csparse_status read_lines(parser *p, batch *out, csparse_info info, csparse_type type)
{
    /* Local copies stay in registers across the stores of triplets. */
    const mtx_header header = *p->header;
    batch triplets = *out;
    mtx_tally *tally = p->tally;
    for (char *cursor = p->block->start, *end = p->block->end; cursor < end; tally->lines++) {
        cursor = skip_blanks(cursor);
        if (*cursor == '%' || is_line_end(*cursor)) {
            cursor = next_line(cursor);
            continue;
        }
        if (tally->entries++ == header.entries)
            return fail_at_line(CSPARSE_CORRUPT, tally->lines + 1,
                                "more entries than the %" PRId64
                                " that the size line gives: found %s",
                                header.entries, text_quote(cursor, line_length(cursor)).text);
        cursor = read_entry(p, &header, cursor, &triplets, &info, type);
        if (!cursor)
            return p->status;
    }
    out->count = triplets.count;
    return CSPARSE_OK;
}

csparse_status mtx_parse_block(batch *out, mtx_tally *tally, const text_block *block,
                               const window *part, const mtx_header *header,
                               const csparse_info *info)
{
    if (block->overlong)
        return text_refuse_overlong(block, tally->lines + 1);
    /* A field and what ends it take two bytes or more. */
    const int64_t most = (block->end - block->start) / (2 * mtx_entry_fields(header));
    TRY(batch_reset(out, info, most));
    parser p = {.header = header, .block = block, .part = part, .tally = tally};
    switch (info->value_type) {
    case CSPARSE_PATTERN:
        return read_lines(&p, out, *info, CSPARSE_PATTERN);
    case CSPARSE_F32:
        return read_lines(&p, out, *info, CSPARSE_F32);
    case CSPARSE_F64:
        return read_lines(&p, out, *info, CSPARSE_F64);
    case CSPARSE_C64:
        return read_lines(&p, out, *info, CSPARSE_C64);
    case CSPARSE_C128:
        return read_lines(&p, out, *info, CSPARSE_C128);
    default:
        return read_lines(&p, out, *info, CSPARSE_I64);
    }
}

csparse_status mtx_place_values(batch *out, mtx_position *next, const batch *values,
                                const mtx_header *header, const csparse_info *info,
                                bool keeps_negative_zeros)
{
    const csparse_type type = info->value_type;
    const size_t size = type_size(type);
    const int64_t below_diagonal = header->symmetry == MTX_SKEW;
    TRY(batch_reset(out, info, values->count));
    for (int64_t i = 0; i < values->count; i++) {
        if (header->symmetry != MTX_GENERAL && next->row == 0)
            next->row = next->col + below_diagonal;
        const scalar number = scalar_at(values->values, type, i);
        if (number.real != 0 || number.imaginary != 0 ||
            (keeps_negative_zeros && (signbit(number.real) || signbit(number.imaginary)))) {
            value x = {0};
            memcpy(&x, (const char *)values->values + (size_t)i * size, size);
            push(out, info->index_type, type, next->row, next->col, &x);
        }
        if (++next->row == header->rows)
            *next = (mtx_position){.col = next->col + 1};
    }
    return CSPARSE_OK;
}

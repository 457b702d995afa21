/* Neither sort branches on a comparison, which on shuffled input is a coin toss. */
#include "src/ops/structure/sort.h"

#include "src/ops/common/entries.h"

enum {
    SHORT_LINE = 64,
    LANES = 8, /* a multiple of the indices in one vector */
    DIGIT_BITS = 8,
    DIGITS = 1 << DIGIT_BITS
};

typedef struct entry_run {
    void *indices, *values;
} entry_run;

/* An entry's place is the number of smaller indices, plus the equal ones already placed. */
SPECIALIZED void sort_by_rank(entry_run line, int count, csparse_type type, size_t size)
{
    int64_t indices[SHORT_LINE + LANES];
    uint8_t values[SHORT_LINE * MAX_VALUE_BYTES], placed[SHORT_LINE] = {0};
    const int padded = (int)round_up((size_t)count, LANES);
    memcpy(indices, line.indices, (size_t)count * type_size(type));
    for (int k = 0; k < LANES; k++)
        index_set(indices, type, count + k, index_max(type));
    if (size)
        memcpy(values, line.values, (size_t)count * size);
    for (int k = 0; k < count; k++) {
        const int64_t index = index_at(indices, type, k);
        int smaller = 0;
        for (int other = 0; other < padded; other++)
            smaller += index_at(indices, type, other) < index;
        const int place = smaller + placed[smaller]++;
        index_set(line.indices, type, place, index);
        value_copy(line.values, place, values, k, size);
    }
}

SPECIALIZED void sort_by_digit(entry_run to, entry_run from, int64_t count, int shift,
                               csparse_type type, size_t size)
{
    int64_t cursors[DIGITS] = {0};
    for (int64_t k = 0; k < count; k++)
        cursors[index_at(from.indices, type, k) >> shift & (DIGITS - 1)]++;
    for (int64_t digit = 0, next = 0; digit < DIGITS; digit++) {
        const int64_t found = cursors[digit];
        cursors[digit] = next;
        next += found;
    }
    for (int64_t k = 0; k < count; k++) {
        const int64_t index = index_at(from.indices, type, k);
        const int64_t place = cursors[index >> shift & (DIGITS - 1)]++;
        index_set(to.indices, type, place, index);
        value_copy(to.values, place, from.values, k, size);
    }
}

/* Lowest digit first, over the bits in which the indices differ. */
SPECIALIZED void sort_by_radix(entry_run line, entry_run spare, int64_t count, csparse_type type,
                               size_t size)
{
    int64_t varying = 0;
    for (int64_t k = 0; k < count; k++)
        varying |= index_at(line.indices, type, k) ^ index_at(line.indices, type, 0);
    entry_run from = line, to = spare;
    for (int shift = 0; varying != 0; shift += DIGIT_BITS, varying >>= DIGIT_BITS) {
        sort_by_digit(to, from, count, shift, type, size);
        const entry_run sorted = to;
        to = from;
        from = sorted;
    }
    if (from.indices == line.indices)
        return;
    memcpy(line.indices, from.indices, (size_t)count * type_size(type));
    if (size)
        memcpy(line.values, from.values, (size_t)count * size);
}

SPECIALIZED csparse_status sort_run(entry_run line, int64_t count, byte_list *scratch,
                                    csparse_type type, size_t size)
{
    if (count <= SHORT_LINE) {
        sort_by_rank(line, (int)count, type, size);
        return CSPARSE_OK;
    }
    const size_t index_bytes = (size_t)count * type_size(type);
    TRY(byte_list_reserve(scratch, index_bytes + (size_t)count * size));
    sort_by_radix(line, (entry_run){scratch->data, scratch->data + index_bytes}, count, type, size);
    return CSPARSE_OK;
}

csparse_status sort_entries(csparse_matrix *matrix, int64_t first, int64_t count,
                            byte_list *scratch)
{
    const size_t size = type_size(matrix->value_type);
    const entry_run line = {(char *)matrix->indices + (size_t)first * type_size(matrix->index_type),
                            element_at(matrix->values, size, first)};
    if (matrix->index_type == CSPARSE_I32)
        return WITH_VALUE_SIZE(size, sort_run, line, count, scratch, CSPARSE_I32);
    return WITH_VALUE_SIZE(size, sort_run, line, count, scratch, CSPARSE_I64);
}

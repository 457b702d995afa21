/* What the rearranging loops share. They move values as bytes, so every bit survives. */
#ifndef CSPARSE_OPS_COMMON_ENTRIES_H
#define CSPARSE_OPS_COMMON_ENTRIES_H

#include "src/base/arithmetic.h"
#include "src/matrix/matrix.h"

#include <string.h>

enum {
    ENTRIES_PER_THREAD = 1 << 16 /* fewer do not pay for starting one */
};

/* Calls a SPECIALIZED function with `size`, the bytes of one value, as a constant last argument. */
#define WITH_VALUE_SIZE(size, function, ...)                                                       \
    ((size) == 8    ? function(__VA_ARGS__, 8)                                                     \
     : (size) == 4  ? function(__VA_ARGS__, 4)                                                     \
     : (size) == 0  ? function(__VA_ARGS__, 0)                                                     \
     : (size) == 16 ? function(__VA_ARGS__, 16)                                                    \
     : (size) == 2  ? function(__VA_ARGS__, 2)                                                     \
                    : function(__VA_ARGS__, 1))

/* The address of element i. An array that has no bytes may be NULL, and stays so. */
SPECIALIZED void *element_at(const void *array, size_t size, int64_t i)
{
    return size ? (char *)array + (size_t)i * size : NULL;
}

/* to[i] = from[k] */
SPECIALIZED void value_copy(void *to, int64_t i, const void *from, int64_t k, size_t size)
{
    if (size)
        memmove(element_at(to, size, i), element_at(from, size, k), size);
}

/* A complex value's last bit is the sign of its imaginary part. */
SHARED void value_conjugate(void *values, int64_t k, size_t size)
{
    ((uint8_t *)values)[(size_t)(k + 1) * size - 1] ^= 0x80;
}

/* The place of a line's first entry, counted from 0. */
SHARED int64_t line_start(const csparse_matrix *matrix, int64_t line)
{
    return index_at(matrix->offsets, matrix->offset_type, line) - matrix->base;
}

/* The place of the entry of a canonical matrix at `index` of `line`, or -1. All count from 0. */
SHARED int64_t find_entry(const csparse_matrix *matrix, int64_t line, int64_t index)
{
    const int64_t stored = index + matrix->base;
    int64_t k = line_start(matrix, line), count = line_start(matrix, line + 1) - k;
    if (count == 0)
        return -1;
    for (int64_t half; (half = count / 2) > 0; count -= half)
        k += index_at(matrix->indices, matrix->index_type, k + half) <= stored ? half : 0;
    return index_at(matrix->indices, matrix->index_type, k) == stored ? k : -1;
}

/* Where part `part` begins when `count` things are cut into `parts` nearly equal ones. */
static inline int64_t part_start(int64_t count, int64_t part, int64_t parts)
{
    return count / parts * part + min_i64(part, count % parts);
}

/* The first line of a part, when the lines are cut into parts of nearly equal entry counts. */
static inline int64_t part_first_line(const csparse_matrix *matrix, int64_t part, int64_t parts)
{
    if (part == 0 || part == parts)
        return part == 0 ? 0 : matrix_lines(matrix);
    return line_of_entry(matrix->offsets, matrix->offset_type, matrix_lines(matrix), matrix->base,
                         part_start(matrix->nnz, part, parts));
}

#endif

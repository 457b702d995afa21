/* The matrix as the library sees it. */
#ifndef CSPARSE_MATRIX_MATRIX_H
#define CSPARSE_MATRIX_MATRIX_H

#include "src/base/types.h"
#include "src/device/buffer.h"
#include "src/device/descriptor.h"

#include <csparse/matrix.h>

BEGIN_C

enum {
    MAX_VALUE_BYTES = 16
};

typedef enum array_id {
    ARRAY_OFFSETS,
    ARRAY_INDICES,
    ARRAY_VALUES,
    ARRAY_COUNT
} array_id;

typedef enum index_order {
    ORDER_UNKNOWN,
    ORDER_CANONICAL, /* indices strictly ascend in every line */
    ORDER_OTHER
} index_order;

/* A "line" is a row of CSR or a column of CSC, and indices run across it. */
struct csparse_matrix {
    int64_t rows, cols, nnz;
    csparse_layout layout;
    csparse_type offset_type, index_type, value_type;
    int base;            /* the one that the arrays have, whatever the descriptor now says */
    void *offsets;       /* [lines + 1] */
    void *indices;       /* [nnz] */
    void *values;        /* [nnz]; NULL for a pattern */
    csparse_place place; /* with no stream */
    descriptor *descr;
    bool borrowed;
    bool read_only;       /* the values may not be written */
    int64_t other_owners; /* DLPack tensors and snapshots; accessed atomically */
    csparse_release_fn release;
    void *release_context;
    struct region *region; /* the shareable memory under the arrays, if they are in such */
    int order; /* an index_order: a cache, filled on first need and accessed atomically */
    uint64_t pattern_digest;     /* such a cache too; 0 while it is not known */
    struct spare *spares;        /* for snapshots of the values */
    csparse_matrix *own_pattern; /* a copy that snapshots use, if the arrays are borrowed */
};

/* The same arrays, meaning just what they store. */
csparse_info info_as_general(csparse_info info);

static inline int64_t info_lines(const csparse_info *info)
{
    return info->layout == CSPARSE_CSR ? info->rows : info->cols;
}

SHARED int64_t matrix_lines(const csparse_matrix *matrix)
{
    return matrix->layout == CSPARSE_CSR ? matrix->rows : matrix->cols;
}

static inline int64_t info_across(const csparse_info *info)
{
    return info->layout == CSPARSE_CSR ? info->cols : info->rows;
}

/* The line that holds entry `entry`, counted from 0, given valid offsets[lines + 1]. */
SHARED int64_t line_of_entry(const void *offsets, csparse_type type, int64_t lines, int base,
                             int64_t entry)
{
    int64_t low = 0, high = lines;
    while (high - low > 1) {
        const int64_t middle = low + (high - low) / 2;
        if (index_at(offsets, type, middle) - base <= entry)
            low = middle;
        else
            high = middle;
    }
    return low;
}

const char *array_name(array_id array);
csparse_type array_type(const csparse_info *info, array_id array);
int64_t array_length(const csparse_info *info, array_id array); /* 0 for a pattern's values */
int64_t array_bytes(const csparse_info *info, array_id array);
void *matrix_array(const csparse_matrix *matrix, array_id array);

/* The three arrays together; INT64_MAX if that overflows. */
int64_t info_bytes(const csparse_info *info);

/* The matrix's place with the caller's stream. */
static inline csparse_place matrix_place(const csparse_matrix *matrix, void *stream)
{
    csparse_place place = matrix->place;
    place.stream = stream;
    return place;
}

/* The start of every call that takes a matrix: refuses NULL, and a descriptor that the user has set
 * to something the arrays cannot mean. */
csparse_status matrix_describe(csparse_info *out, const csparse_matrix *matrix);

/* A matrix with a new descriptor and arrays that are still to be filled, with a valid structure. */
csparse_status matrix_allocate(csparse_matrix **out, const csparse_info *info, csparse_place place);

/* A matrix that owns the given arrays, which came from buffer_allocate or, on the host, from
 * memory_new. They are not validated. On failure they are freed. */
csparse_status matrix_adopt(csparse_matrix **out, const csparse_info *info, csparse_place place,
                            void *offsets, void *indices, void *values);

/* The same over arrays that the matrix never frees. */
csparse_status matrix_borrow(csparse_matrix **out, const csparse_info *info, csparse_place place,
                             void *offsets, void *indices, void *values);

/* Fills the arrays of `to` from a matrix of the same info, after the work on `stream`. */
csparse_status matrix_copy_arrays(csparse_matrix *to, const csparse_matrix *from, void *stream);

/* Adds an owner. Each owner calls csparse_destroy, and the last call frees the matrix. */
csparse_matrix *matrix_retain(csparse_matrix *matrix);

/* The start of every call that changes the values: refuses NULL, and values that are read-only.
 * Shared values become private here, and fault if they are written without it. */
csparse_status matrix_check_writable(const csparse_matrix *matrix);

/* Destroys a matrix from matrix_borrow without waiting for its device, since its arrays stay. */
void matrix_drop_view(csparse_matrix *view);

/* The end of a call that makes a matrix: hands it out on success, else destroys it. */
static inline csparse_status matrix_publish(csparse_matrix **out, csparse_matrix *made,
                                            csparse_status status)
{
    *out = status == CSPARSE_OK ? made : NULL;
    if (status != CSPARSE_OK)
        csparse_destroy(made);
    return status;
}

/* Inspects the indices on the first call for a matrix, and then waits for `stream`. */
csparse_status matrix_is_canonical(bool *out, const csparse_matrix *matrix, void *stream);

/* For code that made the indices canonical itself. */
void matrix_mark_canonical(csparse_matrix *matrix);

END_C

#endif

/* alpha A + beta B on the host. The first pass counts the indices that two lines share, four
 * against four at a time, and the second merges the lines. */
#include "src/base/cpu.h"
#include "src/ops/combine/result_lines.h"
#include "src/ops/common/entries.h"
#include "src/ops/common/number.h"

enum {
    LANES = 4
};

typedef int32_t lanes __attribute__((vector_size(LANES * sizeof(int32_t))));

/* The indices of entries [first, end), counted from 0; lanes past the end hold `filler`. */
SPECIALIZED lanes load_lanes(const csparse_matrix *matrix, int64_t first, int64_t end, int filler)
{
    lanes loaded;
    memcpy(&loaded, (const int32_t *)matrix->indices + first, sizeof loaded);
    const lanes used = (lanes){0, 1, 2, 3} < (int32_t)(end - first);
    return ((loaded - matrix->base) & used) | (filler & ~used);
}

/* For i32 indices, in lines that end at least LANES entries before their arrays do. */
SPECIALIZED int64_t count_shared_in_lanes(const csparse_matrix *A, const csparse_matrix *B,
                                          int64_t line)
{
    const int32_t *a_indices = A->indices, *b_indices = B->indices;
    const int64_t a_end = line_start(A, line + 1), b_end = line_start(B, line + 1);
    lanes shared = {0};
    for (int64_t i = line_start(A, line), j = line_start(B, line); i < a_end && j < b_end;) {
        const lanes a = load_lanes(A, i, a_end, -1), b = load_lanes(B, j, b_end, -2);
        shared -= (a == b[0]) | (a == b[1]) | (a == b[2]) | (a == b[3]);
        const int32_t a_last = a_indices[min_i64(i + LANES, a_end) - 1] - A->base;
        const int32_t b_last = b_indices[min_i64(j + LANES, b_end) - 1] - B->base;
        i += LANES * (a_last <= b_last);
        j += LANES * (b_last <= a_last);
    }
    return shared[0] + shared[1] + shared[2] + shared[3];
}

static int64_t count_shared(const csparse_matrix *A, const csparse_matrix *B, int64_t line)
{
    const int64_t a_end = line_start(A, line + 1), b_end = line_start(B, line + 1);
    int64_t shared = 0;
    for (int64_t i = line_start(A, line), j = line_start(B, line); i < a_end && j < b_end;) {
        const int64_t a = index_at(A->indices, A->index_type, i) - A->base;
        const int64_t b = index_at(B->indices, B->index_type, j) - B->base;
        shared += a == b;
        i += a <= b;
        j += b <= a;
    }
    return shared;
}

static bool same_elements(const void *a, const void *b, csparse_type type, int64_t first,
                          int64_t end)
{
    const size_t size = type_size(type);
    return first == end || memcmp(element_at(a, size, first), element_at(b, size, first),
                                  (size_t)(end - first) * size) == 0;
}

/* Matrices of one mesh, such as a stiffness and a mass matrix, often have the same arrays. */
static bool same_pattern(const csparse_matrix *A, const csparse_matrix *B, const result_part *part)
{
    return A->base == B->base && A->offset_type == B->offset_type &&
           A->index_type == B->index_type &&
           same_elements(A->offsets, B->offsets, A->offset_type, part->first_line,
                         part->end_line + 1) &&
           same_elements(A->indices, B->indices, A->index_type, line_start(A, part->first_line),
                         line_start(A, part->end_line));
}

static csparse_status count(const void *context, const result_part *part)
{
    const combination *c = context;
    const csparse_matrix A = *c->left, B = *c->right;
    const bool alike = same_pattern(&A, &B, part);
    const bool narrow = A.index_type == CSPARSE_I32 && B.index_type == CSPARSE_I32;
    int64_t *lengths = part->lengths;
    for (int64_t line = part->first_line, end = part->end_line; line < end; line++) {
        const int64_t a_end = line_start(&A, line + 1), b_end = line_start(&B, line + 1);
        const int64_t a_length = a_end - line_start(&A, line);
        const int64_t both = a_length + b_end - line_start(&B, line);
        if (alike)
            lengths[line] = a_length;
        else if (narrow && a_end + LANES <= A.nnz && b_end + LANES <= B.nnz)
            lengths[line] = both - count_shared_in_lanes(&A, &B, line);
        else
            lengths[line] = both - count_shared(c->left, c->right, line);
    }
    return CSPARSE_OK;
}

static bool has_every_entry(const csparse_matrix *operand, const result_part *part)
{
    return line_start(operand, part->end_line) - line_start(operand, part->first_line) ==
           part->end_entry - part->first_entry;
}

#define NUMBER_LOOPS "src/ops/combine/add_host_loops.h"
#include "src/ops/common/number_each.h" /* NOLINT(readability-duplicate-include) */

csparse_status add_host(csparse_matrix **out, const combination *c)
{
    const int threads = cpu_threads(0, (c->left->nnz + c->right->nnz) / ENTRIES_PER_THREAD);
    return result_build(out, c, threads, count, FOR_TYPE(c->result.value_type, fill), c);
}

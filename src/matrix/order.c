/* Finding out whether a matrix's indices ascend in every line. */
#include "src/base/arithmetic.h"
#include "src/base/parallel.h"
#include "src/matrix/inspect.h"

#include <stdatomic.h>

/* The entries that one task checks. */
#define RUN ((int64_t)1 << 20)

typedef struct order_check {
    const csparse_matrix *matrix;
    int64_t lines;
    atomic_bool disorder;
} order_check;

SPECIALIZED int64_t count_steps_down(const void *indices, csparse_type type, int64_t first,
                                     int64_t end)
{
    int64_t steps = 0;
    for (int64_t i = first; i < end; i++)
        steps += index_at(indices, type, i) <= index_at(indices, type, i - 1);
    return steps;
}

/* The indices are canonical when every step down between neighbours is at the start of a line. */
static csparse_status check_run(void *context, int64_t run, int worker)
{
    (void)worker;
    order_check *check = context;
    const csparse_matrix *m = check->matrix;
    if (check->disorder)
        return CSPARSE_OK;
    const int64_t first = max_i64(run * RUN, 1), end = min_i64((run + 1) * RUN, m->nnz);
    int64_t steps = m->index_type == CSPARSE_I32
                        ? count_steps_down(m->indices, CSPARSE_I32, first, end)
                        : count_steps_down(m->indices, CSPARSE_I64, first, end);
    int64_t counted = first - 1;
    for (int64_t line = line_of_entry(m->offsets, m->offset_type, check->lines, m->base, first);;
         line++) {
        const int64_t start = index_at(m->offsets, m->offset_type, line) - m->base;
        if (start >= end)
            break;
        if (start > counted) {
            steps -= count_steps_down(m->indices, m->index_type, start, start + 1);
            counted = start;
        }
    }
    if (steps != 0)
        check->disorder = true;
    return CSPARSE_OK;
}

csparse_status host_is_canonical(bool *out, const csparse_matrix *matrix, int threads)
{
    order_check check = {matrix, matrix_lines(matrix), false};
    const int64_t runs = divide_up(matrix->nnz, RUN);
    TRY(parallel_for(cpu_threads(threads, runs), runs, check_run, &check));
    *out = !check.disorder;
    return CSPARSE_OK;
}

static csparse_status find_order(int *out, const csparse_matrix *matrix, void *stream)
{
    int64_t first_bad = -1;
    bool ascending = true;
    TRY(on_device(matrix->place) ? inspect_order(&first_bad, matrix, stream)
                                 : host_is_canonical(&ascending, matrix, 0));
    *out = first_bad < 0 && ascending ? ORDER_CANONICAL : ORDER_OTHER;
    return CSPARSE_OK;
}

csparse_status matrix_is_canonical(bool *out, const csparse_matrix *matrix, void *stream)
{
    int order = __atomic_load_n(&matrix->order, __ATOMIC_RELAXED);
    *out = false;
    if (order == ORDER_UNKNOWN) {
        TRY(find_order(&order, matrix, stream));
        __atomic_store_n((int *)&matrix->order, order, __ATOMIC_RELAXED);
    }
    *out = order == ORDER_CANONICAL;
    return CSPARSE_OK;
}

void matrix_mark_canonical(csparse_matrix *matrix)
{
    matrix->order = ORDER_CANONICAL;
}

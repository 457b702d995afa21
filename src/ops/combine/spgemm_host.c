/* A B on the host. Each line of the product is a sum of scaled lines of the right operand
 * (Gustavson's method), which a thread gathers in arrays as long as the product is wide. A right
 * operand that is far wider than its entry count is squeezed first. */
#include "src/base/cpu.h"
#include "src/base/memory.h"
#include "src/ops/combine/distinct_sort.h"
#include "src/ops/combine/result_lines.h"
#include "src/ops/common/entries.h"
#include "src/ops/common/number.h"
#include "src/ops/structure/squeeze.h"

/* One thread's. It is indexed by the right operand's indices as they are stored, with their base.
 */
typedef struct accumulator {
    uint32_t *turns; /* [width]: the last turn that met each index */
    uint32_t turn;   /* one for each line */
    void *sums;   /* [width]: between lines -0, which leaves the bits of a first term as they are */
    int64_t *met; /* [width + 1]: the indices of the present line */
    uint64_t *bits; /* for distinct_sort */
} accumulator;

typedef struct multiplication {
    const csparse_matrix *left, *right;
    squeeze squeezed;
    int64_t width;
    accumulator *accumulators; /* [threads] */
} multiplication;

SPECIALIZED uint32_t next_turn(accumulator *own, int64_t width)
{
    if (own->turn == UINT32_MAX) {
        memset(own->turns, 0, (size_t)width * sizeof *own->turns);
        own->turn = 0;
    }
    return ++own->turn;
}

/* The line of the right operand that entry k of the left one scales. */
SPECIALIZED int64_t scaled_line(const csparse_matrix *left, int64_t k)
{
    return index_at(left->indices, left->index_type, k) - left->base;
}

SPECIALIZED void count_lines(const multiplication *job, accumulator *own, const result_part *part,
                             csparse_type index_type)
{
    const csparse_matrix A = *job->left, B = *job->right;
    uint32_t *turns = own->turns;
    for (int64_t line = part->first_line; line < part->end_line; line++) {
        const uint32_t turn = next_turn(own, job->width);
        int64_t count = 0;
        for (int64_t k = line_start(&A, line), last = line_start(&A, line + 1); k < last; k++) {
            const int64_t other = scaled_line(&A, k), end = line_start(&B, other + 1);
            for (int64_t j = line_start(&B, other); j < end; j++) {
                const int64_t index = index_at(B.indices, index_type, j);
                count += turns[index] != turn;
                turns[index] = turn;
            }
        }
        part->lengths[line] = count;
    }
}

/* Each thread makes and clears its own arrays, when it first needs them. */
static csparse_status make_turns(accumulator *own, int64_t width)
{
    if (!own->turns)
        own->turns = memory_zeroed((size_t)width, sizeof *own->turns);
    return own->turns ? CSPARSE_OK : CSPARSE_OUT_OF_MEMORY;
}

static csparse_status count(const void *context, const result_part *part)
{
    const multiplication *job = context;
    TRY(make_turns(&job->accumulators[part->worker], job->width));
    accumulator own = job->accumulators[part->worker]; /* neighbours share a cache line */
    if (job->right->index_type == CSPARSE_I32)
        count_lines(job, &own, part, CSPARSE_I32);
    else
        count_lines(job, &own, part, CSPARSE_I64);
    job->accumulators[part->worker] = own;
    return CSPARSE_OK;
}

/* Writes the indices of the result from `first` on, given those of the right operand. */
SPECIALIZED void write_indices(const csparse_matrix *C, int64_t first, const int64_t *met,
                               int64_t length, const multiplication *job)
{
    const int base = job->right->base;
    const numbering numbers = job->squeezed.numbers;
    const bool squeezed = job->squeezed.used;
    for (int64_t i = 0; i < length; i++) {
        const int64_t index = squeezed ? original_index(&numbers, met[i] - base) : met[i] - base;
        index_set(C->indices, C->index_type, first + i, index + C->base);
    }
}

#define NUMBER_LOOPS "src/ops/combine/spgemm_host_loops.h"
#include "src/ops/common/number_each.h" /* NOLINT(readability-duplicate-include) */

/* A thread must have enough terms to pay for its start and for clearing its arrays. */
static int count_threads(const multiplication *job)
{
    const int64_t share = max_i64(ENTRIES_PER_THREAD, job->width);
    const int64_t enough = multiply_saturated(share, cpu_threads(0, MAX_THREADS));
    int64_t terms = 0;
    for (int64_t k = 0; k < job->left->nnz && terms < enough; k++) {
        const int64_t other = scaled_line(job->left, k);
        terms += line_start(job->right, other + 1) - line_start(job->right, other);
    }
    return cpu_threads(0, terms / share);
}

static csparse_status multiply(csparse_matrix **out, multiplication *job, const combination *c)
{
    const csparse_info right = csparse_get_info(job->right);
    job->width = info_across(&right) + job->right->base;
    const int threads = count_threads(job);
    job->accumulators = memory_zeroed((size_t)threads, sizeof *job->accumulators);
    if (!job->accumulators)
        return CSPARSE_OUT_OF_MEMORY;
    const csparse_status status =
        result_build(out, c, threads, count, FOR_TYPE(right.value_type, fill), job);
    for (int i = 0; i < threads; i++) {
        free(job->accumulators[i].turns);
        free(job->accumulators[i].sums);
        free(job->accumulators[i].met);
        free(job->accumulators[i].bits);
    }
    free(job->accumulators);
    return status;
}

csparse_status spgemm_host(csparse_matrix **out, const combination *c)
{
    multiplication job = {.left = c->left};
    prepared_matrix right = {.now = c->right};
    csparse_status status = squeeze_if_wide(&job.squeezed, &right, false, NULL);
    job.right = right.now;
    if (status == CSPARSE_OK)
        status = multiply(out, &job, c);
    csparse_destroy(job.squeezed.used);
    csparse_destroy(right.owned);
    return status;
}

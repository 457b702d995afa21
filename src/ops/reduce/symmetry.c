/* The public test for symmetry, and its loops on the host. */
#include "src/ops/reduce/symmetry.h"

#include "src/base/parallel.h"
#include "src/ops/common/prepared_matrix.h"

#include <stdatomic.h>

enum {
    PARTS_PER_THREAD = 8, /* the entries beyond the diagonal are not spread evenly */
    GUESSES = 2048
};

/* One comparison settles both entries of a pair. So a first pass takes the diagonal and the entries
 * beyond it, and a second takes those before it only if some were nobody's mirror image. */
typedef struct comparing {
    const csparse_matrix *matrix;
    double tolerance;
    int64_t parts;
    atomic_int possible;
    _Atomic int64_t unpaired; /* of the entries before the diagonal */
} comparing;

/* find_entry, for calls with ascending `index`. In a symmetric pattern these ask for a line's
 * entries one after another, so *guess, which other lines share, is the place after the last. */
SPECIALIZED int64_t find_next(const csparse_matrix *m, int64_t line, int64_t index, int64_t *guess)
{
    const int64_t first = line_start(m, line), end = line_start(m, line + 1);
    int64_t k = *guess >= first && *guess < end ? *guess : first;
    if (k == end || index_at(m->indices, m->index_type, k) - m->base != index)
        k = find_entry(m, line, index);
    *guess = k + 1;
    return k;
}

SPECIALIZED void compare_beyond(comparing *job, int64_t part, csparse_type type)
{
    const csparse_matrix m = *job->matrix;
    const size_t size = type_size(type);
    const int64_t last = part_first_line(&m, part + 1, job->parts);
    int64_t guesses[GUESSES] = {0}, unpaired = 0;
    int possible = job->possible;
    for (int64_t line = part_first_line(&m, part, job->parts); line < last && possible; line++)
        for (int64_t k = line_start(&m, line), end = line_start(&m, line + 1); k < end; k++) {
            const int64_t index = index_at(m.indices, m.index_type, k) - m.base;
            if (index < line) {
                unpaired++;
                continue;
            }
            const int64_t mirror =
                index == line ? k : find_next(&m, index, line, &guesses[(uint64_t)index % GUESSES]);
            unpaired -= index > line && mirror >= 0;
            const bool settled =
                mirror >= 0 &&
                (size == 0 || possible == CSPARSE_HAS_SYMMETRIC_PATTERN ||
                 (class_of(type) != CLASS_COMPLEX &&
                  unsigned_at(m.values, size, k) == unsigned_at(m.values, size, mirror)));
            if (!settled)
                possible &= entry_symmetry(&m, line, k, job->tolerance, type);
        }
    job->possible &= possible;
    job->unpaired += unpaired;
}

static csparse_status first_pass(void *context, int64_t part, int worker)
{
    (void)worker;
    comparing *job = context;
    if (job->matrix->value_type == CSPARSE_F64)
        compare_beyond(job, part, CSPARSE_F64);
    else
        compare_beyond(job, part, job->matrix->value_type);
    return CSPARSE_OK;
}

static csparse_status second_pass(void *context, int64_t part, int worker)
{
    (void)worker;
    comparing *job = context;
    const csparse_matrix m = *job->matrix;
    const int64_t last = part_first_line(&m, part + 1, job->parts);
    int possible = job->possible;
    for (int64_t line = part_first_line(&m, part, job->parts); line < last && possible; line++)
        for (int64_t k = line_start(&m, line), end = line_start(&m, line + 1);
             k < end && index_at(m.indices, m.index_type, k) - m.base < line; k++)
            possible &= entry_symmetry(&m, line, k, job->tolerance, m.value_type);
    job->possible &= possible;
    return CSPARSE_OK;
}

static csparse_status symmetry_host(int *out, const csparse_matrix *matrix, double tolerance)
{
    const int threads = cpu_threads(0, matrix->nnz / ENTRIES_PER_THREAD);
    comparing job = {matrix, tolerance, threads > 1 ? threads * PARTS_PER_THREAD : 1,
                     EVERY_SYMMETRY, 0};
    TRY(parallel_for(threads, job.parts, first_pass, &job));
    if (job.possible && job.unpaired)
        TRY(parallel_for(threads, job.parts, second_pass, &job));
    *out = job.possible;
    return CSPARSE_OK;
}

csparse_status csparse_symmetry(int *out, const csparse_matrix *matrix, double tolerance,
                                void *stream)
{
    REQUIRE(out);
    *out = 0;
    csparse_info info;
    TRY(matrix_describe(&info, matrix));
    if (!(tolerance >= 0))
        return fail(CSPARSE_BAD_ARGUMENT, "the tolerance is %g, expected 0 or more", tolerance);
    TRY(place_wait(matrix_place(matrix, stream)));
    if (info.rows != info.cols)
        return CSPARSE_OK;
    prepared_matrix steps = {.now = matrix};
    int found = 0;
    csparse_status status = prepared_tidy(&steps, info.layout, true, stream);
    if (status == CSPARSE_OK)
        status = on_device(matrix->place) ? symmetry_device(&found, steps.now, tolerance, stream)
                                          : symmetry_host(&found, steps.now, tolerance);
    csparse_destroy(steps.owned);
    if (status == CSPARSE_OK)
        *out = found;
    return status;
}

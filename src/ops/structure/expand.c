/* A = T for a triangular matrix, and T + S' for a symmetric or Hermitian one, where T is the stored
 * triangle and S is T without its diagonal. Walking T line by line, and giving each entry and then
 * its mirror image, fills every line in ascending order if T's lines ascend. */
#include "src/ops/structure/rearrange.h"

#include "src/matrix/stored_triangle.h"
#include "src/ops/structure/counting_sort.h"

typedef struct expansion {
    const csparse_matrix *matrix;
    stored_triangle stored;
    window part; /* in lines */
    bool whole;  /* the part is all of the matrix */
} expansion;

/* Whether an entry of the part can come from a stored line. */
static bool draws_on(const expansion *job, int64_t line)
{
    const window *part = &job->part;
    return (line >= part->first_row && line < part->end_row) ||
           (job->stored.mirrored && line >= part->first_col && line < part->end_col);
}

/* Counts an entry if it lies in the part, and gives it unless the queue is NULL. */
SPECIALIZED int give(entry_queue *queue, const expansion *job, int64_t line, int64_t index,
                     const void *values, int64_t k, size_t size)
{
    const int base = job->matrix->base;
    if (!job->whole && !window_holds(&job->part, line, index))
        return 0;
    if (queue)
        queue_give(queue, line - job->part.first_row + base, index - job->part.first_col + base,
                   values, k, size);
    return 1;
}

SPECIALIZED int64_t give_line(entry_queue *queue, const expansion *job, int64_t line, size_t size)
{
    const stored_triangle *stored = &job->stored;
    const csparse_matrix *matrix = job->matrix;
    const bool has_one = line < stored->ones;
    int64_t count = 0;
    if (has_one && !stored->ends_at_diagonal)
        count += give(queue, job, line, line, stored->one, 0, size);
    for (int64_t k = line_start(matrix, line), end = line_start(matrix, line + 1); k < end; k++) {
        const int64_t other = index_at(matrix->indices, matrix->index_type, k) - matrix->base;
        const int copies = copies_of(stored, line, other);
        if (copies > 0)
            count += give(queue, job, line, other, matrix->values, k, size);
        if (copies < 2 || !give(queue, job, other, line, matrix->values, k, size))
            continue;
        count++;
        if (queue && size && stored->conjugated)
            value_conjugate(queue->values, queue->batch.count - 1, size);
    }
    if (has_one && stored->ends_at_diagonal)
        count += give(queue, job, line, line, stored->one, 0, size);
    return count;
}

static void give_expanded(const void *context, int part, int parts, const entry_sink *sink)
{
    const expansion job = *(const expansion *)context; /* a copy, which no store can overwrite */
    entry_queue queue;
    queue_start(&queue, sink);
    const int64_t end = part_first_line(job.matrix, part + 1, parts);
    for (int64_t line = part_first_line(job.matrix, part, parts); line < end; line++)
        if (draws_on(&job, line))
            WITH_VALUE_SIZE(job.stored.value_size, give_line, &queue, &job, line);
    sink_take(sink, &queue.batch);
}

csparse_status expand_host(csparse_matrix **out, const csparse_matrix *matrix, const window *part,
                           int threads)
{
    const window wanted = part ? *part : window_of_all(matrix);
    const expansion job = {matrix, stored_triangle_of(csparse_get_info(matrix)),
                           window_in_lines(wanted, matrix->layout), !part};
    csparse_info info = window_info(matrix, wanted);
    info.nnz = 0;
    for (int64_t line = 0; line < matrix_lines(matrix); line++)
        if (draws_on(&job, line))
            info.nnz += give_line(NULL, &job, line, 0);
    return counting_sort(out, &info, give_expanded, &job, threads);
}

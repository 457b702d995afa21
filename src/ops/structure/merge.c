/* Blocks of lines are sorted and merged apart, each packing its entries toward its own start. The
 * gaps that duplicates leave between blocks are closed afterwards. */
#include "src/ops/structure/merge.h"

#include "src/base/float_mode.h"
#include "src/base/parallel.h"
#include "src/matrix/inspect.h"
#include "src/matrix/retype.h"
#include "src/ops/common/entries.h"
#include "src/ops/common/sum.h"
#include "src/ops/structure/rearrange.h"
#include "src/ops/structure/sort.h"

/* A block runs up to the next one's first line and first entry. */
typedef struct block {
    int64_t first_line, first_entry;
    int64_t kept; /* entries left after merging */
} block;

typedef struct merging {
    csparse_matrix *matrix;
    block *blocks;      /* [count + 1] */
    byte_list *scratch; /* [threads] */
} merging;

typedef struct disorder {
    bool falls, repeats;
} disorder;

SPECIALIZED disorder find_disorder(const void *indices, csparse_type type, int64_t first,
                                   int64_t end)
{
    int falls = 0, repeats = 0;
    for (int64_t k = first + 1; k < end; k++) {
        falls |= index_at(indices, type, k) < index_at(indices, type, k - 1);
        repeats |= index_at(indices, type, k) == index_at(indices, type, k - 1);
    }
    return (disorder){falls != 0, repeats != 0};
}

static disorder line_disorder(const csparse_matrix *matrix, int64_t first, int64_t end)
{
    return matrix->index_type == CSPARSE_I32
               ? find_disorder(matrix->indices, CSPARSE_I32, first, end)
               : find_disorder(matrix->indices, CSPARSE_I64, first, end);
}

static void move_entries(csparse_matrix *matrix, int64_t to, int64_t from, int64_t count)
{
    const size_t width = type_size(matrix->index_type), size = type_size(matrix->value_type);
    if (to == from)
        return;
    memmove(element_at(matrix->indices, width, to), element_at(matrix->indices, width, from),
            (size_t)count * width);
    if (size)
        memmove(element_at(matrix->values, size, to), element_at(matrix->values, size, from),
                (size_t)count * size);
}

csparse_status refuse_sum(const csparse_matrix *matrix, int64_t line, int64_t index, int64_t count)
{
    const bool by_rows = matrix->layout == CSPARSE_CSR;
    line += matrix->base;
    return fail(CSPARSE_OVER_LIMIT,
                "the sum of the %" PRId64 " entries at row %" PRId64 ", column %" PRId64
                " (counting from %d) does not fit %s",
                count, by_rows ? line : index, by_rows ? index : line, matrix->base,
                csparse_type_name(matrix->value_type));
}

/* Writes the sorted entries [first, end), one for each index, at *to and moves that on. */
SPECIALIZED csparse_status merge_typed(csparse_matrix *matrix, int64_t line, int64_t first,
                                       int64_t end, int64_t *to, csparse_type value_type)
{
    void *indices = matrix->indices, *values = matrix->values;
    const csparse_type type = matrix->index_type;
    int64_t place = *to;
    for (int64_t k = first, next; k < end; k = next, place++) {
        const int64_t index = index_at(indices, type, k);
        next = k + 1;
        while (next < end && index_at(indices, type, next) == index)
            next++;
        if (next - k > 1 && !sum_values(values, value_type, k, next))
            return refuse_sum(matrix, line, index, next - k);
        index_set(indices, type, place, index);
        value_copy(values, place, values, k, type_size(value_type));
    }
    *to = place;
    return CSPARSE_OK;
}

static csparse_status merge_line(csparse_matrix *matrix, int64_t line, int64_t first, int64_t end,
                                 int64_t *to)
{
    switch (matrix->value_type) {
#define MERGE_AS(tag, name, bytes, class)                                                          \
    case tag:                                                                                      \
        return merge_typed(matrix, line, first, end, to, tag);
        EACH_TYPE(MERGE_AS)
#undef MERGE_AS
    default:
        return fail(CSPARSE_BAD_ARGUMENT, "%d is no value type", (int)matrix->value_type);
    }
}

/* Reads and writes only the offsets that end the block's own lines. */
static csparse_status merge_block(void *context, int64_t item, int worker)
{
    const merging *job = context;
    csparse_matrix *matrix = job->matrix;
    block *own = &job->blocks[item];
    int64_t first = own->first_entry, to = first;
    for (int64_t line = own->first_line; line < own[1].first_line; line++) {
        const int64_t end = line_start(matrix, line + 1);
        disorder found = line_disorder(matrix, first, end);
        if (found.falls) {
            TRY(sort_entries(matrix, first, end - first, &job->scratch[worker]));
            found = line_disorder(matrix, first, end);
        }
        if (found.repeats) {
            TRY(merge_line(matrix, line, first, end, &to));
        } else {
            move_entries(matrix, to, first, end - first);
            to += end - first;
        }
        index_set(matrix->offsets, matrix->offset_type, line + 1, to + matrix->base);
        first = end;
    }
    own->kept = to - own->first_entry;
    return CSPARSE_OK;
}

/* Gives back the memory past `bytes`, if the allocator will. */
static void *shrunk(void *array, size_t bytes)
{
    void *smaller = bytes ? realloc(array, bytes) : NULL;
    return smaller ? smaller : array;
}

static void close_gaps(csparse_matrix *matrix, const block *blocks, int64_t count)
{
    int64_t nnz = 0;
    for (const block *own = blocks; own < blocks + count; own++) {
        const int64_t gap = own->first_entry - nnz;
        move_entries(matrix, nnz, own->first_entry, own->kept);
        for (int64_t line = own->first_line + 1; gap > 0 && line <= own[1].first_line; line++)
            index_set(matrix->offsets, matrix->offset_type, line,
                      index_at(matrix->offsets, matrix->offset_type, line) - gap);
        nnz += own->kept;
    }
    if (nnz == matrix->nnz)
        return;
    matrix->nnz = nnz;
    matrix->indices = shrunk(matrix->indices, (size_t)nnz * type_size(matrix->index_type));
    matrix->values = shrunk(matrix->values, (size_t)nnz * type_size(matrix->value_type));
}

csparse_status sort_and_merge(csparse_matrix *matrix, int threads)
{
    bool canonical; /* much quicker to find for the whole than line by line */
    TRY(host_is_canonical(&canonical, matrix, threads));
    if (canonical) {
        matrix_mark_canonical(matrix);
        return CSPARSE_OK;
    }
    const int64_t count = max_i64(1, matrix->nnz / ENTRIES_PER_THREAD);
    threads = cpu_threads(threads, count);
    byte_list scratch[MAX_THREADS];
    memset(scratch, 0, (size_t)threads * sizeof *scratch);
    merging job = {matrix, memory_new((size_t)count + 1, sizeof(block)), scratch};
    if (!job.blocks)
        return CSPARSE_OUT_OF_MEMORY;
    for (int64_t item = 0; item <= count; item++) {
        const int64_t line = part_first_line(matrix, item, count);
        job.blocks[item] = (block){.first_line = line, .first_entry = line_start(matrix, line)};
    }
    const fenv_t callers = float_mode_enter();
    const csparse_status status =
        float_mode_leave(&callers, parallel_for(threads, count, merge_block, &job));
    if (status == CSPARSE_OK) {
        close_gaps(matrix, job.blocks, count);
        matrix_mark_canonical(matrix);
    }
    for (int worker = 0; worker < threads; worker++)
        free(scratch[worker].data);
    free(job.blocks);
    return status;
}

csparse_status canonicalize_host(csparse_matrix **out, const csparse_matrix *matrix, int threads)
{
    *out = NULL;
    const csparse_info info = csparse_get_info(matrix);
    csparse_matrix *made;
    TRY(retype_host(&made, matrix, &info, threads));
    return matrix_publish(out, made, sort_and_merge(made, threads));
}

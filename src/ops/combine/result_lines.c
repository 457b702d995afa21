#include "src/ops/combine/result_lines.h"

#include "src/base/memory.h"
#include "src/base/parallel.h"
#include "src/matrix/retype.h"
#include "src/ops/common/entries.h"

enum {
    PARTS_PER_THREAD = 32 /* equal entry counts are far from equal times in a product */
};

typedef struct building {
    int threads;
    int64_t count;
    result_part *parts; /* [count] */
    result_pass pass;
    const void *context;
} building;

/* The lines before this one, and the entries that they read in turn. */
static int64_t work_before(const combination *c, int64_t line)
{
    return line + line_start(c->left, line) + (c->alpha ? line_start(c->right, line) : 0);
}

static int64_t first_line_of(const combination *c, int64_t part, int64_t parts)
{
    int64_t low = 0, high = info_lines(&c->result);
    const int64_t wanted = part_start(work_before(c, high), part, parts);
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (work_before(c, middle) < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Parts that run together lie far apart, so that two threads seldom fault the same huge page. */
static result_part *take_part(const building *b, int64_t item, int worker)
{
    result_part *part = &b->parts[item % b->threads * (b->count / b->threads) + item / b->threads];
    part->worker = worker;
    return part;
}

static csparse_status count_part(void *context, int64_t item, int worker)
{
    const building *b = context;
    result_part *part = take_part(b, item, worker);
    TRY(b->pass(b->context, part));
    int64_t entries = 0;
    for (int64_t line = part->first_line; line < part->end_line; line++)
        entries += part->lengths[line];
    part->end_entry = entries;
    return CSPARSE_OK;
}

static csparse_status fill_part(void *context, int64_t item, int worker)
{
    const building *b = context;
    const result_part part = *take_part(b, item, worker);
    const csparse_matrix result = *part.result;
    for (int64_t line = part.first_line, k = part.first_entry; line < part.end_line; line++) {
        k += part.lengths[line];
        index_set(result.offsets, result.offset_type, line + 1, k + result.base);
    }
    return b->pass(b->context, &part);
}

static csparse_status allocate(csparse_matrix **out, const building *b, const combination *c)
{
    csparse_info info = c->result;
    for (int64_t i = 0; i < b->count; i++) {
        b->parts[i].first_entry = info.nnz;
        info.nnz = b->parts[i].end_entry += info.nnz;
    }
    info_widen(&info);
    TRY(matrix_allocate(out, &info, c->place));
    index_set((*out)->offsets, info.offset_type, 0, info.settings.base);
    for (int64_t i = 0; i < b->count; i++)
        b->parts[i].result = *out;
    return CSPARSE_OK;
}

csparse_status result_build(csparse_matrix **out, const combination *c, int threads,
                            result_pass count, result_pass fill, const void *context)
{
    building b = {threads, threads > 1 ? threads * PARTS_PER_THREAD : 1, NULL, count, context};
    int64_t *lengths = memory_new((size_t)info_lines(&c->result), sizeof *lengths);
    b.parts = memory_new((size_t)b.count, sizeof *b.parts);
    csparse_status status = lengths && b.parts ? CSPARSE_OK : CSPARSE_OUT_OF_MEMORY;
    for (int64_t i = 0; i < b.count && status == CSPARSE_OK; i++)
        b.parts[i] = (result_part){.first_line = first_line_of(c, i, b.count),
                                   .end_line = first_line_of(c, i + 1, b.count),
                                   .lengths = lengths};
    if (status == CSPARSE_OK)
        status = parallel_for(threads, b.count, count_part, &b);
    if (status == CSPARSE_OK)
        status = allocate(out, &b, c);
    b.pass = fill;
    if (status == CSPARSE_OK)
        status = parallel_for(threads, b.count, fill_part, &b);
    free(b.parts);
    free(lengths);
    return status;
}

#include "serialize/ranks/blocks.h"

#include "src/base/cast.h"
#include "src/base/memory.h"
#include "src/matrix/validate.h"

csparse_status sum_over_ranks(group *g, int64_t *values, int64_t *totals, int count)
{
    memcpy(totals, values, (size_t)count * sizeof *values);
    TRY(g->add_up(g, totals, count));
    for (int i = 0; i < count; i++)
        values[i] = totals[i] - values[i];
    return g->broadcast(g, g->size - 1, totals, (size_t)count * sizeof *totals);
}

/* Starts *whole as the block's info with the whole matrix's settings. */
static csparse_status describe(tiling *t, const group *g, const csparse_matrix *block,
                               const csparse_settings *settings)
{
    REQUIRE(block);
    TRY(matrix_describe(&t->block, block));
    t->whole = t->block;
    if (!settings)
        return t->block.settings.kind == CSPARSE_GENERAL || g->size == 1
                   ? CSPARSE_OK
                   : fail(CSPARSE_BAD_ARGUMENT,
                          "the block is not general, so the whole matrix's settings must be given");
    t->whole.settings = *settings;
    if (settings->base != t->block.settings.base)
        return fail(CSPARSE_BAD_ARGUMENT, "the settings have base %d, but the block has base %d",
                    settings->base, t->block.settings.base);
    return CSPARSE_OK;
}

static csparse_status check_alike(const csparse_info *own, const csparse_info *first)
{
    const bool by_rows = own->layout == CSPARSE_CSR;
    if (own->layout != first->layout)
        return fail(CSPARSE_BAD_ARGUMENT, "the block is %s, but rank 0's is not",
                    by_rows ? "CSR" : "CSC");
    if (info_across(own) != info_across(first))
        return fail(CSPARSE_BAD_ARGUMENT, "the block has %" PRId64 " %s, but rank 0's has %" PRId64,
                    info_across(own), by_rows ? "columns" : "rows", info_across(first));
    for (array_id array = ARRAY_INDICES; array < ARRAY_COUNT; array++)
        if (array_type(own, array) != array_type(first, array))
            return fail(CSPARSE_BAD_ARGUMENT, "the block's %s are %s, but rank 0's are %s",
                        array_name(array), csparse_type_name(array_type(own, array)),
                        csparse_type_name(array_type(first, array)));
    if (own->settings.base != first->settings.base)
        return fail(CSPARSE_BAD_ARGUMENT, "the block has base %d, but rank 0's has base %d",
                    own->settings.base, first->settings.base);
    if (memcmp(&own->settings, &first->settings, sizeof own->settings) != 0)
        return fail(CSPARSE_BAD_ARGUMENT, "the kind, fill or diagonal differs from rank 0's");
    return CSPARSE_OK;
}

csparse_status tile_blocks(tiling *out, group *g, const csparse_matrix *block,
                           const csparse_settings *settings)
{
    TRY(agree(g, describe(out, g, block, settings)));
    csparse_info *whole = &out->whole, first = *whole;
    TRY(g->broadcast(g, 0, &first, sizeof first));
    TRY(agree(g, check_alike(whole, &first)));

    enum {
        LINES,
        ENTRIES,
        WIDE_BLOCKS,
        SUMS
    };
    int64_t before[SUMS] = {info_lines(whole), whole->nnz, whole->offset_type == CSPARSE_I64};
    int64_t total[SUMS];
    TRY(sum_over_ranks(g, before, total, SUMS));
    out->first_line = before[LINES];
    out->first_entry = before[ENTRIES];
    *(whole->layout == CSPARSE_CSR ? &whole->rows : &whole->cols) = total[LINES];
    whole->nnz = total[ENTRIES];
    if (total[WIDE_BLOCKS] > 0 || whole->nnz > INT32_MAX - whole->settings.base)
        whole->offset_type = CSPARSE_I64;
    const csparse_status status = validate_info(whole, CSPARSE_BAD_ARGUMENT);
    return status == CSPARSE_OK ? status : fail_within(status, "the blocks together");
}

csparse_status tile_rows(tiling *out, group *g, csparse_dense rows)
{
    *out = (tiling){.block = {rows.rows, rows.cols, rows.rows * rows.cols, CSPARSE_CSR,
                              .value_type = rows.type},
                    .first_line = rows.rows};
    out->whole = out->block;
    TRY(g->broadcast(g, 0, &out->whole, sizeof out->whole));
    TRY(agree(g, check_alike(&out->block, &out->whole)));
    TRY(sum_over_ranks(g, &out->first_line, &out->whole.rows, 1));
    out->first_entry = out->first_line * rows.cols;
    out->whole.nnz = out->whole.rows * rows.cols;
    /* A vector is the same in both orders, and comes back as csparse_vector makes it. */
    if (rows.cols == 1)
        out->whole.layout = CSPARSE_CSC;
    return CSPARSE_OK;
}

csparse_status shift_offsets(void *to, const csparse_info *whole, const csparse_matrix *block,
                             int64_t first_entry, void *stream)
{
    const csparse_info info = csparse_get_info(block);
    const size_t bytes = (size_t)array_bytes(&info, ARRAY_OFFSETS);
    void *fetched = NULL;
    csparse_status status = CSPARSE_OK;
    if (on_device(block->place)) {
        if (!(fetched = memory_new(1, bytes)))
            return CSPARSE_OUT_OF_MEMORY;
        status = buffer_copy(fetched, csparse_host(NULL), block->offsets,
                             matrix_place(block, stream), bytes);
    }
    if (status == CSPARSE_OK)
        status = cast_indices(to, whole->offset_type, fetched ? fetched : block->offsets,
                              info.offset_type, info_lines(&info) + 1, first_entry, 0, "offsets");
    free(fetched);
    return status;
}

static csparse_status even_start(int64_t *out, const csparse_info *info, int rank, int ranks,
                                 offset_reader read, void *context)
{
    const int64_t ahead = info->nnz / ranks * rank + info->nnz % ranks * rank / ranks;
    int64_t low = rank == ranks ? info_lines(info) : 0, high = rank == 0 ? 0 : info_lines(info);
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        int64_t offset;
        TRY(read(&offset, context, middle));
        if (offset < ahead + info->settings.base)
            low = middle + 1;
        else
            high = middle;
    }
    *out = low;
    return CSPARSE_OK;
}

csparse_status even_range(int64_t *first, int64_t *end, const csparse_info *info, int rank,
                          int ranks, offset_reader read, void *context)
{
    TRY(even_start(first, info, rank, ranks, read, context));
    return even_start(end, info, rank + 1, ranks, read, context);
}

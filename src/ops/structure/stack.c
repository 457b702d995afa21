/* One matrix from a grid of blocks. */
#include "src/base/memory.h"
#include "src/ops/common/prepared_matrix.h"
#include "src/ops/structure/pieces.h"

#include <csparse/structure.h>

enum {
    UNKNOWN = -1
};

typedef struct grid {
    const csparse_matrix *const *blocks; /* [rows][cols] */
    int64_t rows, cols;
    const csparse_matrix *first;
    int64_t *heights, *widths; /* [rows] and [cols]; later, where each begins */
    piece *pieces;             /* for the blocks that are not NULL */
    csparse_matrix **copies;   /* for each piece, NULL unless it had to be expanded or converted */
    int64_t count;
} grid;

static csparse_status agree(int64_t *size, int64_t found, const char *what, const char *within)
{
    if (*size != UNKNOWN && *size != found)
        return fail(CSPARSE_BAD_ARGUMENT,
                    "it has %" PRId64 " %s, but an earlier block in its %s has %" PRId64, found,
                    what, within, *size);
    *size = found;
    return CSPARSE_OK;
}

static csparse_status measure_block(grid *g, const csparse_matrix *block, int64_t i, int64_t j)
{
    csparse_info info;
    TRY(matrix_describe(&info, block));
    if (info.value_type != g->first->value_type)
        return fail(CSPARSE_BAD_ARGUMENT,
                    "it has %s values, but the first block has %s; convert one with csparse_cast",
                    csparse_type_name(info.value_type), csparse_type_name(g->first->value_type));
    if (!same_place(block->place, g->first->place))
        return fail(CSPARSE_BAD_ARGUMENT,
                    "it is on %s, but the first block is on %s; move one with csparse_copy",
                    place_name(block->place).text, place_name(g->first->place).text);
    TRY(agree(&g->heights[i], info.rows, "rows", "block row"));
    return agree(&g->widths[j], info.cols, "columns", "block column");
}

/* Replaces each size by the sum of those before it. */
static csparse_status add_up(int64_t *total, int64_t *sizes, int64_t count, const char *what)
{
    *total = 0;
    for (int64_t i = 0; i < count; i++) {
        const int64_t size = sizes[i];
        if (size == UNKNOWN)
            return fail(CSPARSE_BAD_ARGUMENT,
                        "block %s %" PRId64 " is all NULL, so its size is not known", what, i);
        sizes[i] = *total;
        *total = add_saturated(*total, size);
    }
    if (*total == INT64_MAX)
        return fail(CSPARSE_OVER_LIMIT, "the blocks have too many %ss for a 64-bit index", what);
    return CSPARSE_OK;
}

static csparse_status measure(csparse_info *out, grid *g)
{
    for (int64_t i = 0; i < g->rows + g->cols; i++)
        g->heights[i] = UNKNOWN;
    for (int64_t at = 0; at < g->rows * g->cols; at++) {
        const int64_t i = at / g->cols, j = at % g->cols;
        const csparse_status status =
            g->blocks[at] ? measure_block(g, g->blocks[at], i, j) : CSPARSE_OK;
        if (status != CSPARSE_OK)
            return fail_within(status, "block (%" PRId64 ", %" PRId64 ")", i, j);
    }
    *out = info_as_general(csparse_get_info(g->first));
    TRY(add_up(&out->rows, g->heights, g->rows, "row"));
    return add_up(&out->cols, g->widths, g->cols, "column");
}

static csparse_status stack(csparse_matrix **out, grid *g, void *stream)
{
    csparse_info info;
    TRY(measure(&info, g));
    const csparse_place place = matrix_place(g->first, stream);
    TRY(place_wait(place));
    const bool csr = info.layout == CSPARSE_CSR;
    for (int64_t at = 0; at < g->rows * g->cols; at++) {
        if (!g->blocks[at])
            continue;
        prepared_matrix steps = {.now = g->blocks[at]};
        const csparse_status status = prepared_tidy(&steps, info.layout, false, stream);
        const int64_t row = g->heights[at / g->cols], col = g->widths[at % g->cols];
        g->copies[g->count] = steps.owned;
        g->pieces[g->count++] = (piece){.from = *steps.now,
                                        .lines = matrix_lines(steps.now),
                                        .first_line = csr ? row : col,
                                        .first_index = csr ? col : row};
        TRY(status);
    }
    return join_pieces(out, info, g->pieces, g->count, place);
}

csparse_status csparse_stack(csparse_matrix **out, const csparse_matrix *const *blocks,
                             int64_t block_rows, int64_t block_cols, void *stream)
{
    REQUIRE(out);
    *out = NULL;
    REQUIRE(blocks);
    if (block_rows < 1 || block_cols < 1 || block_rows > INT32_MAX / block_cols)
        return fail(CSPARSE_BAD_ARGUMENT,
                    "the grid is %" PRId64 " x %" PRId64 ", expected from 1 to %d blocks",
                    block_rows, block_cols, INT32_MAX);
    size_t present = 0;
    const csparse_matrix *first = NULL;
    for (int64_t at = 0; at < block_rows * block_cols; at++) {
        present += blocks[at] != NULL;
        first = first ? first : blocks[at];
    }
    if (!first)
        return fail(CSPARSE_BAD_ARGUMENT, "all blocks are NULL");
    grid g = {blocks,
              block_rows,
              block_cols,
              first,
              .heights = memory_new((size_t)(block_rows + block_cols), sizeof(int64_t)),
              .pieces = memory_new(present, sizeof(piece)),
              .copies = memory_new(present, sizeof(csparse_matrix *))};
    csparse_status status = CSPARSE_OUT_OF_MEMORY;
    if (g.heights && g.pieces && g.copies) {
        g.widths = g.heights + block_rows;
        status = stack(out, &g, stream);
    }
    for (int64_t i = 0; i < g.count; i++)
        csparse_destroy(g.copies[i]);
    free(g.heights);
    free(g.pieces);
    free(g.copies);
    return status;
}

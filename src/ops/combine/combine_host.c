/* Each line of a sum or a product is a sum of scaled lines (Gustavson's method). It is gathered in
 * a hash table, so the work space follows the longest line and not the matrix's width. One pass
 * counts the entries, and a second computes them. */
#include "src/base/memory.h"
#include "src/matrix/retype.h"
#include "src/ops/combine/combine.h"
#include "src/ops/common/entries.h"
#include "src/ops/common/number.h"

typedef struct slot {
    int64_t turn; /* it is free unless this is the table's */
    int64_t index;
    uint64_t sum[MAX_VALUE_BYTES / sizeof(uint64_t)];
} slot;

typedef struct line_table {
    slot *slots; /* [1 << bits], at most half of them in use */
    int bits;
    uint64_t seed; /* differs between runs, so that no matrix can be made to collide */
    int64_t turn;
    int64_t *indices; /* [count]: those of the present line */
    int64_t count;
} line_table;

/* The slot that has the index, or else the free one where it belongs. */
static inline slot *find_slot(const line_table *table, int64_t index)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15, mask = ((uint64_t)1 << table->bits) - 1;
    /* One multiplication would send indices at a stride near a Fibonacci number to one slot. */
    const uint64_t mixed = ((uint64_t)index + table->seed) * golden_ratio;
    uint64_t at = (mixed ^ mixed >> 32) * golden_ratio >> (64 - table->bits);
    while (table->slots[at].turn == table->turn && table->slots[at].index != index)
        at = (at + 1) & mask;
    return &table->slots[at];
}

#define NUMBER_LOOPS "src/ops/combine/combine_host_loops.h"
#include "src/ops/common/number_each.h" /* NOLINT(readability-duplicate-include) */

static int64_t line_length(const csparse_matrix *matrix, int64_t line)
{
    return line_start(matrix, line + 1) - line_start(matrix, line);
}

static int64_t count_terms(const combination *c, int64_t line)
{
    const csparse_matrix *left = c->left;
    if (c->alpha)
        return line_length(left, line) + line_length(c->right, line);
    int64_t terms = 0;
    for (int64_t k = line_start(left, line), end = line_start(left, line + 1); k < end; k++)
        terms += line_length(c->right, index_at(left->indices, left->index_type, k) - left->base);
    return terms;
}

static csparse_status make_table(line_table *table, const combination *c)
{
    int64_t longest = 0;
    for (int64_t line = 0; line < info_lines(&c->result); line++)
        longest = max_i64(longest, count_terms(c, line));
    longest = min_i64(longest, info_across(&c->result));
    for (table->bits = 1; (int64_t)1 << table->bits < 2 * longest;)
        table->bits++;
    table->slots = memory_zeroed((size_t)1 << table->bits, sizeof *table->slots);
    table->seed = (uintptr_t)table->slots;
    table->indices = memory_new((size_t)longest, sizeof *table->indices);
    return table->slots && table->indices ? CSPARSE_OK : CSPARSE_OUT_OF_MEMORY;
}

static void gather_line(line_table *table, const combination *c, int64_t line)
{
    const csparse_matrix *left = c->left;
    const csparse_type type = left->value_type;
    table->turn++;
    table->count = 0;
    if (c->alpha) {
        FOR_TYPE(type, add_line)(table, c->alpha, left, line);
        FOR_TYPE(type, add_line)(table, c->beta, c->right, line);
        return;
    }
    for (int64_t k = line_start(left, line), end = line_start(left, line + 1); k < end; k++) {
        const int64_t other = index_at(left->indices, left->index_type, k) - left->base;
        const void *scale = (const char *)left->values + (size_t)k * type_size(type);
        FOR_TYPE(type, add_line)(table, scale, c->right, other);
    }
}

static int compare_indices(const void *a, const void *b)
{
    const int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

static csparse_status compute(csparse_matrix **out, line_table *table, const combination *c)
{
    csparse_info info = c->result;
    const int64_t lines = info_lines(&info), base = info.settings.base;
    for (int64_t line = 0; line < lines; line++) {
        gather_line(table, c, line);
        info.nnz += table->count;
    }
    info_widen(&info);
    TRY(matrix_allocate(out, &info, c->place));
    const csparse_matrix *made = *out;
    const size_t size = type_size(info.value_type);
    index_set(made->offsets, info.offset_type, 0, base);
    for (int64_t line = 0, k = 0; line < lines; line++) {
        gather_line(table, c, line);
        qsort(table->indices, (size_t)table->count, sizeof *table->indices, compare_indices);
        for (int64_t i = 0; i < table->count; i++, k++) {
            index_set(made->indices, info.index_type, k, table->indices[i] + base);
            value_copy(made->values, k, find_slot(table, table->indices[i])->sum, 0, size);
        }
        index_set(made->offsets, info.offset_type, line + 1, k + base);
    }
    return CSPARSE_OK;
}

csparse_status combine_host(csparse_matrix **out, const combination *c)
{
    line_table table = {0};
    csparse_status status = make_table(&table, c);
    if (status == CSPARSE_OK)
        status = compute(out, &table, c);
    free(table.slots);
    free(table.indices);
    return status;
}

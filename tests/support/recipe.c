#include "tests/support/reference.h"

uint64_t next_random(uint64_t *state)
{
    /* SplitMix64 */
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

int64_t random_below(uint64_t *state, int64_t limit)
{
    return (int64_t)(next_random(state) % (uint64_t)limit);
}

recipe with_structure(recipe how, int number)
{
    how.layout = number % 2 ? CSPARSE_CSC : CSPARSE_CSR;
    how.settings.base = number / 2 % 2;
    how.offset_type = number / 4 % 3 > 0 ? CSPARSE_I64 : CSPARSE_I32;
    how.index_type = number / 4 % 3 > 1 ? CSPARSE_I64 : CSPARSE_I32;
    return how;
}

recipe with_storage(recipe how, int number)
{
    how.value_type = (csparse_type)(CSPARSE_PATTERN + number / STRUCTURE_COUNT % 16);
    return with_structure(how, number);
}

recipe with_settings(recipe how, int number)
{
    how.settings.kind = (csparse_kind)(number % 4);
    how.settings.fill = (csparse_fill)(number / 4 % 2);
    how.settings.diagonal = (csparse_diagonal)(number / 8 % 2);
    return how;
}

static csparse_info info_of(recipe how)
{
    const csparse_type index_type = how.index_type ? how.index_type : CSPARSE_I32;
    return (csparse_info){.rows = how.rows,
                          .cols = how.cols,
                          .nnz = how.nnz,
                          .layout = how.layout ? how.layout : CSPARSE_CSR,
                          .offset_type = how.offset_type ? how.offset_type : index_type,
                          .index_type = index_type,
                          .value_type = how.value_type ? how.value_type : CSPARSE_F64,
                          .settings = how.settings};
}

void set_recipe_case(const char *label, recipe how)
{
    const csparse_info info = info_of(how);
    set_case("%s, %" PRId64 " x %" PRId64 " %s, nnz %" PRId64
             ", %s/%s/%s, kind %d, fill %d, diagonal %d, base %d",
             label, info.rows, info.cols, info.layout == CSPARSE_CSR ? "CSR" : "CSC", info.nnz,
             csparse_type_name(info.offset_type), csparse_type_name(info.index_type),
             csparse_type_name(info.value_type), info.settings.kind, info.settings.fill,
             info.settings.diagonal, info.settings.base);
}

static reference allocate(recipe how)
{
    reference r = {.info = info_of(how)};
    const array_sizes sizes = reference_sizes(&r);
    r.offsets = test_new(sizes.offsets, 1);
    r.indices = test_new(sizes.indices, 1);
    r.values = test_new(sizes.values, 1);
    return r;
}

/* Deals the entries out to rows, none of which gets more than `most`. */
static int64_t *random_lengths(int64_t major, int64_t nnz, int64_t most, uint64_t *state)
{
    int64_t *lengths = test_new((size_t)major, sizeof *lengths);
    for (int64_t k = 0; k < nnz; k++) {
        int64_t row = random_below(state, major);
        row -= row % 4 == 1;
        while (lengths[row] == most)
            row = (row + 1) % major;
        lengths[row]++;
    }
    return lengths;
}

static void random_structure(reference *r, bool canonical, uint64_t *state)
{
    const csparse_info *info = &r->info;
    const int64_t major = reference_major(r), base = info->settings.base;
    const int64_t minor = info->layout == CSPARSE_CSR ? info->cols : info->rows;
    assert_true(info->nnz == 0 || (major > 0 && minor > 0));
    assert_true(!canonical || (double)info->nnz <= (double)major * (double)minor);
    int64_t *lengths = random_lengths(major, info->nnz, canonical ? minor : INT64_MAX, state);
    int64_t k = 0;
    for (int64_t row = 0; row < major; row++) {
        put_index(r->offsets, info->offset_type, row, k + base);
        int64_t next = 0;
        for (int64_t left = lengths[row]; left > 0; left--) {
            const int64_t index = canonical ? next + random_below(state, (minor - next) / left)
                                            : random_below(state, minor);
            put_index(r->indices, info->index_type, k++, index + base);
            next = index + 1;
        }
    }
    put_index(r->offsets, info->offset_type, major, k + base);
    free(lengths);
}

static void random_numbers(reference *r, uint64_t *state)
{
    const csparse_type type = r->info.value_type;
    const int64_t least = type >= CSPARSE_U8 && type <= CSPARSE_U64 ? 0 : -4;
    for (int64_t k = 0; k < r->info.nnz; k++) {
        const double real = (double)(least + random_below(state, 5 - least));
        put_value(r->values, type, k, real + I * (double)(random_below(state, 9) - 4));
    }
}

/* In every floating type the first values are -0, a NaN with a full payload, and an explicit 0. */
static void random_bits(reference *r, uint64_t *state)
{
    uint8_t *bytes = r->values;
    const size_t size = reference_sizes(r).values, each = csparse_type_size(r->info.value_type);
    for (size_t i = 0; i < size; i += 8) {
        const uint64_t bits = next_random(state);
        memcpy(bytes + i, &bits, size - i < 8 ? size - i : 8);
    }
    if (each == 0 || r->info.nnz < 3)
        return;
    memset(bytes, 0, 3 * each);
    bytes[each - 1] = 0x80;
    memset(bytes + each, 0xff, each);
}

reference reference_random(recipe how)
{
    reference r = allocate(how);
    random_structure(&r, how.canonical, &how.seed);
    if (how.any_bits)
        random_bits(&r, &how.seed);
    else
        random_numbers(&r, &how.seed);
    return r;
}

reference reference_literal(recipe how, const int64_t *offsets, const int64_t *indices,
                            const double *values)
{
    reference r = allocate(how);
    for (int64_t i = 0; i <= reference_major(&r); i++)
        put_index(r.offsets, r.info.offset_type, i, offsets[i]);
    for (int64_t k = 0; k < how.nnz; k++) {
        put_index(r.indices, r.info.index_type, k, indices[k]);
        put_value(r.values, r.info.value_type, k, values[k]);
    }
    return r;
}

reference reference_example(csparse_layout layout)
{
    const recipe how = {.rows = 2, .cols = 3, .nnz = 3, .layout = layout};
    if (layout == CSPARSE_CSC)
        return reference_literal(how, (int64_t[]){0, 1, 2, 3}, (int64_t[]){0, 1, 0},
                                 (double[]){1, 3, 2});
    return reference_literal(how, (int64_t[]){0, 2, 3}, (int64_t[]){0, 2, 1}, (double[]){1, 2, 3});
}

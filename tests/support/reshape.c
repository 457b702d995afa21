#include "tests/support/reshape.h"

#include "tests/support/gpu.h"

static void *moved_to(csparse_place place, void *bytes, size_t size)
{
    void *copy = place_upload(place, bytes, size);
    free(bytes);
    return copy;
}

csparse_triplets triplets_from(const reference *r, csparse_place place)
{
    const csparse_info *info = &r->info;
    const array_sizes sizes = reference_sizes(r);
    const size_t each = csparse_type_size(info->value_type);
    const int base = info->settings.base;
    void *lines = test_new(sizes.indices, 1), *indices = test_new(sizes.indices, 1);
    char *values = test_new(sizes.values, 1);
    for (int64_t line = 0, k = 0; line < reference_major(r); line++)
        for (; k < get_index(r->offsets, info->offset_type, line + 1) - base; k++) {
            const int64_t to = info->nnz - 1 - k;
            put_index(lines, info->index_type, to, line + base);
            put_index(indices, info->index_type, to, get_index(r->indices, info->index_type, k));
            memcpy(values + (size_t)to * each, (char *)r->values + (size_t)k * each, each);
        }
    const bool by_rows = info->layout == CSPARSE_CSR;
    return (csparse_triplets){
        .rows = info->rows,
        .cols = info->cols,
        .count = info->nnz,
        .row_indices = moved_to(place, by_rows ? lines : indices, sizes.indices),
        .col_indices = moved_to(place, by_rows ? indices : lines, sizes.indices),
        .values = moved_to(place, values, sizes.values),
        .index_type = info->index_type,
        .value_type = info->value_type,
        .base = base,
        .place = place};
}

void triplets_free(csparse_triplets *triplets)
{
    place_free(triplets->place, (void *)triplets->row_indices);
    place_free(triplets->place, (void *)triplets->col_indices);
    place_free(triplets->place, (void *)triplets->values);
}

static size_t misalignment(csparse_type type)
{
    return csparse_type_size(type) / (type == CSPARSE_C64 || type == CSPARSE_C128 ? 2 : 1);
}

size_t block_bytes(csparse_dense block)
{
    const int64_t stretches = block.order == CSPARSE_ROW_MAJOR ? block.rows : block.cols;
    return (size_t)(stretches * block.leading) * csparse_type_size(block.type);
}

csparse_dense poisoned_block(csparse_type type, int64_t rows, int64_t cols, csparse_order order,
                             csparse_place place)
{
    csparse_dense block = csparse_block(type, NULL, rows, cols, order, place);
    block.leading += BLOCK_PADDING;
    const size_t size = block_bytes(block) + misalignment(type);
    void *bytes = memset(test_new(size, 1), POISON, size);
    block.data = (char *)moved_to(place, bytes, size) + misalignment(type);
    return block;
}

void block_free(csparse_dense block)
{
    place_free(block.place, (char *)block.data - misalignment(block.type));
}

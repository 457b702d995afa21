#include "serialize/csp/records/records.h"

#include "src/base/arithmetic.h"
#include "src/matrix/validate.h"

#define TYPE_NAME(tag, name, ...) [tag] = (name),

static const char *const orders[] = {[CSPARSE_CSR] = "row-major", [CSPARSE_CSC] = "column-major"};
static const char *const layouts[] = {[CSPARSE_CSR] = "csr", [CSPARSE_CSC] = "csc"};
static const char *const types[] = {EACH_TYPE(TYPE_NAME)};
static const char *const matrix_kinds[] = {[CSPARSE_GENERAL] = "general",
                                           [CSPARSE_SYMMETRIC] = "symmetric",
                                           [CSPARSE_HERMITIAN] = "hermitian",
                                           [CSPARSE_TRIANGULAR] = "triangular"};
static const char *const fills[] = {[CSPARSE_LOWER] = "lower", [CSPARSE_UPPER] = "upper"};
static const char *const diagonals[] = {[CSPARSE_NON_UNIT] = "non-unit", [CSPARSE_UNIT] = "unit"};

const char *entry_kind_name(csparse_entry_kind kind)
{
    return kind == CSPARSE_ENTRY_MATRIX  ? "sparse matrix"
           : kind == CSPARSE_ENTRY_DENSE ? "dense array"
                                         : "update of values";
}

static void pack_sparse(packer *p, const head *entry)
{
    const csparse_info *info = &entry->info;
    pack_text(p, "nnz");
    (entry->rewritable ? pack_wide_count : pack_count)(p, info->nnz);
    for (array_id array = 0; array < ARRAY_COUNT; array++)
        pack_text_field(p, array_name(array), types[array_type(info, array)]);
    pack_text(p, "descriptor");
    pack_map(p, 4);
    pack_text_field(p, "type", matrix_kinds[info->settings.kind]);
    pack_text_field(p, "fill", fills[info->settings.fill]);
    pack_text_field(p, "diagonal", diagonals[info->settings.diagonal]);
    pack_count_field(p, "base", info->settings.base);
    if (entry->kind == CSPARSE_ENTRY_VALUES) {
        pack_text(p, "pattern");
        pack_hash(p, entry->pattern);
    }
}

void pack_head(packer *p, const head *entry)
{
    static const size_t keys[] = {
        [CSPARSE_ENTRY_MATRIX] = 7, [CSPARSE_ENTRY_DENSE] = 3, [CSPARSE_ENTRY_VALUES] = 8};
    const bool dense = entry->kind == CSPARSE_ENTRY_DENSE;
    start_record(p, (record_kind)entry->kind,
                 keys[entry->kind] + label_keys(entry->label) + shared_memory_keys(&entry->shared));
    pack_text_field(p, "layout", (dense ? orders : layouts)[entry->info.layout]);
    pack_text(p, "shape");
    pack_array(p, 2);
    pack_count(p, entry->info.rows);
    pack_count(p, entry->info.cols);
    if (dense)
        pack_text_field(p, "values", types[entry->info.value_type]);
    else
        pack_sparse(p, entry);
    pack_label(p, entry->label);
    pack_shared_memory(p, &entry->shared);
}

static csparse_status parse_descriptor(csparse_settings *out, const msgpack_object *record)
{
    const msgpack_object *map;
    int kind, fill, diagonal;
    int64_t base;
    TRY(field_get(&map, record, "descriptor", MSGPACK_OBJECT_MAP));
    TRY(field_choice(&kind, map, "type", NAME_LIST(matrix_kinds)));
    TRY(field_choice(&fill, map, "fill", NAME_LIST(fills)));
    TRY(field_choice(&diagonal, map, "diagonal", NAME_LIST(diagonals)));
    TRY(field_count(&base, map, "base"));
    if (base > 1)
        return fail(CSPARSE_CORRUPT, "\"base\" is %" PRId64 ", expected 0 or 1", base);
    *out = (csparse_settings){(csparse_kind)kind, (csparse_fill)fill, (csparse_diagonal)diagonal,
                              (int32_t)base};
    return CSPARSE_OK;
}

static csparse_status parse_type(csparse_type *out, const msgpack_object *map, array_id array)
{
    int type;
    TRY(field_choice(&type, map, array_name(array), NAME_LIST(types)));
    *out = (csparse_type)type;
    return CSPARSE_OK;
}

static csparse_status parse_sparse(head *out, const msgpack_object *map)
{
    TRY(parse_type(&out->info.offset_type, map, ARRAY_OFFSETS));
    TRY(parse_type(&out->info.index_type, map, ARRAY_INDICES));
    TRY(field_count(&out->info.nnz, map, "nnz"));
    TRY(parse_descriptor(&out->info.settings, map));
    if (out->kind == CSPARSE_ENTRY_VALUES)
        TRY(field_hash(&out->pattern, map, "pattern"));
    TRY(validate_info(&out->info, CSPARSE_CORRUPT));
    return parse_shared_memory(&out->shared, map, &out->info);
}

static csparse_status count_dense(csparse_info *info)
{
    if (info->value_type == CSPARSE_PATTERN)
        return fail(CSPARSE_CORRUPT, "a dense array cannot be a pattern");
    info->nnz = multiply_saturated(info->rows, info->cols);
    if (array_bytes(info, ARRAY_VALUES) == INT64_MAX)
        return fail(CSPARSE_OVER_LIMIT, "a %" PRId64 " x %" PRId64 " array passes 2^63 bytes",
                    info->rows, info->cols);
    return CSPARSE_OK;
}

csparse_status parse_head(head *out, byte_list *storage, csparse_entry_kind kind,
                          const msgpack_object *map)
{
    const bool dense = kind == CSPARSE_ENTRY_DENSE;
    const msgpack_object *shape;
    int layout;
    TRY(field_choice(&layout, map, "layout", dense ? NAME_LIST(orders) : NAME_LIST(layouts)));
    *out = (head){.kind = kind, .info.layout = (csparse_layout)layout};
    TRY(parse_type(&out->info.value_type, map, ARRAY_VALUES));
    TRY(field_find(&shape, map, "shape"));
    TRY(value_tuple(shape, "shape", 2));
    TRY(value_count(&out->info.rows, &shape->via.array.ptr[0], "rows"));
    TRY(value_count(&out->info.cols, &shape->via.array.ptr[1], "cols"));
    TRY(parse_label(&out->label, storage, map));
    return dense ? count_dense(&out->info) : parse_sparse(out, map);
}

/* A matrix's arrays as DLPack tensors, and tensors as a matrix. */
#include "src/base/memory.h"
#include "src/matrix/dlpack_abi.h"
#include "src/matrix/matrix.h"

#include <csparse/dense.h>
#include <csparse/dlpack.h>

_Static_assert((int)CSPARSE_ARRAY_OFFSETS == ARRAY_OFFSETS &&
                   (int)CSPARSE_ARRAY_INDICES == ARRAY_INDICES &&
                   (int)CSPARSE_ARRAY_VALUES == ARRAY_VALUES,
               "the two enumerations of the arrays agree");

static uint8_t code_of(csparse_type type)
{
    static const uint8_t codes[] = {[CLASS_BOOL] = DL_BOOL,
                                    [CLASS_SIGNED] = DL_SIGNED,
                                    [CLASS_UNSIGNED] = DL_UNSIGNED,
                                    [CLASS_REAL] = DL_FLOAT,
                                    [CLASS_COMPLEX] = DL_COMPLEX};
    return type == CSPARSE_BF16 ? DL_BFLOAT : codes[class_of(type)];
}

/* ---- Export ---- */

/* One allocation holds a tensor in both forms, of which one is handed out. */
typedef struct exported {
    dl_versioned versioned;
    dl_legacy legacy;
    int64_t length, stride;
    csparse_matrix *matrix;
} exported;

static void release_export(exported *made)
{
    csparse_destroy(made->matrix);
    free(made);
}

static void delete_versioned(dl_versioned *self)
{
    release_export(self->context);
}

static void delete_legacy(dl_legacy *self)
{
    release_export(self->context);
}

static csparse_status export_array(exported **out, csparse_matrix *matrix, csparse_array which,
                                   void *stream)
{
    csparse_info info;
    TRY(matrix_describe(&info, matrix));
    if ((unsigned)which >= ARRAY_COUNT)
        return fail(CSPARSE_BAD_ARGUMENT, "array is %d, expected a csparse_array", (int)which);
    const array_id array = (array_id)which;
    const csparse_type type = array_type(&info, array);
    if (type == CSPARSE_PATTERN)
        return fail(CSPARSE_UNSUPPORTED,
                    "a pattern matrix has no values; csparse_cast gives it some");
    TRY(place_wait(matrix_place(matrix, stream)));
    if (array == ARRAY_VALUES && !matrix->read_only)
        TRY(matrix_check_writable(matrix));
    exported *made = memory_new(1, sizeof *made);
    if (!made)
        return CSPARSE_OUT_OF_MEMORY;

    const int64_t length = array_length(&info, array);
    const dl_tensor tensor = {.data = length > 0 ? matrix_array(matrix, array) : NULL,
                              .device_type = on_device(matrix->place) ? DL_CUDA : DL_CPU,
                              .device_id = matrix->place.device,
                              .dimensions = 1,
                              .code = code_of(type),
                              .bits = (uint8_t)(8 * type_size(type)),
                              .lanes = 1,
                              .shape = &made->length,
                              .strides = &made->stride};
    const bool read_only = array != ARRAY_VALUES || matrix->read_only;
    *made = (exported){
        .versioned = {DL_MAJOR, 0, made, delete_versioned, read_only ? DL_READ_ONLY : 0, tensor},
        .legacy = {tensor, made, delete_legacy},
        .length = length,
        .stride = 1,
        .matrix = matrix_retain(matrix)};
    *out = made;
    return CSPARSE_OK;
}

csparse_status csparse_to_dlpack(dl_versioned **out, csparse_matrix *matrix, csparse_array array,
                                 void *stream)
{
    REQUIRE(out);
    *out = NULL;
    exported *made;
    TRY(export_array(&made, matrix, array, stream));
    *out = &made->versioned;
    return CSPARSE_OK;
}

csparse_status csparse_to_dlpack_legacy(dl_legacy **out, csparse_matrix *matrix,
                                        csparse_array array, void *stream)
{
    REQUIRE(out);
    *out = NULL;
    REQUIRE(matrix);
    if (array == CSPARSE_ARRAY_VALUES && matrix->read_only)
        return fail(CSPARSE_UNSUPPORTED, "the values are read-only, which a legacy tensor cannot "
                                         "say; use csparse_to_dlpack");
    exported *made;
    TRY(export_array(&made, matrix, array, stream));
    *out = &made->legacy;
    return CSPARSE_OK;
}

/* ---- Import ---- */

/* The tensors under a matrix, by array_id. Those of the other form are NULL. */
typedef struct imported {
    dl_versioned *versioned[ARRAY_COUNT];
    dl_legacy *legacy[ARRAY_COUNT];
} imported;

static void release_import(void *context)
{
    imported *held = context;
    for (array_id array = 0; array < ARRAY_COUNT; array++) {
        if (held->versioned[array] && held->versioned[array]->deleter)
            held->versioned[array]->deleter(held->versioned[array]);
        if (held->legacy[array] && held->legacy[array]->deleter)
            held->legacy[array]->deleter(held->legacy[array]);
    }
    free(held);
}

static const dl_tensor *tensor_of(const imported *given, array_id array)
{
    if (given->versioned[array])
        return &given->versioned[array]->tensor;
    return given->legacy[array] ? &given->legacy[array]->tensor : NULL;
}

static csparse_status read_type(csparse_type *out, const dl_tensor *tensor)
{
    for (csparse_type type = CSPARSE_BOOL; type_is_valid(type); type++) {
        *out = type;
        if (tensor->code == code_of(type) && tensor->bits == 8 * type_size(type) &&
            tensor->lanes == 1)
            return CSPARSE_OK;
    }
    return fail(CSPARSE_UNSUPPORTED, "no csparse_type has DLPack code %d, %d bits and %d lanes",
                tensor->code, tensor->bits, tensor->lanes);
}

static csparse_status read_place(csparse_place *out, const dl_tensor *tensor, void *stream)
{
    if (tensor->device_type == DL_CPU || tensor->device_type == DL_CUDA_PINNED)
        *out = csparse_host(stream);
    else if (tensor->device_type == DL_CUDA || tensor->device_type == DL_CUDA_MANAGED)
        *out = csparse_cuda(tensor->device_id, stream);
    else
        return fail(CSPARSE_UNSUPPORTED, "the DLPack device type is %d, expected the CPU or CUDA",
                    tensor->device_type);
    return CSPARSE_OK;
}

static csparse_status read_vector(csparse_dense *out, const imported *given, array_id array,
                                  void *stream)
{
    const dl_versioned *versioned = given->versioned[array];
    if (versioned && versioned->major != DL_MAJOR)
        return fail(versioned->major > DL_MAJOR ? CSPARSE_NEWER_VERSION : CSPARSE_BAD_ARGUMENT,
                    "the DLPack major version is %" PRIu32 ", expected %d", versioned->major,
                    DL_MAJOR);
    const dl_tensor *tensor = tensor_of(given, array);
    REQUIRE(tensor);
    for (array_id other = 0; other < array; other++)
        if (tensor == tensor_of(given, other))
            return fail(CSPARSE_BAD_ARGUMENT, "the tensor was already given for the %s",
                        array_name(other));
    if (tensor->dimensions != 1)
        return fail(CSPARSE_BAD_ARGUMENT, "the tensor has %d dimensions, expected 1",
                    tensor->dimensions);
    REQUIRE(tensor->shape);
    out->rows = tensor->shape[0];
    if (out->rows < 0)
        return fail(CSPARSE_BAD_ARGUMENT, "the length is %" PRId64 ", expected 0 or more",
                    out->rows);
    if (out->rows > 1 && tensor->strides && tensor->strides[0] != 1)
        return fail(CSPARSE_UNSUPPORTED,
                    "the stride is %" PRId64 ", expected 1; make a contiguous copy",
                    tensor->strides[0]);
    if (tensor->byte_offset > UINTPTR_MAX - (uintptr_t)tensor->data)
        return fail(CSPARSE_BAD_ARGUMENT, "the byte offset %" PRIu64 " passes the end of memory",
                    tensor->byte_offset);
    out->data = tensor->data ? (uint8_t *)tensor->data + tensor->byte_offset : NULL;
    TRY(read_type(&out->type, tensor));
    return read_place(&out->place, tensor, stream);
}

/* Completes `arrays`, which has the shape, the base and the stream. */
static csparse_status read_arrays(csparse_arrays *arrays, csparse_layout layout,
                                  const imported *given)
{
    csparse_dense vectors[ARRAY_COUNT] = {[ARRAY_VALUES].type = CSPARSE_PATTERN};
    const csparse_dense *offsets = &vectors[ARRAY_OFFSETS], *indices = &vectors[ARRAY_INDICES];
    const csparse_dense *values = &vectors[ARRAY_VALUES];
    const array_id count = tensor_of(given, ARRAY_VALUES) ? ARRAY_COUNT : ARRAY_VALUES;
    for (array_id array = 0; array < count; array++) {
        const csparse_status status =
            read_vector(&vectors[array], given, array, arrays->place.stream);
        if (status != CSPARSE_OK)
            return fail_within(status, "%s", array_name(array));
        if (vectors[array].place.memory != offsets->place.memory ||
            vectors[array].place.device != offsets->place.device)
            return fail(CSPARSE_BAD_ARGUMENT, "the %s are not on the same device as the offsets",
                        array_name(array));
    }
    const int64_t lines = layout == CSPARSE_CSR ? arrays->rows : arrays->cols;
    if (offsets->rows - 1 != lines)
        return fail(CSPARSE_BAD_ARGUMENT,
                    "there are %" PRId64 " offsets, expected one more than the %" PRId64 " %s",
                    offsets->rows, lines, layout == CSPARSE_CSR ? "rows" : "columns");
    if (count == ARRAY_COUNT && values->rows != indices->rows)
        return fail(CSPARSE_BAD_ARGUMENT, "there are %" PRId64 " values for %" PRId64 " indices",
                    values->rows, indices->rows);
    arrays->nnz = indices->rows;
    arrays->offsets = offsets->data;
    arrays->indices = indices->data;
    arrays->values = values->data;
    arrays->offset_type = offsets->type;
    arrays->index_type = indices->type;
    arrays->value_type = values->type;
    arrays->place = offsets->place;
    return CSPARSE_OK;
}

static csparse_status import_matrix(csparse_matrix **out, csparse_layout layout, int64_t rows,
                                    int64_t cols, int base, imported given, void *stream)
{
    REQUIRE(out);
    *out = NULL;
    if (layout != CSPARSE_CSR && layout != CSPARSE_CSC)
        return fail(CSPARSE_BAD_ARGUMENT, "layout is %d, expected CSPARSE_CSR or CSPARSE_CSC",
                    (int)layout);
    csparse_arrays arrays = {.rows = rows, .cols = cols, .base = base, .place.stream = stream};
    TRY(read_arrays(&arrays, layout, &given));
    imported *held = memory_new(1, sizeof *held);
    if (!held)
        return CSPARSE_OUT_OF_MEMORY;
    *held = given;
    const csparse_status status = (layout == CSPARSE_CSR ? csparse_csr_borrow : csparse_csc_borrow)(
        out, &arrays, release_import, held);
    if (status != CSPARSE_OK) {
        free(held);
        return status;
    }
    const dl_versioned *values = given.versioned[ARRAY_VALUES];
    (*out)->read_only = values && (values->flags & DL_READ_ONLY);
    return CSPARSE_OK;
}

csparse_status csparse_from_dlpack(csparse_matrix **out, csparse_layout layout, int64_t rows,
                                   int64_t cols, int base, dl_versioned *offsets,
                                   dl_versioned *indices, dl_versioned *values, void *stream)
{
    const imported given = {.versioned = {offsets, indices, values}};
    return import_matrix(out, layout, rows, cols, base, given, stream);
}

csparse_status csparse_from_dlpack_legacy(csparse_matrix **out, csparse_layout layout, int64_t rows,
                                          int64_t cols, int base, dl_legacy *offsets,
                                          dl_legacy *indices, dl_legacy *values, void *stream)
{
    const imported given = {.legacy = {offsets, indices, values}};
    return import_matrix(out, layout, rows, cols, base, given, stream);
}

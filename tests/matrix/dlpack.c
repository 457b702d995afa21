/* Bad tensors and lifetimes. tests/python/test_dlpack.py checks the structs against other
 * libraries. */
#include "src/matrix/dlpack_abi.h"
#include "tests/support/gpu.h"
#include "tests/support/reference.h"

TEST_SUITE(dlpack);
TEST_SUITE(gpu_dlpack);

/* [[1, 0, 2], [0, 3, 0]] as three tensors with NULL strides, which count their deletions. */
typedef struct producer {
    int32_t offsets[3], indices[3];
    double values[3];
    int64_t lengths[3];
    int deleted[3];
    dl_versioned managed[3];
} producer;

static void count_deletion(dl_versioned *self)
{
    ++*(int *)self->context;
}

static void produce(producer *p)
{
    *p = (producer){
        .offsets = {0, 2, 3}, .indices = {0, 2, 1}, .values = {1, 2, 3}, .lengths = {3, 3, 3}};
    void *data[] = {p->offsets, p->indices, p->values};
    for (int i = 0; i < 3; i++)
        p->managed[i] = (dl_versioned){.major = 1,
                                       .context = &p->deleted[i],
                                       .deleter = count_deletion,
                                       .tensor = {.data = data[i],
                                                  .device_type = DL_CPU,
                                                  .dimensions = 1,
                                                  .code = i == 2 ? DL_FLOAT : DL_SIGNED,
                                                  .bits = i == 2 ? 64 : 32,
                                                  .lanes = 1,
                                                  .shape = &p->lengths[i]}};
}

static csparse_status consume(csparse_matrix **out, producer *p)
{
    return csparse_from_dlpack(out, CSPARSE_CSR, 2, 3, 0, &p->managed[0], &p->managed[1],
                               &p->managed[2], NULL);
}

static void assert_deleted(const producer *p, int times)
{
    for (int i = 0; i < 3; i++)
        assert_equal(p->deleted[i], times);
}

/* Also mends the producer for the next case. */
static void assert_refused(producer *p, csparse_status status, const char *words)
{
    set_case("%s", words);
    csparse_matrix *matrix = (csparse_matrix *)p;
    assert_fails(consume(&matrix, p), status, words);
    assert_true(matrix == NULL);
    assert_deleted(p, 0);
    produce(p);
}

Test(dlpack, bad_tensors_are_named_and_stay_with_the_caller)
{
    producer p;
    produce(&p);
    dl_tensor *indices = &p.managed[1].tensor, *values = &p.managed[2].tensor;
    p.managed[1].major = 2;
    assert_refused(&p, CSPARSE_NEWER_VERSION, "indices: the DLPack major version is 2");
    values->dimensions = 2;
    assert_refused(&p, CSPARSE_BAD_ARGUMENT, "values: the tensor has 2 dimensions");
    values->shape = NULL;
    assert_refused(&p, CSPARSE_BAD_ARGUMENT, "shape is NULL");
    values->strides = (int64_t[]){-1};
    assert_refused(&p, CSPARSE_UNSUPPORTED, "values: the stride is -1");
    values->lanes = 2;
    assert_refused(&p, CSPARSE_UNSUPPORTED, "2 lanes");
    values->bits = 8;
    assert_refused(&p, CSPARSE_UNSUPPORTED, "code 2, 8 bits");
    values->device_type = 10;
    assert_refused(&p, CSPARSE_UNSUPPORTED, "device type is 10");
    values->device_type = DL_CUDA;
    assert_refused(&p, CSPARSE_BAD_ARGUMENT, "values are not on the same device");
    values->byte_offset = 4;
    assert_refused(&p, CSPARSE_BAD_ARGUMENT, "values is not aligned");
    values->byte_offset = UINT64_MAX - 7;
    assert_refused(&p, CSPARSE_BAD_ARGUMENT, "passes the end of memory");
    values->data = NULL;
    values->byte_offset = 8;
    assert_refused(&p, CSPARSE_BAD_ARGUMENT, "values is NULL");
    indices->code = DL_UNSIGNED;
    assert_refused(&p, CSPARSE_BAD_ARGUMENT, "u32");
    p.lengths[0] = 2;
    assert_refused(&p, CSPARSE_BAD_ARGUMENT, "2 offsets, expected one more than the 2 rows");
    p.lengths[1] = -1;
    assert_refused(&p, CSPARSE_BAD_ARGUMENT, "indices: the length is -1");
    p.lengths[2] = 2;
    assert_refused(&p, CSPARSE_BAD_ARGUMENT, "2 values for 3 indices");
    p.indices[1] = 3;
    assert_refused(&p, CSPARSE_BAD_ARGUMENT, "is 3");
}

Test(dlpack, bad_arguments_are_refused)
{
    producer p;
    produce(&p);
    csparse_matrix *matrix;
    dl_versioned *offsets = &p.managed[0], *indices = &p.managed[1], *out = offsets;
    assert_fails(consume(NULL, &p), CSPARSE_BAD_ARGUMENT, "out is NULL");
    assert_fails(csparse_from_dlpack(&matrix, 0, 2, 3, 0, offsets, indices, NULL, NULL),
                 CSPARSE_BAD_ARGUMENT, "layout is 0");
    assert_fails(csparse_from_dlpack(&matrix, CSPARSE_CSR, 2, 3, 0, offsets, NULL, NULL, NULL),
                 CSPARSE_BAD_ARGUMENT, "indices: tensor is NULL");
    assert_fails(
        csparse_from_dlpack(&matrix, CSPARSE_CSR, 2, 3, 0, offsets, indices, indices, NULL),
        CSPARSE_BAD_ARGUMENT, "already given for the indices");
    assert_fails(csparse_to_dlpack(&out, NULL, CSPARSE_ARRAY_VALUES, NULL), CSPARSE_BAD_ARGUMENT,
                 "matrix is NULL");
    assert_true(out == NULL);

    assert_ok(csparse_from_dlpack(&matrix, CSPARSE_CSR, 2, 3, 0, offsets, indices, NULL, NULL));
    assert_fails(csparse_to_dlpack(&out, matrix, 3, NULL), CSPARSE_BAD_ARGUMENT, "array is 3");
    assert_fails(csparse_to_dlpack(&out, matrix, CSPARSE_ARRAY_VALUES, NULL), CSPARSE_UNSUPPORTED,
                 "pattern");
    csparse_destroy(matrix);
    assert_bytes(p.deleted, ((int[]){1, 1, 0}), sizeof p.deleted);
}

Test(dlpack, byte_offsets_null_strides_and_null_deleters_are_honoured)
{
    producer p;
    produce(&p);
    for (int i = 0; i < 3; i++) {
        dl_tensor *tensor = &p.managed[i].tensor;
        tensor->byte_offset = (uint64_t)((char *)tensor->data - (char *)&p);
        tensor->data = &p;
        p.managed[i].deleter = NULL;
    }
    csparse_matrix *matrix;
    assert_ok(consume(&matrix, &p));
    reference expected = reference_example(CSPARSE_CSR);
    assert_matches(matrix, &expected);
    assert_true(csparse_mutable_values(matrix) == p.values);
    csparse_destroy(matrix);
    reference_free(&expected);
}

Test(dlpack, tensors_are_deleted_once_by_the_last_owner)
{
    for (int last = 0; last < 3; last++) {
        producer p;
        produce(&p);
        csparse_matrix *matrix;
        dl_versioned *versioned;
        dl_legacy *legacy;
        assert_ok(consume(&matrix, &p));
        assert_ok(csparse_to_dlpack(&versioned, matrix, CSPARSE_ARRAY_INDICES, NULL));
        assert_ok(csparse_to_dlpack_legacy(&legacy, matrix, CSPARSE_ARRAY_VALUES, NULL));
        for (int turn = 1; turn <= 3; turn++) {
            assert_deleted(&p, 0);
            if ((last + turn) % 3 == 0)
                csparse_destroy(matrix);
            else if ((last + turn) % 3 == 1)
                versioned->deleter(versioned);
            else
                legacy->deleter(legacy);
        }
        assert_deleted(&p, 1);
    }
}

Test(dlpack, an_empty_tensor_has_null_data_and_written_strides)
{
    reference r = reference_random((recipe){.rows = 2, .cols = 3, .value_type = CSPARSE_BF16});
    csparse_matrix *matrix = matrix_from(&r, csparse_host(NULL));
    dl_versioned *values;
    assert_ok(csparse_to_dlpack(&values, matrix, CSPARSE_ARRAY_VALUES, NULL));
    csparse_destroy(matrix);
    assert_true(values->tensor.data == NULL);
    assert_equal(values->tensor.shape[0], 0);
    assert_equal(values->tensor.strides[0], 1);
    assert_equal(values->tensor.code, 4);
    values->deleter(values);
    reference_free(&r);
}

Test(gpu_dlpack, host_memory_that_claims_to_be_on_the_device_is_refused)
{
    require_gpu();
    producer p;
    produce(&p);
    for (int i = 0; i < 3; i++)
        p.managed[i].tensor.device_type = DL_CUDA;
    assert_refused(&p, CSPARSE_BAD_ARGUMENT, "offsets is host memory");
}

Test(gpu_dlpack, an_export_follows_its_stream_and_outlives_the_matrix)
{
    const csparse_place gpu = require_gpu(), other_stream = csparse_cuda(0, NULL);
    reference r = reference_example(CSPARSE_CSR);
    csparse_matrix *matrix = matrix_from(&r, gpu);
    const double changed[] = {7, 8, 9};
    void *source = place_upload(gpu, changed, sizeof changed);
    stall_stream(gpu, 100);
    assert_ok(csparse_set_values_async(matrix, source, gpu));
    dl_versioned *values;
    assert_ok(csparse_to_dlpack(&values, matrix, CSPARSE_ARRAY_VALUES, gpu.stream));
    csparse_destroy(matrix);
    void *found = place_download(other_stream, values->tensor.data, sizeof changed);
    assert_bytes(found, changed, sizeof changed);
    free(found);
    values->deleter(values);
    place_free(gpu, source);
    reference_free(&r);
}

/* The other process. It shares nothing with the sender but the bytes.
 *
 *     csparse_receiver host|gpu|sum PATH|-...
 *
 * It loads each file, or receives until standard input ends. For each matrix it writes to standard
 * output a csparse_info and the three raw arrays. With CUDA, the settings in that info are read
 * with cuSPARSE's getters. `sum` loads to the GPU and writes A + 2 A, from csrgeam2 with A's
 * descriptor. */
#include <csparse/csparse.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MUST(call) must((int)(call), #call)

static void must(int status, const char *call)
{
    if (status == 0)
        return;
    fprintf(stderr, "%s gave %d: %s\n", call, status, csparse_last_error());
    exit(1);
}

static void emit(const void *bytes, size_t size)
{
    MUST(size && fwrite(bytes, size, 1, stdout) != 1);
}

#if HAS_CUDA
#include <csparse/cuda.h>

static csparse_settings settings_of(const csparse_matrix *matrix)
{
    cusparseMatDescr_t descr = csparse_mat_descr(matrix);
    const cusparseMatrixType_t type = cusparseGetMatType(descr);
    return (csparse_settings){
        type == CUSPARSE_MATRIX_TYPE_SYMMETRIC    ? CSPARSE_SYMMETRIC
        : type == CUSPARSE_MATRIX_TYPE_HERMITIAN  ? CSPARSE_HERMITIAN
        : type == CUSPARSE_MATRIX_TYPE_TRIANGULAR ? CSPARSE_TRIANGULAR
                                                  : CSPARSE_GENERAL,
        cusparseGetMatFillMode(descr) == CUSPARSE_FILL_MODE_UPPER ? CSPARSE_UPPER : CSPARSE_LOWER,
        cusparseGetMatDiagType(descr) == CUSPARSE_DIAG_TYPE_UNIT ? CSPARSE_UNIT : CSPARSE_NON_UNIT,
        cusparseGetMatIndexBase(descr) == CUSPARSE_INDEX_BASE_ONE};
}

static void emit_from_device(const void *data, size_t size)
{
    void *bytes = malloc(size + 1);
    MUST(!bytes);
    if (size)
        MUST(cudaMemcpy(bytes, data, size, cudaMemcpyDeviceToHost));
    emit(bytes, size);
    free(bytes);
}

/* For canonical CSR with 32-bit indices and f64 values. */
static void emit_sum(const csparse_matrix *matrix)
{
    const csparse_arrays a = csparse_get_arrays(matrix);
    const int m = (int)a.rows, n = (int)a.cols, nnz = (int)a.nnz;
    const size_t sizes[] = {4 * (size_t)(m + 1), 4 * (size_t)nnz, 8 * (size_t)nnz};
    const double one = 1, two = 2;
    cusparseMatDescr_t descr = csparse_mat_descr(matrix);
    cusparseHandle_t handle;
    void *c[3], *workspace;
    size_t size;
    int found;
    MUST(cusparseCreate(&handle));
    for (int i = 0; i < 3; i++)
        MUST(cudaMalloc(&c[i], sizes[i]));
    MUST(cusparseDcsrgeam2_bufferSizeExt(handle, m, n, &one, descr, nnz, a.values, a.offsets,
                                         a.indices, &two, descr, nnz, a.values, a.offsets,
                                         a.indices, descr, c[2], c[0], c[1], &size));
    MUST(cudaMalloc(&workspace, size));
    MUST(cusparseXcsrgeam2Nnz(handle, m, n, descr, nnz, a.offsets, a.indices, descr, nnz, a.offsets,
                              a.indices, descr, c[0], &found, workspace));
    MUST(found != nnz);
    MUST(cusparseDcsrgeam2(handle, m, n, &one, descr, nnz, a.values, a.offsets, a.indices, &two,
                           descr, nnz, a.values, a.offsets, a.indices, descr, c[2], c[0], c[1],
                           workspace));
    for (int i = 0; i < 3; i++) {
        emit_from_device(c[i], sizes[i]);
        MUST(cudaFree(c[i]));
    }
    MUST(cudaFree(workspace));
    MUST(cusparseDestroy(handle));
}
#else
/* Nothing loads to a GPU in this build. */
#define settings_of(matrix) csparse_get_info(matrix).settings
#define emit_from_device emit
#define emit_sum(matrix) abort()
#endif

static void emit_arrays(const csparse_matrix *matrix, csparse_info info)
{
    const csparse_arrays a = csparse_get_arrays(matrix);
    const void *arrays[] = {a.offsets, a.indices, a.values};
    const int64_t major = info.layout == CSPARSE_CSR ? a.rows : a.cols;
    const size_t sizes[] = {(size_t)(major + 1) * csparse_type_size(a.offset_type),
                            (size_t)a.nnz * csparse_type_size(a.index_type),
                            (size_t)a.nnz * csparse_type_size(a.value_type)};
    void (*const emitters[])(const void *, size_t) = {emit, emit_from_device};
    for (int i = 0; i < 3; i++)
        emitters[a.place.memory](arrays[i], sizes[i]);
}

static void receive(const char *mode, const char *path, bool *more)
{
    csparse_read_options options = CSPARSE_READ_OPTIONS_INIT;
    if (strcmp(mode, "host") != 0)
        options.place = csparse_cuda(0, NULL);
    const bool is_stream = strcmp(path, "-") == 0;
    csparse_matrix *matrix;
    const csparse_status status =
        is_stream ? csparse_recv(&matrix, 0, &options) : csparse_load(&matrix, path, &options);
    *more = is_stream && status == CSPARSE_OK;
    if (is_stream && status == CSPARSE_END_OF_STREAM)
        return;
    MUST(status);
    MUST(csparse_get_arrays(matrix).place.memory != options.place.memory);
    csparse_info info = csparse_get_info(matrix);
    info.settings = settings_of(matrix);
    emit(&info, sizeof info);
    if (strcmp(mode, "sum") == 0)
        emit_sum(matrix);
    else
        emit_arrays(matrix, info);
    csparse_destroy(matrix);
}

int main(int count, char **arguments)
{
    MUST(count < 3);
    for (int i = 2; i < count; i++)
        for (bool more = true; more;)
            receive(arguments[1], arguments[i], &more);
    return fflush(stdout) != 0;
}

#include "tests/threads/uses.h"

#include <limits.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#define WRONG CSPARSE_SINGULAR /* which none of these calls gives */

subject subject_new(int64_t side, csparse_kind kind, csparse_place place)
{
    subject s = {reference_stencil((recipe){0}, side), .place = place, .folder = temp_path(".")};
    s.stored.info.settings.kind = kind;
    s.matrix = matrix_from(&s.stored, place);
    s.row_sums = test_new((size_t)s.stored.info.rows, sizeof *s.row_sums);
    const int32_t *offsets = s.stored.offsets, *indices = s.stored.indices;
    const double *values = s.stored.values;
    for (int32_t row = 0; row < s.stored.info.rows; row++)
        for (int32_t k = offsets[row]; k < offsets[row + 1]; k++) {
            s.row_sums[row] += indices[k] <= row ? values[k] : 0;
            s.row_sums[indices[k]] += indices[k] < row ? values[k] : 0;
        }
    return s;
}

void subject_free(subject *s)
{
    csparse_destroy(s->matrix);
    reference_free(&s->stored);
    free(s->row_sums);
}

/* Each row's sum, as a product with ones or as a reduction. */
static csparse_status check_sums(const subject *s, const csparse_matrix *matrix, bool by_product)
{
    const int64_t rows = s->stored.info.rows;
    const size_t bytes = (size_t)rows * sizeof(double);
    const double one = 1, zero = 0;
    double *ones = test_new(1, bytes);
    for (int64_t i = 0; i < rows; i++)
        ones[i] = 1;
    const csparse_dense x =
        csparse_vector(CSPARSE_F64, place_upload(s->place, ones, bytes), rows, s->place);
    const csparse_dense y =
        csparse_vector(CSPARSE_F64, place_upload(s->place, ones, bytes), rows, s->place);
    csparse_status status =
        by_product
            ? csparse_spmv(CSPARSE_OP_N, &one, matrix, x, &zero, y, s->place.stream)
            : csparse_reduce(y, matrix, CSPARSE_REDUCE_SUM, CSPARSE_EACH_ROW, s->place.stream);
    double *found = place_download(s->place, y.data, bytes);
    for (int64_t i = 0; i < rows && status == CSPARSE_OK; i++)
        status = found[i] == s->row_sums[i] ? CSPARSE_OK : WRONG;
    place_free(s->place, x.data);
    place_free(s->place, y.data);
    free(found);
    free(ones);
    return status;
}

static csparse_status through_memory(csparse_matrix **out, const subject *s, bool as_update)
{
    csparse_write_options write = compressing(CSPARSE_COMPRESS_FAST, s->place);
    const csparse_read_options read = reading_into(s->place);
    write.values_only = as_update;
    void *bytes;
    size_t size;
    csparse_status status = csparse_serialize(s->matrix, &bytes, &size, &write);
    if (status == CSPARSE_OK)
        status = as_update ? csparse_copy(out, s->matrix, s->place)
                           : csparse_deserialize(out, bytes, size, &read);
    if (status == CSPARSE_OK && as_update)
        status = csparse_deserialize_values(*out, bytes, size, &read);
    csparse_free(bytes);
    return status;
}

static csparse_status through_file(csparse_matrix **out, const subject *s, int owner, int way)
{
    static const char *const endings[] = {"csp", "mtx.gz", "npz", "petsc"};
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%d.%s", s->folder, owner, endings[way]);
    csparse_write_options write = compressing(CSPARSE_COMPRESS_NONE, s->place);
    const csparse_read_options read = reading_into(s->place);
    write.no_fsync = 1;
    csparse_status status = csparse_save(s->matrix, path, &write);
    if (status == CSPARSE_OK)
        status = csparse_map(out, path, &read);
    (void)unlink(path);
    return status;
}

static csparse_status through_hand_over(csparse_matrix **out, const subject *s)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return WRONG;
    const csparse_write_options write = writing_from(s->place);
    const csparse_read_options read = reading_into(s->place);
    csparse_status status = csparse_hand_over(s->matrix, ends[1], &write);
    if (status == CSPARSE_OK)
        status = csparse_take_over(out, ends[0], &read);
    close(ends[0]);
    close(ends[1]);
    return status;
}

/* Two commits and a save are under way at once, all with snapshots of the one matrix. */
static csparse_status through_background(csparse_matrix **out, const subject *s, int owner)
{
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%d.steps", s->folder, owner);
    csparse_write_options write = compressing(CSPARSE_COMPRESS_NONE, s->place);
    const csparse_read_options read = reading_into(s->place);
    csparse_task *tasks[3] = {0};
    csparse_writer *file = NULL;
    csparse_status status = csparse_save_async(&tasks[2], s->matrix, "/dev/null", &write);
    write.no_fsync = 1;
    write.append = write.background = 1;
    if (status == CSPARSE_OK)
        status = csparse_writer_open(&file, path, &write);
    for (; write.values_only < 2 && status == CSPARSE_OK; write.values_only++)
        if ((status = csparse_writer_add(file, s->matrix, &write)) == CSPARSE_OK)
            status = csparse_writer_commit_async(&tasks[write.values_only], file);
    csparse_writer_destroy(file);
    for (size_t i = 0; i < COUNT_OF(tasks); i++) {
        const csparse_status ending = csparse_task_wait(tasks[i]);
        status = status == CSPARSE_OK ? ending : status;
    }
    if (status == CSPARSE_OK)
        status = csparse_load(out, path, &read);
    if (status == CSPARSE_OK)
        status = csparse_load_values(*out, path, &read);
    (void)unlink(path);
    return status;
}

/* A matrix that means the same as the subject's. */
static csparse_status remake(csparse_matrix **out, const subject *s, int number, int owner)
{
    const int64_t rows = s->stored.info.rows;
    const double half = 0.5;
    void *stream = s->place.stream;
    switch (number) {
    case 0:
    case 1:
        return through_memory(out, s, number);
    case 2:
        return through_hand_over(out, s);
    case 3:
        return csparse_convert(out, s->matrix, CSPARSE_CSC, stream);
    case 4:
        return csparse_canonicalize(out, s->matrix, stream);
    case 5:
        return csparse_slice(out, s->matrix, 0, rows, 0, rows, stream);
    case 6:
        return csparse_add(out, &half, s->matrix, &half, s->matrix, stream);
    case 7:
        return through_background(out, s, owner);
    default:
        return through_file(out, s, owner, number - 8);
    }
}

const char *use(const subject *s, int number, int owner)
{
    number %= USE_COUNT;
    csparse_matrix *made = NULL;
    int canonical = 1; /* which the matrix remembers once it is known */
    csparse_status status = number < USE_COUNT - 2
                                ? remake(&made, s, number, owner)
                                : csparse_validate(&canonical, s->matrix, s->place.stream);
    if (!canonical)
        status = WRONG;
    if (status == CSPARSE_OK)
        status = check_sums(s, made ? made : s->matrix, number != USE_COUNT - 1);
    csparse_destroy(made);
    return status == CSPARSE_OK ? NULL : status == WRONG ? "a wrong answer" : csparse_last_error();
}

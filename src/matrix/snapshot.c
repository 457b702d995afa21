#include "src/matrix/snapshot.h"

#include "src/base/task.h"
#include "src/device/device.h"

static csparse_status take_memory(snapshot *s, spare **spares, int64_t bytes)
{
    s->spares = spares;
    const csparse_status status = spare_take(&s->values, spares, bytes, s->place);
    return status == CSPARSE_OUT_OF_MEMORY && tasks_await_memory()
               ? spare_take(&s->values, spares, bytes, s->place)
               : status;
}

/* So many runs of `bytes`, which are `pitch` apart. */
typedef struct runs {
    const void *data;
    size_t bytes, pitch, count;
} runs;

static csparse_status enqueue_copy(snapshot *s, runs from, void *stream)
{
    if (!device_has_stream(stream)) { /* it is another device's, and can take no event of ours */
        TRY(device_wait(stream));
        stream = NULL;
    }
    TRY(device_mark_new(&s->copied, stream));
    TRY(device_copy_lines_async(s->values->data, from.bytes, from.data, from.pitch, from.bytes,
                                from.count, stream));
    return device_mark_set(s->copied, stream);
}

static csparse_status copy_values(snapshot *s, spare **spares, runs from, void *stream)
{
    if (from.pitch == from.bytes || from.bytes == 0 || from.count <= 1)
        from = (runs){from.data, from.bytes * from.count, from.bytes * from.count, 1};
    TRY(take_memory(s, spares, (int64_t)(from.bytes * from.count)));
    if (on_device(s->place)) {
        int previous;
        TRY(device_enter(s->place.device, &previous));
        const csparse_status status = enqueue_copy(s, from, stream);
        device_leave(previous);
        return status;
    }
    TRY(place_wait(csparse_host(stream)));
    for (size_t i = 0; i < from.count; i++) {
        void *to = (char *)s->values->data + i * from.bytes;
        const void *run = (const char *)from.data + i * from.pitch;
        if (from.count > 1 && from.bytes < MIB) /* too short to share between threads */
            memcpy(to, run, from.bytes);
        else
            TRY(buffer_copy(to, s->place, run, s->place, from.bytes));
    }
    return CSPARSE_OK;
}

static csparse_status copy_pattern(csparse_matrix **out, const csparse_matrix *matrix)
{
    csparse_info info = csparse_get_info(matrix);
    info.value_type = CSPARSE_PATTERN;
    TRY(matrix_allocate(out, &info, matrix->place));
    lane *own = NULL; /* a pattern never changes, so the caller's stream need not be waited for */
    if (on_device(matrix->place))
        TRY(lane_acquire(&own, matrix->place.device));
    const csparse_place place = own ? lane_place(own) : matrix->place;
    csparse_status status = CSPARSE_OK;
    for (array_id array = 0; array < ARRAY_VALUES && status == CSPARSE_OK; array++)
        status = buffer_copy(matrix_array(*out, array), place, matrix_array(matrix, array), place,
                             (size_t)array_bytes(&info, array));
    return lane_release(own, status);
}

/* Arrays that are not ours may be freed as soon as their matrix is destroyed. */
static csparse_status find_pattern(csparse_matrix **out, csparse_matrix *matrix)
{
    *out = matrix->borrowed ? __atomic_load_n(&matrix->own_pattern, __ATOMIC_ACQUIRE) : matrix;
    if (*out)
        return CSPARSE_OK;
    csparse_matrix *made = NULL;
    const csparse_status status = copy_pattern(&made, matrix);
    if (status == CSPARSE_OK && __atomic_compare_exchange_n(&matrix->own_pattern, out, made, false,
                                                            __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        *out = made;
    else
        csparse_destroy(made);
    return status;
}

csparse_status snapshot_matrix(snapshot *out, const csparse_matrix *matrix, void *stream)
{
    const csparse_info info = csparse_get_info(matrix);
    const size_t bytes = (size_t)array_bytes(&info, ARRAY_VALUES);
    csparse_matrix *pattern;
    *out = (snapshot){.place = matrix->place};
    TRY(find_pattern(&pattern, (csparse_matrix *)matrix));
    out->pattern = matrix_retain(pattern);
    TRY(copy_values(out, &pattern->spares, (runs){matrix->values, bytes, bytes, 1}, stream));
    return matrix_borrow(&out->matrix, &info, out->place, pattern->offsets, pattern->indices,
                         out->values->data);
}

csparse_status snapshot_dense(snapshot *out, csparse_dense dense, spare **spares, void *stream)
{
    const size_t size = type_size(dense.type);
    const bool by_rows = dense.order == CSPARSE_ROW_MAJOR;
    *out = (snapshot){.place = {dense.place.memory, dense.place.device, NULL}};
    TRY(copy_values(out, spares,
                    (runs){dense.data, (size_t)(by_rows ? dense.cols : dense.rows) * size,
                           (size_t)dense.leading * size,
                           (size_t)(by_rows ? dense.rows : dense.cols)},
                    stream));
    out->dense = csparse_block(dense.type, out->values->data, dense.rows, dense.cols, dense.order,
                               out->place);
    return CSPARSE_OK;
}

static csparse_status await_copy(snapshot *s)
{
    int previous;
    if (!s->copied)
        return CSPARSE_OK;
    TRY(device_enter(s->place.device, &previous));
    const csparse_status status = device_mark_await(s->copied);
    device_leave(previous);
    s->copied = NULL;
    return status;
}

/* The digest is slow to find, and the same for every snapshot of a matrix. */
static void share_digest(csparse_matrix *to, const csparse_matrix *from)
{
    const uint64_t digest = __atomic_load_n(&from->pattern_digest, __ATOMIC_RELAXED);
    if (digest)
        __atomic_store_n(&to->pattern_digest, digest, __ATOMIC_RELAXED);
}

csparse_status snapshot_await(snapshot *s, void **stream)
{
    *stream = NULL;
    if (s->matrix)
        share_digest(s->matrix, s->pattern);
    if (!on_device(s->place))
        return CSPARSE_OK;
    TRY(await_copy(s));
    TRY(lane_acquire(&s->reading, s->place.device));
    *stream = lane_place(s->reading).stream;
    return CSPARSE_OK;
}

void snapshot_free(snapshot *s)
{
    failure earlier;
    failure_keep(&earlier, CSPARSE_CUDA_ERROR);
    (void)await_copy(s);
    (void)lane_release(s->reading, CSPARSE_OK);
    (void)failure_repeat(&earlier);
    if (s->matrix)
        share_digest(s->pattern, s->matrix);
    matrix_drop_view(s->matrix);
    if (s->values)
        spare_give(s->spares, s->values);
    csparse_destroy(s->pattern);
    *s = (snapshot){0};
}

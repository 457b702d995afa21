#include "src/matrix/pattern.h"

#include "src/base/arithmetic.h"
#include "src/base/hash.h"
#include "src/base/parallel.h"
#include "src/device/lane.h"

enum {
    PIECE = 1 << 16, /* elements */
    LEADING_WORDS = 3,
    PIECES_PER_THREAD = 16,
    MOST_WORKERS = 8
};

typedef struct digesting {
    const csparse_matrix *matrix;
    csparse_info info;
    int64_t offset_pieces;
    uint64_t *words; /* the leading ones, then each piece's hash */
    int64_t *wide;   /* [workers][room] */
    int64_t room;
    lane *staging[MOST_WORKERS];
} digesting;

static csparse_status hash_piece(void *context, int64_t piece, int worker)
{
    digesting *d = context;
    const array_id array = piece < d->offset_pieces ? ARRAY_OFFSETS : ARRAY_INDICES;
    const csparse_type type = array_type(&d->info, array);
    const int64_t first = (array == ARRAY_OFFSETS ? piece : piece - d->offset_pieces) * PIECE;
    const int64_t count = min_i64(PIECE, array_length(&d->info, array) - first);
    const void *run = (uint8_t *)matrix_array(d->matrix, array) + (size_t)first * type_size(type);
    TRY(lane_fetch(&run, (size_t)count * type_size(type), d->matrix->place, &d->staging[worker]));
    int64_t *wide = d->wide + worker * d->room;
    const int base = d->matrix->base;
    for (int64_t i = 0; i < count; i++)
        wide[i] = index_at(run, type, i) - base;
    d->words[LEADING_WORDS + piece] = hash_bytes(wide, (size_t)count * sizeof *wide);
    return CSPARSE_OK;
}

csparse_status matrix_pattern_digest(uint64_t *out, const csparse_matrix *matrix, int threads)
{
    uint64_t *cache = (uint64_t *)&matrix->pattern_digest;
    *out = __atomic_load_n(cache, __ATOMIC_RELAXED);
    if (*out != 0)
        return CSPARSE_OK;

    digesting d = {.matrix = matrix, .info = csparse_get_info(matrix)};
    const int64_t offsets = array_length(&d.info, ARRAY_OFFSETS);
    d.offset_pieces = divide_up(offsets, PIECE);
    d.room = min_i64(PIECE, max_i64(offsets, matrix->nnz));
    const int64_t pieces = d.offset_pieces + divide_up(matrix->nnz, PIECE);
    threads = cpu_threads(threads, min_i64(pieces / PIECES_PER_THREAD, MOST_WORKERS));
    d.words = memory_new((size_t)(LEADING_WORDS + pieces), sizeof *d.words);
    d.wide = memory_new((size_t)(threads * d.room), sizeof *d.wide);
    csparse_status status =
        d.words && d.wide ? parallel_for(threads, pieces, hash_piece, &d) : CSPARSE_OUT_OF_MEMORY;
    for (int worker = 0; worker < threads; worker++)
        status = lane_release(d.staging[worker], status);
    if (status == CSPARSE_OK && d.words) {
        d.words[0] = matrix->layout == CSPARSE_CSC;
        d.words[1] = (uint64_t)matrix->rows;
        d.words[2] = (uint64_t)matrix->cols;
        *out = hash_bytes(d.words, (size_t)(LEADING_WORDS + pieces) * sizeof *d.words);
        __atomic_store_n(cache, *out, __ATOMIC_RELAXED);
    }
    free(d.words);
    free(d.wide);
    return status;
}

#include "src/matrix/pattern.h"

#include "src/base/arithmetic.h"
#include "src/base/hash.h"
#include "src/base/parallel.h"

enum {
    PIECES_PER_THREAD = 16,
    MOST_WORKERS = 8
};

csparse_status pattern_widen(int64_t *out, pattern_run run, lane **staging)
{
    const csparse_matrix *matrix = run.matrix;
    const csparse_type type = run.array == ARRAY_OFFSETS ? matrix->offset_type : matrix->index_type;
    if (run.count == 0)
        return CSPARSE_OK;
    const void *data =
        (uint8_t *)matrix_array(matrix, run.array) + (size_t)run.first * type_size(type);
    TRY(lane_fetch(&data, (size_t)run.count * type_size(type), matrix->place, staging));
    const int64_t change = run.shift - matrix->base;
    for (int64_t i = 0; i < run.count; i++)
        out[i] = index_at(data, type, i) + change;
    return CSPARSE_OK;
}

typedef struct hashing {
    pattern_run all;
    uint64_t *hashes;
    int64_t *wide; /* [workers][room] */
    int64_t room;
    lane *staging[MOST_WORKERS];
} hashing;

static csparse_status hash_piece(void *context, int64_t piece, int worker)
{
    hashing *h = context;
    pattern_run run = h->all;
    run.first += piece * PATTERN_PIECE;
    run.count = min_i64(PATTERN_PIECE, run.count - piece * PATTERN_PIECE);
    int64_t *wide = h->wide + worker * h->room;
    TRY(pattern_widen(wide, run, &h->staging[worker]));
    h->hashes[piece] = hash_bytes(wide, (size_t)run.count * sizeof *wide);
    return CSPARSE_OK;
}

csparse_status pattern_hash_pieces(uint64_t *out, pattern_run run, int threads)
{
    hashing h = {run, out, .room = min_i64(PATTERN_PIECE, run.count)};
    const int64_t pieces = divide_up(run.count, PATTERN_PIECE);
    threads = cpu_threads(threads, min_i64(pieces / PIECES_PER_THREAD, MOST_WORKERS));
    if (!(h.wide = memory_new((size_t)(threads * h.room), sizeof *h.wide)))
        return CSPARSE_OUT_OF_MEMORY;
    csparse_status status = parallel_for(threads, pieces, hash_piece, &h);
    for (int worker = 0; worker < threads; worker++)
        status = lane_release(h.staging[worker], status);
    free(h.wide);
    return status;
}

int64_t pattern_first_word(const csparse_info *info, array_id array)
{
    int64_t words = PATTERN_LEADING_WORDS;
    for (array_id before = 0; before < array; before++)
        words += divide_up(array_length(info, before), PATTERN_PIECE);
    return words;
}

uint64_t pattern_digest_of(uint64_t *words, const csparse_info *info)
{
    words[0] = info->layout == CSPARSE_CSC;
    words[1] = (uint64_t)info->rows;
    words[2] = (uint64_t)info->cols;
    return hash_bytes(words, (size_t)pattern_first_word(info, ARRAY_VALUES) * sizeof *words);
}

csparse_status matrix_pattern_digest(uint64_t *out, const csparse_matrix *matrix, int threads)
{
    uint64_t *cache = (uint64_t *)&matrix->pattern_digest;
    *out = __atomic_load_n(cache, __ATOMIC_RELAXED);
    if (*out != 0)
        return CSPARSE_OK;

    const csparse_info info = csparse_get_info(matrix);
    uint64_t *words = memory_new((size_t)pattern_first_word(&info, ARRAY_VALUES), sizeof *words);
    if (!words)
        return CSPARSE_OUT_OF_MEMORY;
    csparse_status status = CSPARSE_OK;
    for (array_id array = 0; array < ARRAY_VALUES && status == CSPARSE_OK; array++)
        status = pattern_hash_pieces(words + pattern_first_word(&info, array),
                                     (pattern_run){matrix, array, 0, array_length(&info, array), 0},
                                     threads);
    if (status == CSPARSE_OK) {
        *out = pattern_digest_of(words, &info);
        __atomic_store_n(cache, *out, __ATOMIC_RELAXED);
    }
    free(words);
    return status;
}

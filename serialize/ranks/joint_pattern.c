/* The digest hashes each array in pieces of a fixed length, which the blocks cut anywhere. So the
 * unfinished piece passes from rank to rank, and whoever finishes it hashes it. */
#include "serialize/ranks/joint_pattern.h"

#include "src/base/arithmetic.h"
#include "src/base/hash.h"
#include "src/matrix/pattern.h"

typedef struct digesting {
    group *g;
    int64_t *piece;  /* [PATTERN_PIECE] */
    uint64_t *words; /* this rank's own, and zero for the others' */
    lane *staging;
    csparse_status status; /* a failure of this rank's, which does not stop it from passing on */
} digesting;

/* Hashes what `run` has of pieces that other ranks share, and leaves in it the whole ones between.
 * It starts at element *first of the whole array, whose pieces have the hashes `hashes`. */
static csparse_status pass_on(digesting *d, pattern_run *run, int64_t *first, uint64_t *hashes)
{
    group *g = d->g;
    int64_t held = *first % PATTERN_PIECE;
    size_t size;
    if (g->rank > 0)
        TRY(g->receive(g, g->rank - 1, d->piece, (size_t)held * sizeof *d->piece, &size));
    pattern_run edge = *run;
    edge.count = held ? min_i64(run->count, PATTERN_PIECE - held) : 0;
    d->status = first_failure(d->status, pattern_widen(d->piece + held, edge, &d->staging));
    if ((held += edge.count) == PATTERN_PIECE) {
        hashes[*first / PATTERN_PIECE] = hash_bytes(d->piece, (size_t)held * sizeof *d->piece);
        held = 0;
    }
    *first += edge.count;
    run->first += edge.count;
    run->count -= edge.count;

    edge.count = run->count % PATTERN_PIECE;
    run->count -= edge.count;
    edge.first = run->first + run->count;
    d->status = first_failure(d->status, pattern_widen(d->piece, edge, &d->staging));
    const size_t bytes = (size_t)(held + edge.count) * sizeof *d->piece;
    if (g->rank + 1 < g->size)
        return g->send(g, g->rank + 1, d->piece, bytes, false);
    if (bytes > 0)
        hashes[(*first + run->count) / PATTERN_PIECE] = hash_bytes(d->piece, bytes);
    return CSPARSE_OK;
}

static csparse_status hash_block(digesting *d, const csparse_matrix *block, const tiling *t,
                                 int threads)
{
    const int64_t skipped = d->g->rank > 0; /* the offset that the block before ends with */
    pattern_run runs[] = {
        {block, ARRAY_OFFSETS, skipped, info_lines(&t->block) + 1 - skipped, t->first_entry},
        {block, ARRAY_INDICES, 0, t->block.nnz, 0}};
    int64_t firsts[] = {t->first_line + skipped, t->first_entry};
    uint64_t *hashes[] = {d->words + pattern_first_word(&t->whole, ARRAY_OFFSETS),
                          d->words + pattern_first_word(&t->whole, ARRAY_INDICES)};
    for (size_t i = 0; i < COUNT_OF(runs); i++)
        TRY(pass_on(d, &runs[i], &firsts[i], hashes[i]));
    TRY(d->status);
    for (size_t i = 0; i < COUNT_OF(runs); i++)
        TRY(pattern_hash_pieces(hashes[i] + firsts[i] / PATTERN_PIECE, runs[i], threads));
    return CSPARSE_OK;
}

static csparse_status digest(uint64_t *out, digesting *d, const csparse_matrix *block,
                             const tiling *t, int threads)
{
    const int64_t count = pattern_first_word(&t->whole, ARRAY_VALUES);
    d->piece = memory_zeroed(PATTERN_PIECE, sizeof *d->piece);
    d->words = memory_zeroed(2 * (size_t)count, sizeof *d->words);
    TRY(agree(d->g, d->piece && d->words ? CSPARSE_OK : CSPARSE_OUT_OF_MEMORY));
    const csparse_status status = hash_block(d, block, t, threads);
    TRY(agree(d->g, lane_release(d->staging, status)));
    TRY(sum_over_ranks(d->g, (int64_t *)d->words, (int64_t *)d->words + count, (int)count));
    *out = pattern_digest_of(d->words + count, &t->whole);
    return CSPARSE_OK;
}

csparse_status joint_pattern_digest(uint64_t *out, group *g, const csparse_matrix *block,
                                    const tiling *tiles, int threads)
{
    if (g->size == 1)
        return agree(g, matrix_pattern_digest(out, block, threads));
    digesting d = {.g = g};
    const csparse_status status = digest(out, &d, block, tiles, threads);
    free(d.piece);
    free(d.words);
    return status;
}

/* Making one rank's failure everyone's. No rank may leave a call on a failure of its own: it
 * carries the status to the next agreement. These calls allocate nothing. */
#ifndef CSPARSE_RANKS_AGREE_H
#define CSPARSE_RANKS_AGREE_H

#include "serialize/ranks/private.h"
#include "src/base/status.h"

/* Collective: the status and the message of the lowest rank that failed, if any did. */
csparse_status group_verdict(group *g, csparse_status own);

/* The same between two ranks. One of them `leads`, and its failure comes first. */
csparse_status pair_verdict(group *g, int peer, bool leads, csparse_status own);

/* A verdict is never CSPARSE_OK after a rank's own failure. This lets analyzers see that. */
static inline csparse_status agree(group *g, csparse_status own)
{
    const csparse_status verdict = group_verdict(g, own);
    return verdict == CSPARSE_OK ? own : verdict;
}

/* Also that all name the same root, and that there is such a rank. */
csparse_status agree_on_root(group *g, int root, csparse_status own);

static inline csparse_status first_failure(csparse_status earlier, csparse_status later)
{
    return earlier == CSPARSE_OK ? later : earlier;
}

#endif

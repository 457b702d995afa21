/* The ranks of a collective writer, and the file that they share. Rank 0 has the writer's output,
 * and each of the others a descriptor of the same file. */
#ifndef CSPARSE_RANKS_TEAM_H
#define CSPARSE_RANKS_TEAM_H

#include "serialize/ranks/blocks.h"

typedef struct team {
    group *callers;   /* for the calling thread */
    group *steps;     /* for the running step */
    atomic_file file; /* only its descriptor, and whether it is durable */
    bool has_left;
    failure cause;  /* of leaving */
    int neighbours; /* 0 until they are counted */
} team;

/* All three are collective. The first gives a team to a writer that has no output yet; if that
 * fails on one rank, all have the same status and may destroy their writers. */
csparse_status team_open(csparse_writer *w, group *g, const team_calls *calls);
csparse_status team_commit(csparse_writer *w);
void team_leave(csparse_writer *w);

/* After a failure that all know of: no rank returns before the uncommitted bytes are gone. */
void team_abandon(csparse_writer *w, csparse_status status);

#endif

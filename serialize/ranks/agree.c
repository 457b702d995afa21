#include "serialize/ranks/agree.h"

#include <stdio.h>
#include <string.h>

#define OUTCOME_MARK "csparse"

typedef struct outcome {
    char mark[sizeof OUTCOME_MARK];
    csparse_status status;
    int rank, error;
    char message[MESSAGE_BYTES];
} outcome;

_Static_assert(sizeof(outcome) == GREETING_BYTES, "a send starts with an outcome");

static outcome outcome_of(const group *g, csparse_status status)
{
    outcome own = {OUTCOME_MARK, status, g->rank, csparse_last_errno(), ""};
    if (status != CSPARSE_OK)
        (void)snprintf(own.message, sizeof own.message, "%s", csparse_last_error());
    return own;
}

static csparse_status adopt(const outcome *found)
{
    if (found->status == CSPARSE_OK)
        return CSPARSE_OK;
    message_restore(found->message, found->error);
    return fail_within(found->status, "rank %d", found->rank);
}

csparse_status group_verdict(group *g, csparse_status own)
{
    int failed = own == CSPARSE_OK ? g->size : g->rank;
    TRY(g->minimum(g, &failed));
    if (failed == g->size)
        return CSPARSE_OK;
    outcome found = outcome_of(g, own);
    TRY(g->broadcast(g, failed, &found, sizeof found));
    return adopt(&found);
}

static csparse_status receive_outcome(outcome *out, group *g, int peer)
{
    size_t size;
    TRY(g->receive(g, peer, out, sizeof *out, &size));
    if (size != sizeof *out || memcmp(out->mark, OUTCOME_MARK, sizeof out->mark) != 0)
        return fail(CSPARSE_WRONG_FORMAT, "rank %d sent a message of its own with the tag", peer);
    return CSPARSE_OK;
}

csparse_status pair_verdict(group *g, int peer, bool leads, csparse_status own)
{
    outcome mine = outcome_of(g, own), theirs;
    if (leads)
        TRY(g->send(g, peer, &mine, sizeof mine, false));
    TRY(receive_outcome(&theirs, g, peer));
    if (!leads)
        TRY(g->send(g, peer, &mine, sizeof mine, false));
    const outcome *leader = leads ? &mine : &theirs, *other = leads ? &theirs : &mine;
    return adopt(leader->status == CSPARSE_OK ? other : leader);
}

csparse_status agree_on_root(group *g, int root, csparse_status own)
{
    int expected = root;
    TRY(g->broadcast(g, 0, &expected, sizeof expected));
    if (root < 0 || root >= g->size)
        own = fail(CSPARSE_BAD_ARGUMENT, "the root is %d, but there are %d ranks", root, g->size);
    else if (root != expected)
        own = fail(CSPARSE_BAD_ARGUMENT, "the root is %d, but rank 0 says %d", root, expected);
    return agree(g, own);
}

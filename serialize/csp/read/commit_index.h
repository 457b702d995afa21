/* All the entries of an appendable file, from the chain of its commit records. */
#ifndef CSPARSE_CSP_READ_COMMIT_INDEX_H
#define CSPARSE_CSP_READ_COMMIT_INDEX_H

#include "serialize/csp/read/read_preamble.h"
#include "serialize/csp/records/commit.h"

/* All zero is ready for use. */
typedef struct commit_index {
    commit_log log;
    size_t mask;    /* of a table of the names' hashes, with chains */
    size_t *chains; /* [entries + mask + 1]: each row's next, then each bucket's first; 0 ends */
} commit_index;

void commit_index_free(commit_index *index);

/* Moves the source. */
csparse_status commit_index_read(commit_index *index, source *in, commit_pointer last);

/* The entry whose head is at that position, or NULL. */
const entry_row *commit_index_at(const commit_index *index, uint64_t position);

/* The next entry after `row`, or with NULL the first, whose name has that hash; else NULL. */
const entry_row *commit_index_find(const commit_index *index, uint64_t hash, const entry_row *row);

#endif

/* Reads the preamble of a file that can be appended to, and finds how much of it is committed. */
#ifndef CSPARSE_CSP_READ_READ_PREAMBLE_H
#define CSPARSE_CSP_READ_READ_PREAMBLE_H

#include "serialize/csp/read/record_reader.h"
#include "serialize/csp/records/preamble.h"

typedef struct preamble {
    commit_pointer pointer; /* the later of the sound copies; all zero for an ordinary message */
    int stale_copy;         /* one that is damaged or older, or -1 */
} preamble;

/* Whether a seekable source has one. */
csparse_status has_preamble(bool *out, const source *in);

/* Goes on from the record that was just read, and leaves the source at the first commit. */
csparse_status read_preamble(preamble *out, const record_reader *r, source *in);

#endif

/* The load pipeline. The calling thread walks the records; workers read chunks straight to where
 * the destination wants them, and check them there. From a stream, the calling thread also reads.
 */
#ifndef CSPARSE_CSP_READ_PIPELINE_H
#define CSPARSE_CSP_READ_PIPELINE_H

#include "serialize/csp/read/destination.h"
#include "serialize/csp/read/walker.h"

/* Reads the rest of the walker's present entry into the destination. Segments that hold nothing of
 * its part are skipped. */
csparse_status read_payloads(walker *w, destination *to, int threads);

/* Like walker_next_segment: gives some chunks of one array, and leaves the source at their bytes.
 */
typedef csparse_status (*segment_feed)(void *context, segment *out, bool *found);

/* Reads the chunks that a feed gives, of the walker's latest entry. They ascend in each array, and
 * offsets have no gap. */
csparse_status read_fed_payloads(walker *w, segment_feed feed, void *context, destination *to,
                                 int threads);

#endif

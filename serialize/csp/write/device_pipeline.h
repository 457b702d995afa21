/* The save pipeline of a device that encodes and hashes for itself. The calling thread only writes:
 * while it takes one wave of chunks across the bus, the device works on the next. */
#ifndef CSPARSE_CSP_WRITE_DEVICE_PIPELINE_H
#define CSPARSE_CSP_WRITE_DEVICE_PIPELINE_H

#include "serialize/csp/write/parts.h"

/* In the mode `fast`. *declined is set, and nothing is written, if the device has no room, or
 * no memory pool to give it from. */
csparse_status write_from_device(bool *declined, writer *w, const entry_parts *parts, int version);

#endif

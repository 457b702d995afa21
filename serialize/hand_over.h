/* The message of a hand-over: one matrix, whose entry has no segments. */
#ifndef CSPARSE_SERIALIZE_HAND_OVER_H
#define CSPARSE_SERIALIZE_HAND_OVER_H

#include "serialize/csp/records/shared_memory.h"
#include "serialize/transport/sink.h"
#include "serialize/transport/source.h"

csparse_status hand_over_write(sink *out, const csparse_info *info, const shared_memory *shared);
csparse_status hand_over_read(csparse_info *info, shared_memory *shared, source *in);

#endif

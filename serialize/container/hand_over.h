/* The message of a hand-over: one matrix, whose entry has no segments. */
#ifndef CSPARSE_CONTAINER_HAND_OVER_H
#define CSPARSE_CONTAINER_HAND_OVER_H

#include "serialize/container/attachment.h"
#include "serialize/transport/sink.h"
#include "serialize/transport/source.h"

csparse_status hand_over_write(sink *out, const csparse_info *info, const attachment *attached);
csparse_status hand_over_read(csparse_info *info, attachment *attached, source *in);

#endif

/* The host's portable and AVX2 decoders, side by side. */
#ifndef CSPARSE_TESTS_CODEC_UNPACKERS_H
#define CSPARSE_TESTS_CODEC_UNPACKERS_H

#include "tests/codec/invent.h"

/* Both must give the same failure or the same elements, which are `expected` unless that is NULL.
 * Of `how`, the type and the count are used. */
csparse_status unpack_both_ways(blob packed, invention how, const void *expected);

#endif

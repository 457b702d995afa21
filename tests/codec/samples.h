/* Matrices with the kinds of order that the encoder looks for, and with none. */
#ifndef CSPARSE_TESTS_SAMPLES_H
#define CSPARSE_TESTS_SAMPLES_H

#include "tests/support/transports.h"

typedef enum distribution {
    VALUES_CONSTANT,
    VALUES_FEW,      /* of five */
    VALUES_MANY,     /* of thousands */
    VALUES_PERIODIC, /* with a rare stranger */
    VALUES_RISING,
    VALUES_SMALL,    /* integers of either sign, with a rare huge one */
    VALUES_EXTREME,  /* the ends of each range; as floats, both zeros and NaNs with payloads */
    VALUES_PRINTED,  /* as f64, parsed from a few digits, with a rare one that is not */
    VALUES_ALIKE,    /* of hundreds, but for the sign and the last bits */
    VALUES_CHANGING, /* each of the others for a stretch */
    VALUES_NOISE,
    DISTRIBUTION_COUNT
} distribution;

/* Replaces the bits of the values. */
void distribute(reference *r, distribution which, uint64_t seed);

/* The five-point Laplacian of a square grid. `how` gives the storage. */
reference reference_stencil(recipe how, int64_t side);

/* Rows that are like the one above, exactly or nearly, among others that are not. */
reference reference_mesh(recipe how, int64_t rows);

/* A matrix whose shape, storage and values all follow from the number. Names the current case. */
reference reference_sample(int number);

csparse_write_options compressing(csparse_compression mode, csparse_place place);

/* The caller frees it. */
blob compressed_message(const reference *r, csparse_compression mode);

#endif

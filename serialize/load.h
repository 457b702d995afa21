/* Reading a whole matrix, for the calls that build on that. */
#ifndef CSPARSE_SERIALIZE_LOAD_H
#define CSPARSE_SERIALIZE_LOAD_H

#include "serialize/input.h"

/* The input_reader of a whole matrix in any format; `out` is a csparse_matrix **. */
csparse_status read_matrix(void *out, source *in, const csparse_read_options *options);

/* Gives a matrix whatever the options ask for that its reader has not, or destroys it. */
csparse_status conform(csparse_matrix **matrix, const csparse_read_options *options);

#endif

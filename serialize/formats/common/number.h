/* Numbers as text: exact, and the same in every locale. The floating-point mode is the default. */
#ifndef CSPARSE_FORMATS_COMMON_NUMBER_H
#define CSPARSE_FORMATS_COMMON_NUMBER_H

#include "src/base/compiler.h"

#include <stddef.h>
#include <stdint.h>

BEGIN_C

enum {
    NUMBER_BYTES = 32 /* the room that writing one number needs */
};

typedef enum number_fault {
    NUMBER_FINE,
    NUMBER_MALFORMED,
    NUMBER_FRACTION, /* where a whole number is wanted */
    NUMBER_TOO_LARGE
} number_fault;

/* Each reads the longest number that starts at *cursor and moves the cursor past it. The character
 * at `end` must be readable and no part of a number. A leading + and Fortran's D exponent are
 * taken. The text may be changed during the call. */

/* Rounds correctly, to zero if need be, or to infinity with NUMBER_TOO_LARGE. Takes inf, nan and
 * nan(0x...), whose number is the 52-bit fraction of a double. */
number_fault number_read_f64(char **cursor, const char *end, double *out);
number_fault number_read_f32(char **cursor, const char *end, float *out);

/* Takes any spelling whose exact value is whole, such as 12, 12.0 or 1.2e1. */
number_fault number_read_whole(char **cursor, const char *end, bool *negative, uint64_t *magnitude);

/* Each returns the end of what it wrote: the shortest text that reads back as the same double. */
char *number_write_f64(char *to, double x);
char *number_write_f32(char *to, float x);
char *number_write_whole(char *to, uint64_t x);

END_C

#endif

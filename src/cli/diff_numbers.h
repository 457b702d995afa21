/* Matrices and values in a form in which any two can be compared exactly. */
#ifndef CSPARSE_CLI_DIFF_NUMBERS_H
#define CSPARSE_CLI_DIFF_NUMBERS_H

#include <csparse/csparse.h>

#include <stdbool.h>

typedef struct number {
    long double real, imaginary; /* wide enough for every double and every 64-bit integer */
} number;

typedef struct tolerance {
    double absolute, relative;
} tolerance;

/* i64, u64, f64 or c128. */
csparse_type widest_of(csparse_type type);

/* Replaces a host matrix by the same mathematical one: general, canonical, in `layout`, and with
 * values of i64, u64, f64 or c128. After a failure *matrix is still the caller's to destroy. */
csparse_status make_comparable(csparse_matrix **matrix, csparse_layout layout);

/* Value k of a comparable matrix. */
number number_at(const csparse_arrays *arrays, int64_t k);

/* A NaN agrees only with a NaN, and an infinity only with itself. */
bool numbers_agree(number a, number b, tolerance allowed);

/* To standard output, with the digits that tell it from any other value of its type. */
void put_number(number x, csparse_type type);

#endif

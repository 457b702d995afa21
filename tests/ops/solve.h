/* A triangular solve with a known answer. Its numbers are whole and its pivots are powers of two,
 * so every step is exact. */
#ifndef CSPARSE_TESTS_SOLVE_H
#define CSPARSE_TESTS_SOLVE_H

#include "tests/ops/product.h"

/* The solve is from `b` to known.y, which starts as NaN and must end as known.alpha known.x. */
typedef struct solve_case {
    reference *matrix, identity;
    csparse_matrix *A;
    product known, spare;
    csparse_dense b; /* spare.x */
} solve_case;

/* Random, with a first and a last line that are full, and unless it is unit, every pivot. If it is
 * not canonical, each pivot is stored as two halves. */
reference random_triangle(recipe how);

void solve_begin(solve_case *s, reference *matrix, product_form form, csparse_place place);

/* Doubles the values of the reference and of A, and makes b to match. */
void solve_change_values(solve_case *s);

void solve_end(solve_case *s);

#endif

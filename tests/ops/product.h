/* A product with known operands, whose numbers are whole so that every sum is exact. */
#ifndef CSPARSE_TESTS_PRODUCT_H
#define CSPARSE_TESTS_PRODUCT_H

#include "tests/support/gpu.h"
#include "tests/support/reference.h"

typedef struct product_form {
    csparse_op op;
    int64_t columns;
    csparse_order x_order, y_order;
    int64_t spare;  /* added to the leading dimensions */
    size_t shift;   /* the components by which x and y start into their allocations */
    bool zero_beta; /* then y starts as NaN */
} product_form;

typedef struct product {
    const reference *matrix;
    product_form form;
    csparse_place place;
    csparse_dense x, y;
    double alpha[2], beta[2]; /* in the matrix's type */
    void *x_memory, *y_memory;
    uint8_t *x_bytes, *y_bytes; /* as the allocations started */
    size_t x_size, y_size;
} product;

product product_begin(const reference *matrix, product_form form, csparse_place place);

/* y is what the reference means now, and no other byte has changed. Puts y back as it started. */
void product_check(const product *p);

void product_end(product *p);

/* Square, with `diagonals` diagonals `gap` apart around the main one. With `jitter`, each row's are
 * moved by its own amount below that. The values are `distinct` different whole numbers. */
reference banded(recipe how, int diagonals, int64_t gap, int jitter, int distinct);
void set_distinct_values(reference *r, int distinct);

#endif

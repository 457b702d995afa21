/* Matrices in plain host arrays, made and compared without the library. */
#ifndef CSPARSE_TESTS_REFERENCE_H
#define CSPARSE_TESTS_REFERENCE_H

#include "tests/support/check.h"

#include <complex.h>

typedef struct reference {
    csparse_info info;
    void *offsets, *indices, *values;
} reference;

/* Zero gives CSR, 32-bit offsets and indices, f64, a general matrix and base 0. */
typedef struct recipe {
    int64_t rows, cols, nnz;
    csparse_layout layout;
    csparse_type offset_type, index_type, value_type;
    csparse_settings settings;
    bool canonical; /* else indices are unsorted and may repeat */
    bool any_bits;  /* random bits, NaN payloads and -0; else whole numbers from -4 to 4 (from 0 if
                       unsigned), whose sums and products are exact */
    uint64_t seed;
} recipe;

/* Entries fall in both triangles whatever the settings, and about one row in four is empty. */
reference reference_random(recipe how);

/* From numbers written out in a test. The offsets and indices are stored as they are given. */
reference reference_literal(recipe how, const int64_t *offsets, const int64_t *indices,
                            const double *values);

/* [[1, 0, 2], [0, 3, 0]] */
reference reference_example(csparse_layout layout);

/* What a matrix in any place holds now. */
reference reference_of(const csparse_matrix *matrix);

void reference_free(reference *r);

/* Rows for CSR, columns for CSC. */
int64_t reference_major(const reference *r);

/* The bytes of the offsets, the indices and the values. */
typedef struct array_sizes {
    size_t offsets, indices, values;
} array_sizes;
array_sizes reference_sizes(const reference *r);

csparse_arrays reference_arrays(const reference *r);

/* A matrix with the reference's arrays and settings, for the caller to destroy. */
csparse_matrix *matrix_from(const reference *r, csparse_place place);

/* The matrix has the reference's info and the same bits in every array. */
#define assert_matches(matrix, r) check_matches(__FILE__, __LINE__, matrix, r)
#define assert_same(found, expected) check_same(__FILE__, __LINE__, found, expected)
void check_matches(const char *file, int line, const csparse_matrix *matrix, const reference *r);
void check_same(const char *file, int line, const reference *found, const reference *expected);

/* The matrix that the arrays and the settings mean, rows x cols by rows, for the caller to free. */
double complex *reference_dense(const reference *r);

/* One element of an array of any type. Stored values must be ones that the type holds exactly. */
int64_t get_index(const void *array, csparse_type type, int64_t i);
void put_index(void *array, csparse_type type, int64_t i, int64_t index);
double complex get_value(const void *array, csparse_type type, int64_t i);
void put_value(void *array, csparse_type type, int64_t i, double complex value);

/* Steps a seeded generator. */
uint64_t next_random(uint64_t *state);
int64_t random_below(uint64_t *state, int64_t limit);

/* Every way to store a matrix: 2 layouts, 3 pairs of widths, 2 bases and 16 value types. These set
 * their fields of `how` from a number below the count. */
enum {
    STRUCTURE_COUNT = 12,
    STORAGE_COUNT = 16 * STRUCTURE_COUNT,
    SETTINGS_COUNT = 16 /* kind, fill and diagonal */
};
recipe with_structure(recipe how, int number);
recipe with_storage(recipe how, int number);
recipe with_settings(recipe how, int number);

/* Names the recipe as the current case, after `label`. */
void set_recipe_case(const char *label, recipe how);

/* A copy of lines [first, end) of the stored arrays, as a general matrix. */
reference reference_lines(const reference *r, int64_t first, int64_t end);

#endif

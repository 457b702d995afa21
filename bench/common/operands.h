/* The operands that bench/operands.py describes, and the sums by which answers are compared. Files
 * are read from the current directory. */
#ifndef CSPARSE_BENCH_OPERANDS_H
#define CSPARSE_BENCH_OPERANDS_H

#include "bench/common/raw.h"

enum {
    BLOCK_COLUMNS = 16,
    REPEATS = 3,
    ZEROED_ROW_STEP = 10,
    WAKE_BYTES_PER_ENTRY = 24 /* of a sparse result, for wake_free_memory */
};

/* Enters the operands' directory, and returns the thread count. */
int operands_enter(int argc, char **argv);

/* The x of every product and solve. Release its data with free. */
csparse_dense operand_dense(int64_t rows, int64_t cols, csparse_order order);

/* The triplets in the file `name`. Release their values with free. */
csparse_triplets operand_triplets(const char *name, int64_t rows, int64_t cols);

/* The permutation in the file `name`. Release its data with free. */
csparse_dense operand_permutation(const char *name);

/* Print the sample "name answer". A sparse answer has i32 offsets and indices. */
void report_answer(const char *name, double sum);
void report_dense_answer(const char *name, csparse_dense y);
void report_sparse_answer(const char *name, csparse_arrays answer, csparse_layout layout);

#endif

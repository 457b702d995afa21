/* A matrix that destroys itself, for the files that hold kernels. */
#ifndef CSPARSE_OPS_COMMON_OWNED_MATRIX_CUH
#define CSPARSE_OPS_COMMON_OWNED_MATRIX_CUH

#include "src/matrix/matrix.h"

struct owned_matrix {
    csparse_matrix *matrix = nullptr;

    owned_matrix() = default;
    owned_matrix(const owned_matrix &) = delete;
    owned_matrix &operator=(const owned_matrix &) = delete;

    ~owned_matrix()
    {
        csparse_destroy(matrix);
    }
};

#endif

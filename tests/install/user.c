/* A user's program, which is both C and C++: it saves a matrix, loads it and multiplies. */
#include <csparse/csparse.h>
#if HAS_CUDA
#include <csparse/cuda.h>
#endif

#include <stdio.h>
#include <string.h>

static int complain(const char *message)
{
    fprintf(stderr, "%s\n", message);
    return 1;
}

int main(void)
{
    /* [4 7; 7 0], of which the lower triangle is stored. */
    FILE *file = fopen("user.mtx", "w");
    if (!file)
        return complain("user.mtx cannot be made");
    fputs("%%MatrixMarket matrix coordinate real symmetric\n2 2 2\n1 1 4\n2 1 7\n", file);
    fclose(file);

    csparse_read_options reading = CSPARSE_READ_OPTIONS_INIT;
    csparse_write_options writing = CSPARSE_WRITE_OPTIONS_INIT;
    csparse_matrix *first, *A;
    double one = 1, zero = 0, x[] = {1, 10}, y[2];
    if (csparse_load(&first, "user.mtx", NULL) || csparse_save(first, "user.csp", &writing) ||
        csparse_load(&A, "user.csp", &reading) ||
        csparse_spmv(CSPARSE_OP_N, &one, A, csparse_host_vector(CSPARSE_F64, x, 2), &zero,
                     csparse_host_vector(CSPARSE_F64, y, 2), NULL))
        return complain(csparse_last_error());

    if (y[0] != 74 || y[1] != 7)
        return complain("the product is wrong");
    if (strcmp(csparse_version(), CSPARSE_VERSION) != 0)
        return complain("the library and the headers differ in version");
#if HAS_CUDA
    if ((int)cusparseGetMatType(csparse_mat_descr(A)) != (int)csparse_get_info(A).settings.kind)
        return complain("the descriptor is wrong");
#endif
    csparse_destroy(first);
    csparse_destroy(A);
    return 0;
}

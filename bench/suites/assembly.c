/* bench_assembly host|gpu TRIPLETS ROWS COLS
 *
 * The seconds of csparse_from_triplets, and of making and running an assembly, with the triplets
 * in that place. With no arguments it prints the places that this machine has. */
#include "bench/common/measure.h"
#include "bench/common/operands.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    RUNS = 10
};

/* A matrix of one row, which owns copies of the two arrays in `place`. */
static csparse_matrix *carry(const void *indices, const void *values, int64_t count,
                             csparse_place place)
{
    const int32_t offsets[] = {0, (int32_t)count};
    const csparse_arrays arrays = {1,           INT32_MAX,   count,
                                   offsets,     indices,     values,
                                   CSPARSE_I32, CSPARSE_I32, values ? CSPARSE_F64 : CSPARSE_PATTERN,
                                   .base = 0};
    csparse_matrix *owner;
    require(csparse_csr_create(&owner, &arrays, place));
    return owner;
}

static void measure(const csparse_triplets *triplets, const csparse_matrix *empty)
{
    csparse_matrix *A, *expected;
    require(csparse_from_triplets(&expected, triplets, CSPARSE_CSR, triplets->place));
    wake_free_memory((size_t)triplets->count * WAKE_BYTES_PER_ENTRY);
    double start = now();
    require(csparse_from_triplets(&A, triplets, CSPARSE_CSR, triplets->place));
    report("from triplets", now() - start);

    csparse_assembly *assembly;
    start = now();
    require(csparse_assembly_create(&assembly, A, triplets, NULL));
    report("create", now() - start);

    const csparse_dense values =
        csparse_vector(CSPARSE_F64, (void *)triplets->values, triplets->count, triplets->place);
    double *zeros = calloc((size_t)csparse_get_info(A).nnz, sizeof *zeros);
    require(csparse_set_values_async(A, zeros, csparse_host(NULL)));
    require(csparse_validate(NULL, empty, NULL)); /* waits for the stream */
    start = now();
    for (int i = 0; i < RUNS; i++)
        require(csparse_assembly_run(assembly, values, NULL));
    require(csparse_validate(NULL, empty, NULL));
    report("run", (now() - start) / RUNS);
    require_equal(A, expected);

    free(zeros);
    csparse_assembly_destroy(assembly);
    csparse_destroy(A);
    csparse_destroy(expected);
}

int main(int argc, char **argv)
{
    int devices = 0;
    if (argc == 1) {
        puts(csparse_device_count(&devices) == CSPARSE_OK && devices > 0 ? "host gpu" : "host");
        return 0;
    }
    if (argc != 5)
        die("usage", "bench_assembly host|gpu TRIPLETS ROWS COLS");
    const csparse_place place =
        strcmp(argv[1], "gpu") == 0 ? csparse_cuda(0, NULL) : csparse_host(NULL);
    csparse_triplets triplets =
        operand_triplets(argv[2], parse_count(argv[3]), parse_count(argv[4]));
    csparse_matrix *rows = carry(triplets.row_indices, triplets.values, triplets.count, place);
    csparse_matrix *cols = carry(triplets.col_indices, NULL, triplets.count, place);
    csparse_matrix *empty = carry(NULL, NULL, 0, place);
    free((void *)triplets.values);
    triplets.row_indices = csparse_get_arrays(rows).indices;
    triplets.col_indices = csparse_get_arrays(cols).indices;
    triplets.values = csparse_get_arrays(rows).values;
    triplets.place = place;
    for (int i = 0; i < REPEATS; i++)
        measure(&triplets, empty);
    csparse_destroy(rows);
    csparse_destroy(cols);
    csparse_destroy(empty);
    return 0;
}

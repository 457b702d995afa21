/* bench_structure RAW SHUFFLE THREADS
 *
 * The seconds that the host takes to change a matrix's layout, and to assemble it from triplets in
 * row order and shuffled. The file SHUFFLE holds each entry's place among those, as int32. */
#include "bench/common/measure.h"
#include "bench/common/raw.h"

#include <stdio.h>
#include <stdlib.h>

static void switch_layout(const raw_matrix *raw, const csparse_matrix *matrix)
{
    csparse_matrix *switched = NULL, *back = NULL;
    wake_free_memory(2 * raw->size);
    const double start = now();
    require(csparse_convert(&switched, matrix, CSPARSE_CSC, NULL));
    report("transpose", now() - start);
    require(csparse_convert(&back, switched, CSPARSE_CSR, NULL));
    require_equal(back, matrix);
    csparse_destroy(back);
    csparse_destroy(switched);
}

static int32_t *read_places(const char *path, size_t count)
{
    int32_t *places = huge_pages(count * sizeof *places);
    FILE *file = fopen(path, "rb");
    if (!file || fread(places, sizeof *places, count, file) != count || fclose(file) != 0)
        die(path, "cannot read a place for each entry");
    return places;
}

/* With no `places`, the triplets keep the matrix's order. */
static void assemble(const char *name, const raw_matrix *raw, const csparse_matrix *matrix,
                     const int32_t *places)
{
    const size_t count = (size_t)raw->nnz;
    int32_t *rows = huge_pages(count * sizeof *rows), *cols = huge_pages(count * sizeof *cols);
    double *values = huge_pages(count * sizeof *values);
    for (int32_t row = 0; row < raw->rows; row++)
        for (int64_t k = raw->offsets[row]; k < raw->offsets[row + 1]; k++) {
            const int64_t to = places ? places[k] : k;
            rows[to] = row;
            cols[to] = raw->indices[k];
            values[to] = raw->values[k];
        }
    const csparse_triplets triplets = {raw->rows, raw->cols,   raw->nnz,    rows,     cols,
                                       values,    CSPARSE_I32, CSPARSE_F64, .base = 0};
    csparse_matrix *found = NULL;
    wake_free_memory(2 * raw->size);
    const double start = now();
    require(csparse_from_triplets(&found, &triplets, CSPARSE_CSR, csparse_host(NULL)));
    report(name, now() - start);
    require_equal(found, matrix);
    csparse_destroy(found);
    free(rows);
    free(cols);
    free(values);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        die("usage", "bench_structure RAW SHUFFLE THREADS");
    require_system(setenv("CSPARSE_THREADS", argv[3], 1) == 0, "setenv");
    const raw_matrix raw = raw_read(argv[1], (int)parse_count(argv[3]));
    csparse_matrix *matrix = raw_borrow(&raw);
    switch_layout(&raw, matrix);
    assemble("ordered", &raw, matrix, NULL);
    int32_t *places = read_places(argv[2], (size_t)raw.nnz);
    assemble("shuffled", &raw, matrix, places);
    free(places);
    csparse_destroy(matrix);
    free(raw.block);
    return 0;
}

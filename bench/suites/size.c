/* bench_size MATRIX FEWEST OUTPUT
 *
 * The entries of a Matrix Market file and, unless they are under FEWEST, the bytes of its .csp file
 * in each mode that compresses. Values are f64 or c128, and indices i32. */
#include "bench/common/measure.h"

#include <unistd.h>

static csparse_matrix *load_widened(const char *path)
{
    csparse_info stored;
    require(csparse_peek(&stored, path, NULL));
    csparse_read_options options = CSPARSE_READ_OPTIONS_INIT;
    options.offset_type = options.index_type = CSPARSE_I32;
    options.value_type = stored.value_type == CSPARSE_C128 ? CSPARSE_C128 : CSPARSE_F64;
    options.layout = CSPARSE_CSR;
    csparse_matrix *matrix = NULL;
    require(csparse_load(&matrix, path, &options));
    return matrix;
}

static void measure(const csparse_matrix *matrix, csparse_compression mode, const char *output)
{
    csparse_matrix *found = NULL;
    time_save(matrix, output, mode, NULL, 0);
    require(csparse_load(&found, output, NULL));
    require_equal(found, matrix);
    csparse_destroy(found);
    report_for(mode, "bytes", (double)file_bytes(output));
    require_system(unlink(output) == 0, output);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        die("usage", "bench_size MATRIX FEWEST OUTPUT");
    csparse_matrix *matrix = load_widened(argv[1]);
    const int64_t nnz = csparse_get_info(matrix).nnz;
    report("entries", (double)nnz);
    if (nnz >= parse_count(argv[2])) {
        measure(matrix, CSPARSE_COMPRESS_FAST, argv[3]);
        measure(matrix, CSPARSE_COMPRESS_SMALL, argv[3]);
    }
    csparse_destroy(matrix);
    return 0;
}

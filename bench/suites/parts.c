/* bench_parts PATH MODE HOW THREADS
 *
 * The seconds and the bytes that a call takes. HOW is "load", "map", or "rows" for a hundredth of
 * the rows, which is measured at several places and averaged. */
#include "bench/common/measure.h"

#include <stdio.h>
#include <string.h>

enum {
    PLACES = 10
};

static double read_rows(const char *path, const csparse_read_options *options, double *bytes)
{
    csparse_info info;
    require(csparse_peek(&info, path, NULL));
    const int64_t count = info.rows / 100;
    int64_t first[PLACES];
    csparse_matrix *parts[PLACES], *whole, *expected;
    double seconds = -now();
    *bytes = -bytes_read();
    for (int i = 0; i < PLACES; i++) {
        first[i] = (info.rows - count) / PLACES * i + (info.rows - count) / PLACES / 2;
        require(csparse_load_rows(&parts[i], path, first[i], first[i] + count, options));
    }
    seconds += now();
    *bytes = (*bytes + bytes_read()) / PLACES;
    require(csparse_load(&whole, path, options));
    for (int i = 0; i < PLACES; i++) {
        require(csparse_slice(&expected, whole, first[i], first[i] + count, 0, info.cols, NULL));
        require_equal(parts[i], expected);
        csparse_destroy(expected);
        csparse_destroy(parts[i]);
    }
    csparse_destroy(whole);
    return seconds / PLACES;
}

static double read_whole(const char *path, bool mapped, const csparse_read_options *options,
                         double *bytes)
{
    csparse_matrix *matrix;
    double seconds = -now();
    *bytes = -bytes_read();
    require((mapped ? csparse_map : csparse_load)(&matrix, path, options));
    seconds += now();
    *bytes += bytes_read();
    csparse_destroy(matrix);
    return seconds;
}

int main(int argc, char **argv)
{
    if (argc != 5)
        die("usage", "bench_parts PATH MODE HOW THREADS");
    const char *path = argv[1], *how = argv[3];
    const csparse_compression mode = parse_mode(argv[2]);
    csparse_read_options options = CSPARSE_READ_OPTIONS_INIT;
    options.threads = (int32_t)parse_count(argv[4]);
    csparse_info info;
    require(csparse_peek(&info, path, NULL));
    wake_free_memory((size_t)info.nnz * (sizeof(int32_t) + sizeof(double)));
    double bytes;
    report_for(mode, how,
               strcmp(how, "rows") == 0
                   ? read_rows(path, &options, &bytes)
                   : read_whole(path, strcmp(how, "map") == 0, &options, &bytes));
    char name[32];
    (void)snprintf(name, sizeof name, "%s bytes", how);
    report_for(mode, name, bytes);
    return 0;
}

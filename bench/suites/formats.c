/* bench_formats load|save NAME THREADS RAW PATH
 *
 * One sample, called NAME, of loading PATH, which holds the matrix of RAW in another tool's format,
 * or of saving that matrix to PATH in the format of its extension. A saved file is removed again.
 */
#include "bench/common/measure.h"
#include "bench/common/raw.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void load_second_library(void)
{
    const csparse_read_options options = {sizeof options, .format = CSPARSE_FORMAT_BINSPARSE};
    csparse_reader *reader;
    const csparse_entry *entry;
    require(csparse_reader_open(&reader, csparse_buffer("no HDF5", 7), &options));
    (void)csparse_reader_next(&entry, reader);
    csparse_reader_destroy(reader);
}

/* The result is f64 by rows, whatever the file gave. */
static csparse_matrix *load(const char *name, const char *path, int threads, csparse_info expected)
{
    csparse_read_options options = CSPARSE_READ_OPTIONS_INIT;
    options.threads = threads;
    if (csparse_format_of_path(path) == CSPARSE_FORMAT_TRIPLETS) {
        options.format = CSPARSE_FORMAT_TRIPLETS;
        options.input_rows = expected.rows;
        options.input_cols = expected.cols;
    }
    /* Likewise, a peer's modules are imported before its time starts. */
    if (csparse_format_traits(csparse_format_of_path(path)) & CSPARSE_TRAIT_NAMES)
        load_second_library();
    csparse_matrix *matrix = NULL, *by_rows = NULL;
    char memory[80];
    snprintf(memory, sizeof memory, "%s memory", name);
    const double baseline = reset_peak_memory(), start = now();
    require(csparse_load(&matrix, path, &options));
    report(name, now() - start);
    report_peak_memory(CSPARSE_COMPRESS_NONE, memory, baseline);
    require(csparse_convert(&by_rows, matrix, CSPARSE_CSR, NULL));
    csparse_destroy(matrix);
    require(csparse_cast(&matrix, by_rows, 0, 0, CSPARSE_F64, NULL));
    csparse_destroy(by_rows);
    return matrix;
}

static csparse_matrix *save(const char *name, const char *path, int threads,
                            const csparse_matrix *matrix, size_t size)
{
    csparse_matrix *back = NULL;
    wake_free_memory(4 * size);
    report(name, time_save(matrix, path, CSPARSE_COMPRESS_NONE, NULL, threads));
    require(csparse_load(&back, path, NULL));
    require_system(unlink(path) == 0, path);
    return back;
}

int main(int argc, char **argv)
{
    const bool loads = argc == 6 && strcmp(argv[1], "load") == 0;
    if (!loads && (argc != 6 || strcmp(argv[1], "save") != 0))
        die("usage", "bench_formats load|save NAME THREADS RAW PATH");
    const int threads = (int)parse_count(argv[3]);
    const raw_matrix raw = raw_read(argv[4], threads);
    csparse_matrix *expected = raw_borrow(&raw);
    if (loads)
        wake_free_memory(4 * raw.size);
    csparse_matrix *found = loads ? load(argv[2], argv[5], threads, csparse_get_info(expected))
                                  : save(argv[2], argv[5], threads, expected, raw.size);
    require_equal(found, expected);
    csparse_destroy(found);
    csparse_destroy(expected);
    free(raw.block);
    return 0;
}

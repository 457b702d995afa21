/* csparse_demo save CSP [FILE]
 *
 * Saves a matrix, its own or FILE's, as CSP. Then it executes itself as `csparse_demo load ...`,
 * and that new process loads CSP, onto the GPU if there is one, and compares it with the original.
 */
#include "show_descriptor.h"

#include <csparse/csparse.h>

#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void check(csparse_status status)
{
    if (status != CSPARSE_OK) {
        fprintf(stderr, "%s\n", csparse_last_error());
        exit(EXIT_FAILURE);
    }
}

/* The upper triangle of the 5-point Laplacian on a square grid, counted from 1 as in Fortran. */
static csparse_matrix *laplacian(void)
{
    enum {
        SIDE = 1800,
        ROWS = SIDE * SIDE
    };
    static int32_t offsets[ROWS + 1], indices[3 * ROWS];
    static double values[3 * ROWS];

    int32_t nnz = 0;
    offsets[0] = 1;
    for (int32_t row = 1; row <= ROWS; row++) {
        indices[nnz] = row;
        values[nnz++] = 4;
        if (row % SIDE != 0) {
            indices[nnz] = row + 1;
            values[nnz++] = -1;
        }
        if (row + SIDE <= ROWS) {
            indices[nnz] = row + SIDE;
            values[nnz++] = -1;
        }
        offsets[row] = nnz + 1;
    }

    const csparse_arrays arrays = {.rows = ROWS,
                                   .cols = ROWS,
                                   .nnz = nnz,
                                   .offsets = offsets,
                                   .indices = indices,
                                   .values = values,
                                   .offset_type = CSPARSE_I32,
                                   .index_type = CSPARSE_I32,
                                   .value_type = CSPARSE_F64,
                                   .base = 1};
    const csparse_settings settings = {CSPARSE_SYMMETRIC, CSPARSE_UPPER, CSPARSE_NON_UNIT, 1};
    csparse_matrix *matrix = NULL;
    check(csparse_csr_borrow(&matrix, &arrays, NULL, NULL));
    check(csparse_set_settings(matrix, settings));
    return matrix;
}

static csparse_matrix *original(const char *file)
{
    if (!file)
        return laplacian();
    csparse_read_options options = CSPARSE_READ_OPTIONS_INIT;
    options.keep_triangle = 1; /* a symmetric file then shows in the descriptor */
    csparse_matrix *matrix = NULL;
    check(csparse_load(&matrix, file, &options));
    return matrix;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void show_matrix(const csparse_matrix *matrix)
{
    const csparse_info info = csparse_get_info(matrix);
    printf("  matrix      %" PRId64 " x %" PRId64 ", %" PRId64 " entries, %s, %s\n", info.rows,
           info.cols, info.nnz, info.layout == CSPARSE_CSR ? "CSR" : "CSC",
           csparse_type_name(info.value_type));
    show_descriptor(matrix);
}

static void show_speed(const char *what, const csparse_matrix *matrix, double seconds)
{
    const csparse_info info = csparse_get_info(matrix);
    const size_t offsets = (size_t)(info.layout == CSPARSE_CSR ? info.rows : info.cols) + 1;
    const size_t entry = csparse_type_size(info.index_type) + csparse_type_size(info.value_type);
    const double bytes =
        (double)(offsets * csparse_type_size(info.offset_type) + (size_t)info.nnz * entry);
    printf("  %-10s  %.4g MB in %.2f ms, %.3g GB/s\n", what, bytes / 1e6, seconds * 1e3,
           bytes / seconds / 1e9);
}

static void save(const char *path, const char *file)
{
    csparse_matrix *matrix = original(file);
    printf("Process %d saves %s, checksummed and flushed to disk\n", getpid(),
           file ? file : "a Laplacian");
    show_matrix(matrix);
    const double start = now();
    check(csparse_save(matrix, path, NULL));
    show_speed("save", matrix, now() - start);
    csparse_destroy(matrix);
}

static int load(const char *path, const char *file)
{
    csparse_read_options options = CSPARSE_READ_OPTIONS_INIT;
    int devices = 0;
    if (csparse_device_count(&devices) == CSPARSE_OK) {
        options.place = csparse_cuda(0, NULL);
        printf("Process %d loads it onto GPU 0; its first load also starts CUDA\n", getpid());
    } else {
        printf("Process %d loads it into host memory\n", getpid());
        printf("  GPU         %s\n", csparse_last_error());
    }

    csparse_matrix *matrix = NULL;
    for (int round = 0; round < 2; round++) {
        csparse_destroy(matrix);
        const double start = now();
        check(csparse_load(&matrix, path, &options));
        show_speed(round == 0 ? "first load" : "next load", matrix, now() - start);
    }
    show_matrix(matrix);

    csparse_matrix *expected = original(file);
    int equal = 0;
    check(csparse_equal(&equal, matrix, expected, NULL));
    printf("  match       %s\n", equal ? "bit for bit, settings included" : "NO");
    csparse_destroy(expected);
    csparse_destroy(matrix);
    return equal ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    const char *role = argc == 3 || argc == 4 ? argv[1] : "";
    if (strcmp(role, "load") == 0)
        return load(argv[2], argv[3]);
    if (strcmp(role, "save") != 0) {
        fputs("usage: csparse_demo save CSP [FILE]\n", stderr);
        return 2;
    }
    save(argv[2], argv[3]);

    fflush(stdout);
    char *arguments[] = {argv[0], "load", argv[2], argv[3], NULL};
    pid_t loader = 0;
    int status = 0;
    const int error = posix_spawnp(&loader, argv[0], NULL, NULL, arguments, environ);
    if (error) {
        fprintf(stderr, "cannot execute %s: %s\n", argv[0], strerror(error));
        return EXIT_FAILURE;
    }
    return waitpid(loader, &status, 0) == loader && status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

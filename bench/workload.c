/* bench_workload const|random|graph|FILE ENTRIES RAW NONE FAST
 *
 * Makes a matrix of about ENTRIES entries, the same on every run, and writes it to three new files:
 * raw, and .csp in two modes.
 *   const    the 27-point stencil on a cube, with constant coefficients
 *   random   the same pattern, with uniform random values
 *   graph    an R-MAT graph with every value 1
 *   FILE     that matrix, repeated along the diagonal */
#include "bench/common/measure.h"
#include "bench/common/raw.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define EDGES_PER_VERTEX 10

/* SplitMix64. Every row seeds its own generator, so the thread count plays no part. */
static uint64_t next_random(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

static double next_uniform(uint64_t *state)
{
    return (double)(next_random(state) >> 11) * 0x1p-53;
}

static int cores(void)
{
    return (int)sysconf(_SC_NPROCESSORS_ONLN);
}

typedef struct stencil {
    raw_matrix raw;
    int32_t side;
    bool random;
} stencil;

static int32_t neighbours(int32_t coordinate, int32_t side)
{
    return 1 + (coordinate > 0) + (coordinate < side - 1);
}

/* Fills the rows of the points (0..side, y, z), where line = y + side * z. */
static void fill_line(void *context, int64_t line)
{
    const stencil *cube = context;
    const int32_t n = cube->side, y = (int32_t)(line % n), z = (int32_t)(line / n);
    for (int32_t x = 0; x < n; x++) {
        const int32_t row = x + n * (y + n * z);
        uint64_t state = (uint64_t)row;
        int32_t entry = cube->raw.offsets[row];
        for (int32_t k = MAX(z - 1, 0); k < MIN(z + 2, n); k++)
            for (int32_t j = MAX(y - 1, 0); j < MIN(y + 2, n); j++)
                for (int32_t i = MAX(x - 1, 0); i < MIN(x + 2, n); i++) {
                    const int32_t column = i + n * (j + n * k);
                    const double constant = column == row ? 26 : -1;
                    cube->raw.indices[entry] = column;
                    cube->raw.values[entry++] = cube->random ? next_uniform(&state) : constant;
                }
    }
}

static raw_matrix make_stencil(int64_t entries, bool random)
{
    /* A cube of side n has (3n - 2)^3 entries. */
    const int64_t n = lround((cbrt((double)entries) + 2) / 3), reach = 3 * n - 2;
    stencil cube = {raw_new(n * n * n, n * n * n, reach * reach * reach), (int32_t)n, random};
    int32_t *offset = cube.raw.offsets;
    *offset = 0;
    for (int32_t z = 0; z < n; z++)
        for (int32_t y = 0; y < n; y++)
            for (int32_t x = 0; x < n; x++, offset++)
                offset[1] = offset[0] + neighbours(x, cube.side) * neighbours(y, cube.side) *
                                            neighbours(z, cube.side);
    on_threads(cores(), n * n, fill_line, &cube);
    return cube.raw;
}

/* R-MAT picks each bit of an edge's row and column together, with the odds 0.57, 0.19, 0.19 and
 * 0.05 for 00, 01, 10 and 11. Drawing it row by row avoids sorting the whole edge list: a row's bit
 * is 1 with odds 0.24, and the column's then with 0.05 / 0.24, else with 0.19 / 0.76. */
typedef struct graph {
    int scale;        /* there are 2^scale vertices */
    int32_t *starts;  /* [vertices + 1], into columns */
    int32_t *columns; /* every edge drawn */
    int32_t *lengths; /* [vertices], without repeated edges */
} graph;

#define GRAPH_BLOCKS 1024

static int32_t draw_column(uint64_t *state, int32_t row, int scale)
{
    int32_t column = 0;
    uint64_t bytes = 0;
    for (int bit = 0; bit < scale; bit++, bytes >>= 8) {
        if (bit % 8 == 0)
            bytes = next_random(state);
        const uint64_t odds_in_256 = (row >> bit) & 1 ? 53 : 64;
        column |= ((bytes & 255) < odds_in_256) << bit;
    }
    return column;
}

static int compare_columns(const void *left, const void *right)
{
    return *(const int32_t *)left - *(const int32_t *)right;
}

static void draw_rows(void *context, int64_t block)
{
    const graph *edges = context;
    const int64_t end = ((block + 1) << edges->scale) / GRAPH_BLOCKS;
    for (int64_t row = (block << edges->scale) / GRAPH_BLOCKS; row < end; row++) {
        int32_t *columns = edges->columns + edges->starts[row];
        const int32_t drawn = edges->starts[row + 1] - edges->starts[row];
        uint64_t state = (uint64_t)row;
        for (int32_t i = 0; i < drawn; i++)
            columns[i] = draw_column(&state, (int32_t)row, edges->scale);
        qsort(columns, (size_t)drawn, sizeof *columns, compare_columns);
        int32_t kept = 0;
        for (int32_t i = 0; i < drawn; i++)
            if (kept == 0 || columns[i] != columns[kept - 1])
                columns[kept++] = columns[i];
        edges->lengths[row] = kept;
    }
}

static raw_matrix make_graph(int64_t entries)
{
    graph edges = {.scale = (int)lround(log2((double)entries / EDGES_PER_VERTEX))};
    const size_t vertices = (size_t)1 << edges.scale;
    edges.starts = huge_pages((vertices + 1) * sizeof *edges.starts);
    edges.lengths = huge_pages(vertices * sizeof *edges.lengths);
    edges.starts[0] = 0;
    uint64_t state = UINT64_MAX;
    for (size_t row = 0; row < vertices; row++) {
        const int ones = __builtin_popcountl(row);
        const double degree = (double)entries * pow(0.24, ones) * pow(0.76, edges.scale - ones);
        edges.starts[row + 1] = edges.starts[row] + (int32_t)(degree + next_uniform(&state));
    }
    edges.columns = huge_pages((size_t)edges.starts[vertices] * sizeof *edges.columns);
    on_threads(cores(), GRAPH_BLOCKS, draw_rows, &edges);

    int64_t nnz = 0;
    for (size_t row = 0; row < vertices; row++)
        nnz += edges.lengths[row];
    const raw_matrix raw = raw_new((int64_t)vertices, (int64_t)vertices, nnz);
    raw.offsets[0] = 0;
    for (size_t row = 0; row < vertices; row++) {
        memcpy(raw.indices + raw.offsets[row], edges.columns + edges.starts[row],
               (size_t)edges.lengths[row] * sizeof *raw.indices);
        raw.offsets[row + 1] = raw.offsets[row] + edges.lengths[row];
    }
    for (int64_t entry = 0; entry < nnz; entry++)
        raw.values[entry] = 1;
    free(edges.starts);
    free(edges.columns);
    free(edges.lengths);
    return raw;
}

int main(int argc, char **argv)
{
    if (argc != 6)
        die("usage", "bench_workload const|random|graph|FILE ENTRIES RAW NONE FAST");
    const char *kind = argv[1];
    const int64_t entries = parse_count(argv[2]);
    if (entries < 100 || entries > 2000000000)
        die(argv[2], "a workload has from 100 to 2000000000 entries");

    raw_matrix raw;
    if (strcmp(kind, "graph") == 0)
        raw = make_graph(entries);
    else if (strcmp(kind, "const") == 0 || strcmp(kind, "random") == 0)
        raw = make_stencil(entries, strcmp(kind, "random") == 0);
    else
        raw = raw_tiled(kind, entries);

    raw_write(&raw, argv[3]);
    csparse_matrix *matrix = raw_borrow(&raw);
    time_save(matrix, argv[4], CSPARSE_COMPRESS_NONE, NULL, 0);
    time_save(matrix, argv[5], CSPARSE_COMPRESS_FAST, NULL, 0);
    csparse_destroy(matrix);
    free(raw.block);
    return 0;
}

/* bench_gpu FIRST ROUNDS THREADS RAW NONE FAST [OUTPUT]
 *
 * Every case in one process, since a CUDA context is slow to make. RAW and the .csp files NONE and
 * FAST hold the same matrix. OUTPUT must not exist; without it, only loads are timed. FIRST is the
 * mode of the process's first load and save, and of those that wait for the disk. These are all
 * that 0 ROUNDS measure. THREADS may be 0 for the library's default. With no arguments, the program
 * only names the GPU. */
#include "bench/common/device.h"
#include "bench/common/disk.h"
#include "bench/common/raw.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define PINNED_BYTES ((size_t)64 << 20)
#define LOADS_PER_ROUND 3
#define SENDS 3
#define NULL_THREADS 2
#define NULL_SAVES 9
#define FEWEST_NULL_SAVES 3 /* once they have taken a second */

typedef struct inputs {
    csparse_compression first;
    int64_t rounds;
    int threads;
    const char *raw, *none, *fast, *output;
    cudaStream_t stream;
} inputs;

static const csparse_compression modes[] = {CSPARSE_COMPRESS_NONE, CSPARSE_COMPRESS_FAST};

static double free_device_bytes(void)
{
    size_t available = 0, total = 0;
    require_cuda(cudaMemGetInfo(&available, &total));
    return (double)available;
}

static csparse_matrix *load(csparse_compression mode, const char *name, const inputs *in)
{
    const char *path = mode == CSPARSE_COMPRESS_NONE ? in->none : in->fast;
    csparse_matrix *matrix = NULL;
    const double start = now();
    time_load(&matrix, path, csparse_cuda(0, in->stream), in->threads);
    require_cuda(cudaDeviceSynchronize()); /* as the peers are timed */
    report_for(mode, name, now() - start);
    return matrix;
}

/* Both peaks count from before the load, so the save answers for the pinned ring that it reuses. */
static csparse_matrix *first_calls(const inputs *in)
{
    const double device_baseline = free_device_bytes();
    const double baseline = reset_peak_memory();
    csparse_matrix *matrix = load(in->first, "first load", in);
    report_peak_memory(in->first, "load memory", baseline);
    const double device_loaded = free_device_bytes();
    report_for(in->first, "device memory", device_baseline - device_loaded);
    if (!in->output)
        return matrix;

    reset_peak_memory();
    report_for(in->first, "first save",
               time_save(matrix, in->output, in->first, in->stream, in->threads));
    report_peak_memory(in->first, "save memory", baseline);
    report_for(in->first, "save device memory", device_loaded - free_device_bytes());
    return matrix;
}

/* The first save wrote what the first load read, so this checks both. */
static void check_output(const inputs *in, const raw_matrix *raw)
{
    csparse_matrix *expected = raw_borrow(raw), *found = NULL;
    require(csparse_load(&found, in->output, NULL));
    require_equal(found, expected);
    csparse_destroy(found);
    csparse_destroy(expected);
    require_system(unlink(in->output) == 0, in->output);
}

static void check_loaded(const csparse_matrix *matrix, const inputs *in, const raw_matrix *raw)
{
    csparse_matrix *expected = raw_borrow(raw), *found = NULL;
    require(csparse_copy(&found, matrix, csparse_host(in->stream)));
    require_equal(found, expected);
    csparse_destroy(found);
    csparse_destroy(expected);
}

static void time_loads(const inputs *in, const raw_matrix *raw)
{
    const size_t bytes = raw->size;
    void *pinned = NULL, *device = NULL;
    require_cuda(cudaMallocHost(&pinned, PINNED_BYTES));
    require_cuda(cudaMalloc(&device, bytes));
    memset(pinned, 1, PINNED_BYTES);
    for (int64_t i = 0; i < LOADS_PER_ROUND * in->rounds; i++) {
        for (int64_t turn = i; turn < i + 2; turn++) { /* the modes take turns to go first */
            csparse_matrix *matrix = load(modes[turn % 2], "load", in);
            if (i == 0 && modes[turn % 2] != in->first)
                check_loaded(matrix, in, raw);
            csparse_destroy(matrix);
        }
        const double start = now();
        for (size_t done = 0; done < bytes; done += PINNED_BYTES)
            require_cuda(cudaMemcpyAsync((char *)device + done, pinned,
                                         MIN(PINNED_BYTES, bytes - done), cudaMemcpyHostToDevice,
                                         in->stream));
        require_cuda(cudaStreamSynchronize(in->stream));
        report("pinned copy", now() - start);
    }
    require_cuda(cudaFree(device));
    require_cuda(cudaFreeHost(pinned));
}

/* Removing each file drops its dirty pages before the next is written. */
static void time_saves(const inputs *in, const csparse_matrix *matrix, const raw_matrix *raw)
{
    for (int64_t i = 0; i < in->rounds; i++) {
        report("write", raw_write(raw, in->output));
        require_system(unlink(in->output) == 0, in->output);
        for (int64_t turn = i; turn < i + 2; turn++) {
            const csparse_compression mode = modes[turn % 2];
            report_for(mode, "save", time_save(matrix, in->output, mode, in->stream, in->threads));
            report_for(mode, "bytes", (double)file_bytes(in->output));
            require_system(unlink(in->output) == 0, in->output);
        }
    }
}

/* The first is a warm-up. */
static void time_null_saves(const inputs *in, const csparse_matrix *matrix)
{
    const csparse_compression mode = CSPARSE_COMPRESS_FAST;
    time_save(matrix, "/dev/null", mode, in->stream, NULL_THREADS);
    const double enough = now() + 1;
    for (int i = 0; i < FEWEST_NULL_SAVES || (i < NULL_SAVES && now() < enough); i++) {
        const double before = cpu_time();
        const double seconds = time_save(matrix, "/dev/null", mode, in->stream, NULL_THREADS);
        report_for(mode, "null CPU", cpu_time() - before);
        report_for(mode, "null", seconds);
    }
}

/* The receiver has a stream of its own, as it would in another process. */
static void time_sends(const inputs *in, const csparse_matrix *matrix, const raw_matrix *raw)
{
    cudaStream_t stream = NULL;
    require_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    for (int turn = 0; turn < 2 * SENDS; turn++) {
        const csparse_compression mode = modes[turn % 2];
        csparse_matrix *received = NULL;
        const double start = now();
        time_send(&received, csparse_cuda(0, stream), matrix, mode, in->stream, in->threads);
        require_cuda(cudaDeviceSynchronize());
        report_for(mode, "send", now() - start);
        if (turn == 1)
            check_loaded(received, in, raw);
        csparse_destroy(received);
    }
    require_cuda(cudaStreamDestroy(stream));
}

int main(int argc, char **argv)
{
    if (argc == 1)
        return name_device();
    if (argc != 7 && argc != 8)
        die("usage", "bench_gpu [FIRST ROUNDS THREADS RAW NONE FAST [OUTPUT]]");
    inputs in = {parse_mode(argv[1]),
                 parse_count(argv[2]),
                 (int)parse_count(argv[3]),
                 argv[4],
                 argv[5],
                 argv[6],
                 argv[7],
                 NULL};

    const double start = now();
    require_cuda(cudaSetDevice(0));
    require_cuda(cudaStreamCreateWithFlags(&in.stream, cudaStreamNonBlocking));
    report("context", now() - start);

    csparse_matrix *matrix = first_calls(&in);
    const raw_matrix raw = raw_read(in.raw, (int)sysconf(_SC_NPROCESSORS_ONLN));
    if (in.output)
        check_output(&in, &raw);
    time_loads(&in, &raw);
    if (in.output && in.rounds > 0) {
        time_saves(&in, matrix, &raw);
        time_null_saves(&in, matrix);
        time_sends(&in, matrix, &raw);
    }
    for (int64_t i = 0; in.output && i < MAX(in.rounds, 1); i++)
        time_disk(matrix, in.output, in.first, csparse_cuda(0, in.stream), in.threads);

    csparse_destroy(matrix);
    free(raw.block);
    require_cuda(cudaStreamDestroy(in.stream));
    return 0;
}

/* bench_gpu ROUNDS THREADS RAW CSP OUTPUT
 *
 * Every case in one process, since a CUDA context is slow to make. RAW and CSP hold the same
 * matrix, and OUTPUT must not exist. THREADS may be 0 for the library's default. With no arguments,
 * the program only names the GPU. */
#include "bench/common/measure.h"
#include "bench/common/raw.h"

#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define PINNED_BYTES ((size_t)64 << 20)
#define LOADS_PER_ROUND 3

typedef struct inputs {
    int64_t rounds;
    int threads;
    const char *raw, *csp, *output;
    cudaStream_t stream;
} inputs;

static void require_cuda(cudaError_t error)
{
    if (error != cudaSuccess)
        die("CUDA", cudaGetErrorString(error));
}

static int name_device(void)
{
    int count = 0;
    if (csparse_device_count(&count) != CSPARSE_OK) {
        fprintf(stderr, "%s\n", csparse_last_error());
        return EXIT_SKIPPED;
    }
    struct cudaDeviceProp properties;
    require_cuda(cudaGetDeviceProperties(&properties, 0));
    puts(properties.name);
    return 0;
}

static double free_device_bytes(void)
{
    size_t available = 0, total = 0;
    require_cuda(cudaMemGetInfo(&available, &total));
    return (double)available;
}

static csparse_matrix *load(const char *name, const inputs *in)
{
    csparse_matrix *matrix = NULL;
    const double start = now();
    time_load(&matrix, in->csp, csparse_cuda(0, in->stream), in->threads);
    require_cuda(cudaDeviceSynchronize()); /* as the peers are timed */
    report(name, now() - start);
    return matrix;
}

/* Both peaks count from before the load, so the save answers for the pinned ring that it reuses. */
static csparse_matrix *first_calls(const inputs *in)
{
    const double device_baseline = free_device_bytes();
    const double baseline = reset_peak_memory();
    csparse_matrix *matrix = load("first load", in);
    report_peak_memory("load memory", baseline);
    report("device memory", device_baseline - free_device_bytes());

    reset_peak_memory();
    report("first save", time_save(matrix, in->output, in->stream, in->threads));
    report_peak_memory("save memory", baseline);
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

static void time_loads(const inputs *in, size_t bytes)
{
    void *pinned = NULL, *device = NULL;
    require_cuda(cudaMallocHost(&pinned, PINNED_BYTES));
    require_cuda(cudaMalloc(&device, bytes));
    memset(pinned, 1, PINNED_BYTES);
    for (int64_t i = 0; i < LOADS_PER_ROUND * in->rounds; i++) {
        csparse_destroy(load("load", in));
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
        report("save", time_save(matrix, in->output, in->stream, in->threads));
        require_system(unlink(in->output) == 0, in->output);
    }
}

int main(int argc, char **argv)
{
    if (argc == 1)
        return name_device();
    if (argc != 6)
        die("usage", "bench_gpu [ROUNDS THREADS RAW CSP OUTPUT]");
    inputs in = {parse_count(argv[1]), (int)parse_count(argv[2]), argv[3], argv[4], argv[5], NULL};

    const double start = now();
    require_cuda(cudaSetDevice(0));
    require_cuda(cudaStreamCreateWithFlags(&in.stream, cudaStreamNonBlocking));
    report("context", now() - start);

    csparse_matrix *matrix = first_calls(&in);
    const raw_matrix raw = raw_read(in.raw, (int)sysconf(_SC_NPROCESSORS_ONLN));
    check_output(&in, &raw);
    time_loads(&in, raw.size);
    time_saves(&in, matrix, &raw);

    csparse_destroy(matrix);
    free(raw.block);
    require_cuda(cudaStreamDestroy(in.stream));
    return 0;
}

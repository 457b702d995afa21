/* bench_host CASE MODE THREADS RAW CSP OUTPUT
 *
 * One sample of one case, so that each starts with a fresh heap. RAW and CSP hold the same matrix.
 * MODE is the compression of CSP and of whatever is written. OUTPUT must not exist; it is removed
 * again, which drops its dirty pages before the next sample. The case "keep" is a save that makes
 * CSP instead. */
#include "bench/common/measure.h"
#include "bench/common/raw.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>
#if __GLIBC_PREREQ(2, 32)
#include <sys/single_threaded.h>
#endif

#define TINY_ROUND_TRIPS 20000

typedef struct inputs {
    csparse_compression mode;
    int threads;
    const char *raw, *csp, *output;
} inputs;

static void check_and_destroy(csparse_matrix *found, const raw_matrix *raw)
{
    csparse_matrix *expected = raw_borrow(raw);
    require_equal(found, expected);
    csparse_destroy(expected);
    csparse_destroy(found);
}

static void load(const inputs *in)
{
    csparse_matrix *matrix = NULL;
    const double baseline = reset_peak_memory();
    const double seconds = time_load(&matrix, in->csp, csparse_host(NULL), in->threads);
    report_peak_memory(in->mode, "load memory", baseline);
    const raw_matrix raw = raw_read(in->raw, in->threads);
    check_and_destroy(matrix, &raw);
    free(raw.block);
    report_for(in->mode, "load", seconds);
}

static void plain_read(const inputs *in)
{
    const double start = now();
    const raw_matrix raw = raw_read(in->raw, in->threads);
    report("read", now() - start);
    free(raw.block);
}

static void save_to(const char *path, const inputs *in)
{
    const raw_matrix raw = raw_read(in->raw, in->threads);
    csparse_matrix *matrix = raw_borrow(&raw);
    const double baseline = reset_peak_memory();
    report_for(in->mode, "save", time_save(matrix, path, in->mode, NULL, in->threads));
    report_peak_memory(in->mode, "save memory", baseline);
    csparse_destroy(matrix);
    free(raw.block);
}

static void save(const inputs *in)
{
    save_to(in->output, in);
    require_system(unlink(in->output) == 0, in->output);
}

static void keep(const inputs *in)
{
    save_to(in->csp, in);
}

static void plain_write(const inputs *in)
{
    const raw_matrix raw = raw_read(in->raw, in->threads);
    report("write", raw_write(&raw, in->output));
    require_system(unlink(in->output) == 0, in->output);
    free(raw.block);
}

static void send_matrix(const inputs *in)
{
    const raw_matrix raw = raw_read(in->raw, in->threads);
    csparse_matrix *sent = raw_borrow(&raw), *received = NULL;
    const double seconds =
        time_send(&received, csparse_host(NULL), sent, in->mode, NULL, in->threads);
    check_and_destroy(received, &raw);
    report_for(in->mode, "send", seconds);
    csparse_destroy(sent);
    free(raw.block);
}

/* The two ends of a Unix socket, each on a thread of its own. */
typedef struct transfer {
    int ends[2];
    raw_matrix raw;
    char *copy;
} transfer;

static void plain_end(void *context, int64_t end)
{
    transfer *link = context;
    if (end == 1) {
        write_all(link->ends[1], link->raw.block, link->raw.size);
        return;
    }
    link->copy = huge_pages(link->raw.size);
    for (size_t done = 0; done < link->raw.size;) {
        const ssize_t count = read(link->ends[0], link->copy + done, link->raw.size - done);
        require_system(count > 0, "read");
        done += (size_t)count;
    }
}

static void plain_socket(const inputs *in)
{
    transfer link = {.raw = raw_read(in->raw, in->threads)};
    require_system(socketpair(AF_UNIX, SOCK_STREAM, 0, link.ends) == 0, "socketpair");
    const double start = now();
    on_threads(2, 2, plain_end, &link);
    report_for(in->mode, "socket", now() - start);
    free(link.copy);
    free(link.raw.block);
}

static csparse_matrix *round_trip(const csparse_matrix *matrix,
                                  const csparse_write_options *writing,
                                  const csparse_read_options *reading)
{
    void *bytes = NULL;
    size_t size = 0;
    csparse_matrix *copy = NULL;
    require(csparse_serialize(matrix, &bytes, &size, writing));
    require(csparse_deserialize(&copy, bytes, size, reading));
    csparse_free(bytes);
    return copy;
}

static void buffer(const inputs *in)
{
    csparse_write_options writing = CSPARSE_WRITE_OPTIONS_INIT;
    csparse_read_options reading = CSPARSE_READ_OPTIONS_INIT;
    writing.compression = in->mode;
    writing.threads = reading.threads = in->threads;
    const raw_matrix raw = raw_read(in->raw, in->threads);
    csparse_matrix *matrix = raw_borrow(&raw);
    const double start = now();
    csparse_matrix *copy = round_trip(matrix, &writing, &reading);
    const double seconds = now() - start;
    check_and_destroy(copy, &raw);
    report_for(in->mode, "buffer", seconds);
    csparse_destroy(matrix);
    free(raw.block);
}

/* Default options but for the mode, as a caller with a tiny matrix would pass. */
static void tiny(const inputs *in)
{
    csparse_write_options writing = CSPARSE_WRITE_OPTIONS_INIT;
    writing.compression = in->mode;
    const raw_matrix raw = raw_read(in->raw, 1);
    csparse_matrix *matrix = raw_borrow(&raw);
    check_and_destroy(round_trip(matrix, &writing, NULL), &raw);
    const double start = now();
    for (int i = 0; i < TINY_ROUND_TRIPS; i++)
        csparse_destroy(round_trip(matrix, &writing, NULL));
    report_for(in->mode, "tiny", (now() - start) / TINY_ROUND_TRIPS);
#if __GLIBC_PREREQ(2, 32)
    /* glibc clears this flag when a process starts its first thread. */
    report("started a thread", !__libc_single_threaded);
#endif
    csparse_destroy(matrix);
    free(raw.block);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(const inputs *);
    } cases[] = {{"load", load},         {"read", plain_read},  {"save", save},
                 {"write", plain_write}, {"send", send_matrix}, {"socket", plain_socket},
                 {"keep", keep},         {"buffer", buffer},    {"tiny", tiny}};
    for (size_t i = 0; argc == 7 && i < sizeof cases / sizeof *cases; i++)
        if (strcmp(argv[1], cases[i].name) == 0) {
            wake_free_memory(3 * file_bytes(argv[4]));
            cases[i].run(&(inputs){parse_mode(argv[2]), (int)parse_count(argv[3]), argv[4], argv[5],
                                   argv[6]});
            return 0;
        }
    die("usage", "bench_host load|read|save|write|send|socket|keep|buffer|tiny "
                 "MODE THREADS RAW CSP OUTPUT");
}

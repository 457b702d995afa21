/* bench_messages socket FILE HOW    HOW is "entries" for A and b, or "matrix" for csparse_send of A
 * bench_messages names FILE COUNT
 * bench_messages service SOCKET
 *
 * The reader and the writer: the seconds for each byte through a socket, the seconds to load one of
 * many entries by name, and the seconds of a request to the example service. */
#include "bench/common/measure.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    LOOKUPS = 1000,
    REQUESTS = 300,
    LENGTH = 100 /* of each small vector */
};

typedef struct problem {
    csparse_matrix *A;
    csparse_dense b; /* with no data, A travels alone */
    csparse_endpoint through;
} problem;

static void *send_problem(void *context)
{
    const problem *p = context;
    if (!p->b.data) {
        require(csparse_send(p->A, p->through.fd, NULL));
        return NULL;
    }
    csparse_write_options entry = CSPARSE_WRITE_OPTIONS_INIT;
    csparse_writer *writer;
    require(csparse_writer_open_to(&writer, p->through, NULL));
    entry.name = "A";
    require(csparse_writer_add(writer, p->A, &entry));
    entry.name = "b";
    entry.metadata = (const char *[]){"tolerance", "1e-9", NULL};
    require(csparse_writer_add_dense(writer, p->b, &entry));
    require(csparse_writer_commit(writer));
    csparse_writer_destroy(writer);
    return NULL;
}

static void receive_problem(problem *p)
{
    csparse_reader *reader;
    const csparse_entry *entry;
    require(csparse_reader_open(&reader, p->through, NULL));
    for (require(csparse_reader_next(&entry, reader)); entry;
         require(csparse_reader_next(&entry, reader)))
        require(entry->kind == CSPARSE_ENTRY_MATRIX
                    ? csparse_reader_load(&p->A, reader, NULL)
                    : csparse_reader_load_dense(&p->b, reader, NULL));
    csparse_reader_destroy(reader);
}

static csparse_dense counting_vector(int64_t length)
{
    double *numbers = huge_pages((size_t)length * sizeof *numbers);
    for (int64_t i = 0; i < length; i++)
        numbers[i] = (double)i;
    return csparse_host_vector(CSPARSE_F64, numbers, length);
}

static void cross_socket(const char *path, const char *how)
{
    int ends[2];
    require_system(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0, "socketpair");
    problem sent = {.through = csparse_fd(ends[1])}, got = {.through = csparse_fd(ends[0])};
    require(csparse_load(&sent.A, path, NULL));
    if (strcmp(how, "entries") == 0)
        sent.b = counting_vector(csparse_get_info(sent.A).rows);
    const size_t b_bytes = (size_t)sent.b.rows * sizeof(double), bytes = file_bytes(path) + b_bytes;
    wake_free_memory(bytes);
    pthread_t sender;
    const double start = now();
    require_system(pthread_create(&sender, NULL, send_problem, &sent) == 0, "pthread_create");
    if (sent.b.data)
        receive_problem(&got);
    else
        require(csparse_recv(&got.A, ends[0], NULL));
    report(how, (now() - start) / (double)bytes);
    pthread_join(sender, NULL);
    require_equal(got.A, sent.A);
    if (sent.b.data && (!got.b.data || memcmp(got.b.data, sent.b.data, b_bytes) != 0))
        die("b", "it differs");
    csparse_destroy(sent.A);
    csparse_destroy(got.A);
    free(sent.b.data);
    csparse_dense_free(got.b);
}

static void find_names(const char *path, int64_t count)
{
    char name[32];
    const csparse_write_options write = {sizeof write, .no_fsync = 1, .name = name};
    const csparse_read_options by_name = {sizeof by_name, .name = name};
    csparse_dense vector = counting_vector(LENGTH), found;
    csparse_writer *writer;
    require(
        csparse_writer_open(&writer, path, &(csparse_write_options){sizeof write, .no_fsync = 1}));
    for (int64_t i = 0; i < count; i++) {
        (void)snprintf(name, sizeof name, "step%lld", (long long)i);
        *(double *)vector.data = (double)i;
        require(csparse_writer_add_dense(writer, vector, &write));
    }
    require(csparse_writer_commit(writer));
    csparse_writer_destroy(writer);
    free(vector.data);

    csparse_reader *reader;
    double start = now();
    require(csparse_reader_open(&reader, csparse_path(path), NULL));
    report("open", now() - start);
    for (uint64_t turn = 0; turn < LOOKUPS; turn++) {
        const uint64_t i = (turn * 0x9e3779b97f4a7c15U >> 20) % (uint64_t)count;
        const csparse_entry *entry;
        (void)snprintf(name, sizeof name, "step%llu", (unsigned long long)i);
        start = now();
        require(csparse_reader_find(&entry, reader, name));
        require(csparse_reader_load_dense(&found, reader, NULL));
        report("find", now() - start);
        if (*(double *)found.data != (double)i)
            die(name, "another entry was loaded");
        csparse_dense_free(found);
    }
    csparse_reader_destroy(reader);
    start = now();
    require(csparse_load_dense(&found, path, &by_name));
    report("load_dense", now() - start);
    csparse_dense_free(found);
}

static int connect_to(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    (void)snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    const int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    require_system(fd >= 0 && connect(fd, (struct sockaddr *)&address, sizeof address) == 0, path);
    return fd;
}

/* A is the identity, so x is b. */
static void time_requests(const char *name, problem *p)
{
    for (int i = 0; i < REQUESTS; i++) {
        problem reply = {.through = p->through};
        const double start = now();
        send_problem(p);
        receive_problem(&reply);
        report(name, now() - start);
        if (reply.b.rows != LENGTH || ((double *)reply.b.data)[LENGTH - 1] != LENGTH - 1)
            die("x", "it is wrong");
        csparse_dense_free(reply.b);
    }
}

static void use_service(const char *path)
{
    static double identity[LENGTH * LENGTH];
    for (int i = 0; i < LENGTH; i++)
        identity[i * LENGTH + i] = 1;
    problem p = {.b = counting_vector(LENGTH), csparse_fd(connect_to(path))};
    const csparse_dense square =
        csparse_block(CSPARSE_F64, identity, LENGTH, LENGTH, CSPARSE_ROW_MAJOR, csparse_host(NULL));
    require(csparse_from_dense(&p.A, square, CSPARSE_CSR, CSPARSE_I32, 0, NULL));
    void *bytes;
    size_t size;
    send_problem(&(problem){p.A, p.b, csparse_new_buffer(&bytes, &size)});
    for (int round = 0; round < 3; round++) {
        time_requests("alone", &p);
        const int stalled = connect_to(path);
        require_system(write(stalled, bytes, size / 2) > 0, "write");
        time_requests("beside", &p);
        close(stalled);
    }
    csparse_free(bytes);
    csparse_destroy(p.A);
    free(p.b.data);
}

int main(int argc, char **argv)
{
    if (argc == 4 && strcmp(argv[1], "socket") == 0)
        cross_socket(argv[2], argv[3]);
    else if (argc == 4 && strcmp(argv[1], "names") == 0)
        find_names(argv[2], parse_count(argv[3]));
    else if (argc == 3 && strcmp(argv[1], "service") == 0)
        use_service(argv[2]);
    else
        die("usage", "bench_messages socket FILE HOW | names FILE COUNT | service SOCKET");
    return 0;
}

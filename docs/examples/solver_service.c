/* csparse_solver_service SOCKET
 *
 * Solves A x = b for many clients of a Unix socket, in one thread. A request is one message:
 *
 *     "A"   a symmetric positive definite matrix, or new values for the client's last one; if it is
 *           left out, that one is used again
 *     "b"   a vector, with the metadata "tolerance"
 *
 * The reply has the vector "x", or an empty one named "error" with the metadata "message". No
 * socket ever blocks, so a client that stalls while it sends or receives delays no other. When all
 * places are taken, a new client replaces the one that has been silent longest. A solve does occupy
 * the loop: a service with long ones would hand each whole request to a thread. */
#include <csparse/csparse.h>

#include <errno.h>
#include <float.h>
#include <math.h>
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    MOST_CLIENTS = 256,
    MOST_BYTES = 1 << 30, /* of a request, and of its matrix */
    MOST_ITERATIONS = 10000,
    READS_PER_TURN = 64
};

typedef struct client {
    csparse_matrix *A;
    csparse_extent extent; /* of the request that is arriving */
    char *request;
    size_t received;
    void *reply; /* while it is not NULL, nothing is received */
    size_t reply_size, sent;
    uint64_t last_turn; /* of the loop, in which it was active */
    bool out_of_step;   /* so the reply is the last */
} client;

static const csparse_read_options reading = {sizeof reading, .value_type = CSPARSE_F64,
                                             .max_bytes = MOST_BYTES, .max_entries = 16};

static double dot(const double *a, const double *b, int64_t n)
{
    double sum = 0;
    for (int64_t i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Conjugate gradients. `work` has 4 n numbers, all zero, and x is left in the first n. Returns
 * NULL, or what went wrong. */
static const char *solve(double *work, const csparse_matrix *A, const double *b, int64_t n,
                         double tolerance)
{
    const double one = 1, zero = 0;
    double *x = work, *r = x + n, *p = r + n, *q = p + n;
    double scale = DBL_MIN; /* so that no square overflows or vanishes */
    for (int64_t i = 0; i < n; i++)
        scale = fmax(scale, fabs(b[i]));
    for (int64_t i = 0; i < n; i++)
        p[i] = r[i] = b[i] / scale;
    double squared = dot(r, r, n);
    const double enough = tolerance * tolerance * squared;
    for (int step = 0; !(squared <= enough); step++) {
        if (csparse_spmv(CSPARSE_OP_N, &one, A, csparse_host_vector(CSPARSE_F64, p, n), &zero,
                         csparse_host_vector(CSPARSE_F64, q, n), NULL))
            return csparse_last_error();
        const double curvature = dot(p, q, n), before = squared;
        if (step == MOST_ITERATIONS || !(curvature > 0) || isinf(curvature))
            return "no convergence; A must be symmetric and positive definite, and all finite";
        for (int64_t i = 0; i < n; i++) {
            x[i] += before / curvature * p[i] * scale;
            r[i] -= before / curvature * q[i];
        }
        squared = dot(r, r, n);
        for (int64_t i = 0; i < n; i++)
            p[i] = r[i] + squared / before * p[i];
    }
    return NULL;
}

static csparse_status read_request(client *c, csparse_dense *b, double *tolerance)
{
    csparse_reader *reader;
    const csparse_entry *entry;
    csparse_status status =
        csparse_reader_open(&reader, csparse_buffer(c->request, c->received), &reading);
    while (!status && !(status = csparse_reader_next(&entry, reader)) && entry) {
        if (strcmp(entry->name, "A") == 0 && entry->kind == CSPARSE_ENTRY_VALUES) {
            status = c->A ? csparse_reader_load_values(c->A, reader, NULL) : CSPARSE_OK;
        } else if (strcmp(entry->name, "A") == 0) {
            csparse_destroy(c->A);
            status = csparse_reader_load(&c->A, reader, NULL);
        } else if (strcmp(entry->name, "b") == 0 && !b->data) {
            for (const char *const *pair = entry->metadata; *pair; pair += 2)
                if (strcmp(pair[0], "tolerance") == 0)
                    *tolerance = strtod(pair[1], NULL);
            status = csparse_reader_load_dense(b, reader, NULL);
        }
    }
    csparse_reader_destroy(reader);
    return status;
}

/* Returns whether there was memory for it. */
static bool make_reply(client *c, double *x, int64_t n, const char *error)
{
    char text[1024];
    snprintf(text, sizeof text, "%s", error ? error : "");
    const char *metadata[] = {"message", text, NULL};
    csparse_write_options label = CSPARSE_WRITE_OPTIONS_INIT;
    label.name = error ? "error" : "x";
    label.metadata = error ? metadata : NULL;
    csparse_writer *writer;
    const bool failed =
        csparse_writer_open_to(&writer, csparse_new_buffer(&c->reply, &c->reply_size), NULL) ||
        csparse_writer_add_dense(writer, csparse_host_vector(CSPARSE_F64, x, error ? 0 : n),
                                 &label) ||
        csparse_writer_commit(writer);
    csparse_writer_destroy(writer);
    return !failed;
}

static bool answer(client *c)
{
    csparse_dense b = {0};
    double tolerance = 0, *work = NULL;
    const char *error = NULL;
    if (read_request(c, &b, &tolerance))
        error = csparse_last_error();
    else if (!c->A || !b.data || b.cols != 1 || b.rows != csparse_get_info(c->A).rows ||
             !(tolerance > 0))
        error = "a request needs a matrix A, and a vector b of its size with a positive tolerance";
    else if (!(work = calloc(4 * (size_t)b.rows + 1, sizeof *work)))
        error = "out of memory";
    else
        error = solve(work, c->A, b.data, b.rows, tolerance);
    const bool made = make_reply(c, work, b.rows, error);
    free(work);
    csparse_dense_free(b);
    free(c->request);
    c->request = NULL;
    c->received = 0;
    return made;
}

/* This and the next return whether to keep the client. */
static bool receive(client *c, int fd)
{
    for (int turn = 0;; turn++) {
        if (csparse_measure_message(&c->extent, c->request, c->received, &reading)) {
            c->out_of_step = true;
            return make_reply(c, NULL, 0, csparse_last_error());
        }
        if (c->extent.complete)
            return answer(c);
        if (turn == READS_PER_TURN)
            return true;
        char *grown = realloc(c->request, (size_t)c->extent.length);
        if (!grown)
            return false;
        c->request = grown;
        const ssize_t got =
            recv(fd, grown + c->received, (size_t)c->extent.length - c->received, 0);
        if (got <= 0)
            return got < 0 && errno == EAGAIN;
        c->received += (size_t)got;
    }
}

static bool send_reply(client *c, int fd)
{
    const ssize_t put = send(fd, (char *)c->reply + c->sent, c->reply_size - c->sent, MSG_NOSIGNAL);
    if (put < 0)
        return errno == EAGAIN;
    c->sent += (size_t)put;
    if (c->sent < c->reply_size)
        return true;
    csparse_free(c->reply);
    c->reply = NULL;
    c->sent = 0;
    return !c->out_of_step;
}

static client clients[MOST_CLIENTS];
static struct pollfd watched[MOST_CLIENTS + 1];
static nfds_t count;

static void drop(nfds_t i)
{
    close(watched[i].fd);
    csparse_destroy(clients[i].A);
    csparse_free(clients[i].reply);
    free(clients[i].request);
    clients[i] = clients[--count];
    watched[i] = watched[count];
}

static void admit(int fd, uint64_t turn)
{
    nfds_t oldest = 0;
    for (nfds_t i = 1; i < count; i++)
        oldest = clients[i].last_turn < clients[oldest].last_turn ? i : oldest;
    if (count == MOST_CLIENTS)
        drop(oldest);
    clients[count] = (client){.last_turn = turn};
    watched[count++] = (struct pollfd){fd, POLLIN, 0};
}

static void serve(int listener)
{
    for (uint64_t turn = 0;; turn++) {
        watched[count] = (struct pollfd){listener, POLLIN, 0};
        if (poll(watched, count + 1, -1) < 0 && errno != EINTR)
            return;
        const bool is_called = watched[count].revents;
        for (nfds_t i = count; i-- > 0;) {
            client *c = &clients[i];
            if (!watched[i].revents)
                continue;
            c->last_turn = turn;
            if ((c->reply ? send_reply : receive)(c, watched[i].fd))
                watched[i].events = c->reply ? POLLOUT : POLLIN;
            else
                drop(i);
        }
        const int fd = is_called ? accept4(listener, NULL, NULL, SOCK_NONBLOCK) : -1;
        if (fd >= 0)
            admit(fd, turn);
    }
}

int main(int argc, char **argv)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (argc != 2 || strlen(argv[1]) >= sizeof address.sun_path) {
        fprintf(stderr, "usage: csparse_solver_service SOCKET\n");
        return EXIT_FAILURE;
    }
    memcpy(address.sun_path, argv[1], strlen(argv[1]));
    const int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
    if (listener >= 0 && bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
        listen(listener, SOMAXCONN) == 0 && puts("listening") >= 0 && fflush(stdout) == 0)
        serve(listener);
    perror(argv[1]);
    return EXIT_FAILURE;
}

/* mpirun csparse_mpi_rank FOLDER [multiple]
 *
 * Makes the calls that tests/python/ranks.py asks for, so that one launch serves many tests. Each
 * line of FOLDER/orders.RANK is one call, as fields "\tkey=value". Each gets a line of
 * FOLDER/answers.RANK: the status, *first or the bytes of a save, whether a matrix came out, and
 * the message. */
#include <csparse/csparse.h>
#include <csparse/mpi.h>

#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MOST_RANKS = 8,
    ORDER_BYTES = 4 * PATH_MAX
};

/* With NUL for each tab, and NULs to the end. A background thread has none. */
static _Thread_local char order[ORDER_BYTES];

static void require(bool holds, const char *why)
{
    if (!holds) {
        (void)fprintf(stderr, "%s\n", why);
        abort();
    }
}

static void require_ok(csparse_status status)
{
    require(status == CSPARSE_OK, csparse_last_error());
}

static const char *text(const char *key)
{
    const size_t length = strlen(key);
    for (const char *field = order + 1; *field; field += strlen(field) + 1)
        if (strncmp(field, key, length) == 0 && field[length] == '=')
            return field + length + 1;
    return NULL;
}

static int64_t number(const char *key)
{
    const char *digits = text(key);
    return digits ? strtoll(digits, NULL, 10) : 0;
}

static bool call_is(const char *name)
{
    const char *asked = text("call");
    return asked && strcmp(asked, name) == 0;
}

/* Damages large messages on their way, through MPI's profiling interface. */
int MPI_Recv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
             MPI_Status *status)
{
    const int error = PMPI_Recv(buf, count, datatype, source, tag, comm, status);
    int got = 0;
    if (number("flip") && MPI_Get_count(status, MPI_BYTE, &got) == MPI_SUCCESS && got > 200000)
        ((char *)buf)[got / 2] ^= 1;
    return error;
}

/* In a save, a rank first sends when its part of the file is written. */
int MPI_Send(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm)
{
    if (number("die"))
        (void)raise(SIGKILL);
    return PMPI_Send(buf, count, datatype, dest, tag, comm);
}

/* An NFS client remembers that a name was missing, even after another machine has made it. */
ssize_t readlinkat(int fd, const char *restrict path, char *restrict buf, size_t len)
{
    const char *unseen = text("unseen");
    require(!unseen || strcmp(path, unseen) != 0, "this rank looked up the final name");
    return syscall(SYS_readlinkat, fd, path, buf, len);
}

/* A rank that is short of memory has already used more than its share. */
int getrusage(__rusage_who_t who, struct rusage *usage)
{
    const int result = (int)syscall(SYS_getrusage, who, usage);
    if (number("short"))
        usage->ru_maxrss = csparse_host_memory() / 1024 / 2;
    return result;
}

static int note_done(void *context, int64_t done, int64_t total)
{
    (void)total;
    *(int64_t *)context = done;
    return 0;
}

/* A write past the limit then fails, as on a full disk. */
static void limit_files(rlim_t bytes)
{
    struct rlimit limit;
    require(getrlimit(RLIMIT_FSIZE, &limit) == 0, "getrlimit");
    limit.rlim_cur = bytes ? bytes : limit.rlim_max;
    require(setrlimit(RLIMIT_FSIZE, &limit) == 0, "setrlimit");
}

static csparse_place place(void)
{
    return number("gpu") ? csparse_cuda(0, NULL) : csparse_host(NULL);
}

static csparse_matrix *read_input(void)
{
    csparse_matrix *matrix = NULL;
    csparse_read_options options = CSPARSE_READ_OPTIONS_INIT;
    options.place = place();
    if (text("input"))
        require_ok(csparse_load(&matrix, text("input"), &options));
    const csparse_arrays arrays = csparse_get_arrays(matrix);
    if (number("spoil"))
        ((int32_t *)arrays.indices)[arrays.nnz - 1] = -7;
    return matrix;
}

/* The values of a matrix that has every entry, by rows; or with "turn" by columns, in `room`. */
static csparse_dense dense_of(csparse_matrix *full, double **room)
{
    const csparse_info info = csparse_get_info(full);
    double *values = csparse_mutable_values(full);
    if (!number("turn"))
        return csparse_block(CSPARSE_F64, values, info.rows, info.cols, CSPARSE_ROW_MAJOR, place());
    csparse_matrix *on_host;
    require_ok(csparse_copy(&on_host, full, csparse_host(NULL)));
    values = csparse_mutable_values(on_host);
    require((*room = malloc((size_t)(info.nnz + 1) * sizeof *values)) != NULL, "malloc");
    for (int64_t k = 0; k < info.nnz; k++)
        (*room)[k % info.cols * info.rows + k / info.cols] = values[k];
    require_ok(csparse_set_values_async(full, *room, csparse_host(NULL)));
    csparse_destroy(on_host);
    return csparse_block(CSPARSE_F64, csparse_mutable_values(full), info.rows, info.cols,
                         CSPARSE_COLUMN_MAJOR, place());
}

static csparse_status call_writer(csparse_matrix *input, const csparse_settings *settings,
                                  MPI_Comm comm, const csparse_write_options *write)
{
    static csparse_writer *file;
    static csparse_task *task;
    if (call_is("open"))
        return csparse_mpi_writer_open(&file, text("path"), comm, write);
    if (call_is("add"))
        return csparse_mpi_writer_add(file, input, settings, write);
    if (call_is("add_own"))
        return csparse_writer_add(file, input, write);
    if (call_is("commit"))
        return csparse_writer_commit(file);
    if (call_is("commit_async"))
        return csparse_writer_commit_async(number("no_handle") ? NULL : &task, file);
    csparse_status status = CSPARSE_OK;
    if (call_is("add_dense")) {
        double *room = NULL;
        status = csparse_mpi_writer_add_dense(file, dense_of(input, &room), write);
        free(room);
    } else if (call_is("wait")) {
        status = csparse_task_wait(task);
        task = NULL;
    } else {
        require(call_is("destroy"), "unknown call");
        csparse_writer_destroy(file);
    }
    return status;
}

/* These two fill the input, and a copy of that is the answer. */
static csparse_status call_filling(csparse_matrix **out, csparse_matrix *input, MPI_Comm comm,
                                   const csparse_read_options *read)
{
    const csparse_status status =
        call_is("load_values")
            ? csparse_mpi_load_values(input, text("path"), comm, read)
            : csparse_mpi_load_dense_into(dense_of(input, &(double *){NULL}), text("path"),
                                          number("first"), comm, read);
    return status == CSPARSE_OK ? csparse_copy(out, input, place()) : status;
}

static csparse_status call(csparse_matrix **out, int64_t *first, csparse_matrix *input,
                           MPI_Comm comm)
{
    csparse_read_options reading = CSPARSE_READ_OPTIONS_INIT;
    csparse_write_options writing = CSPARSE_WRITE_OPTIONS_INIT;
    reading.place = place();
    reading.max_bytes = number("max_bytes");
    reading.stored_only = number("stored_only");
    reading.value_type = (csparse_type)number("value_type");
    reading.threads = writing.threads = (int32_t)number("threads");
    reading.name = writing.name = text("name");
    writing.compression = (csparse_compression)number("compression");
    writing.codec_version = number("codec_version");
    writing.values_only = number("values_only");
    writing.append = number("append");
    writing.background = number("background");
    writing.no_fsync = !number("fsync");
    writing.progress = number("count_bytes") ? note_done : NULL;
    writing.context = first;
    const csparse_settings whole = {(csparse_kind)number("kind"), CSPARSE_LOWER, CSPARSE_NON_UNIT,
                                    csparse_get_info(input).settings.base};
    const csparse_settings *settings = text("kind") ? &whole : NULL;
    const int64_t bounds[] = {number("first"), number("end")}, *range = text("end") ? bounds : NULL;
    const int peer = text("any") ? MPI_ANY_SOURCE : (int)number("peer");
    const int tag = text("any") ? MPI_ANY_TAG : (int)number("tag"), root = (int)number("root");

    const csparse_read_options *read = number("defaults") ? NULL : &reading;
    const csparse_write_options *write = number("defaults") ? NULL : &writing;

    if (call_is("send"))
        return csparse_mpi_send(input, peer, tag, comm, write);
    if (call_is("recv"))
        return csparse_mpi_recv(out, peer, tag, comm, read);
    if (call_is("broadcast"))
        return csparse_mpi_broadcast(input ? &input : out, root, comm, read);
    if (call_is("scatter"))
        return csparse_mpi_scatter(out, first, input, range, root, comm, read);
    if (call_is("gather"))
        return csparse_mpi_gather(out, input, settings, root, comm, read);
    if (call_is("save"))
        return csparse_mpi_save(input, settings, text("path"), comm, write);
    if (call_is("load"))
        return csparse_mpi_load(out, first, text("path"), range, comm, read);
    if (call_is("load_values") || call_is("load_dense"))
        return call_filling(out, input, comm, read);
    return call_writer(input, settings, comm, write);
}

static void obey(FILE *answers, MPI_Comm comm)
{
    csparse_matrix *input = read_input(), *out = NULL;
    int64_t first = 0;
    limit_files((rlim_t)number("file_limit"));
    const csparse_status status = call(&out, &first, input, comm);
    if (!call_is("add")) /* whose work may still be under way */
        limit_files(0);
    if (out) {
        csparse_write_options quickly = CSPARSE_WRITE_OPTIONS_INIT;
        quickly.no_fsync = 1;
        quickly.compression = CSPARSE_COMPRESS_NONE;
        require(csparse_get_arrays(out).place.memory == place().memory, "in the wrong place");
        require_ok(csparse_save(out, text("output"), &quickly));
    }
    (void)fprintf(answers, "%d %lld %d %s\n", (int)status, (long long)first, out != NULL,
                  status == CSPARSE_OK ? "" : csparse_last_error());
    csparse_destroy(out);
    csparse_destroy(input);
}

static FILE *open_own(const char *folder, const char *name, int rank, const char *mode)
{
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%s.%d", folder, name, rank);
    FILE *file = fopen(path, mode);
    require(file != NULL, path);
    return file;
}

int main(int argc, char **argv)
{
    int rank, size, provided;
    MPI_Init_thread(&argc, &argv, argc > 2 ? MPI_THREAD_MULTIPLE : MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    require(argc >= 2 && size <= MOST_RANKS, "usage: mpirun csparse_mpi_rank FOLDER");
    MPI_Comm lowest[MOST_RANKS + 1]; /* by their number of ranks */
    for (int ranks = 1; ranks <= size; ranks++)
        MPI_Comm_split(MPI_COMM_WORLD, rank < ranks, rank, &lowest[ranks]);

    FILE *orders = open_own(argv[1], "orders", rank, "r");
    FILE *answers = open_own(argv[1], "answers", rank, "w");
    (void)fputs("ready\n", answers);
    while (fflush(answers) == 0 && fgets(memset(order, 0, sizeof order), ORDER_BYTES - 1, orders)) {
        for (char *end = order; (end = strpbrk(end, "\t\n"));)
            *end++ = '\0';
        obey(answers, lowest[number("ranks")]);
    }
    (void)fclose(orders);
    (void)fclose(answers);
    for (int ranks = 1; ranks <= size; ranks++)
        MPI_Comm_free(&lowest[ranks]);
    return MPI_Finalize();
}

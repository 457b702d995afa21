/* csparse_solver_client SOCKET MATRIX
 *
 * Has csparse_solver_service solve A x = 1, and then 2 A x = 1 from the new values alone. Prints
 * each x on a line. */
#include <csparse/csparse.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

static void stop_if(int failed, const char *why)
{
    if (failed) {
        fprintf(stderr, "%s\n", why);
        exit(EXIT_FAILURE);
    }
}

static void check(csparse_status status)
{
    stop_if(status != CSPARSE_OK, csparse_last_error());
}

static void send_request(int fd, const csparse_matrix *A, int values_only, csparse_dense b)
{
    csparse_write_options entry = CSPARSE_WRITE_OPTIONS_INIT;
    csparse_writer *writer;
    check(csparse_writer_open_to(&writer, csparse_fd(fd), NULL));
    entry.name = "A";
    entry.values_only = values_only;
    check(csparse_writer_add(writer, A, &entry));
    entry.name = "b";
    entry.metadata = (const char *[]){"tolerance", "1e-12", NULL};
    check(csparse_writer_add_dense(writer, b, &entry));
    check(csparse_writer_commit(writer));
    csparse_writer_destroy(writer);
}

static void receive_reply(csparse_dense x, csparse_reader *reader)
{
    const csparse_entry *entry;
    check(csparse_reader_next(&entry, reader));
    if (entry && strcmp(entry->name, "error") == 0 && entry->metadata[0])
        stop_if(1, entry->metadata[1]);
    check(csparse_reader_load_dense_into(x, reader, NULL, NULL));
    while (entry) /* to the end of the message */
        check(csparse_reader_next(&entry, reader));
}

int main(int argc, char **argv)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    stop_if(argc != 3 || strlen(argv[1]) >= sizeof address.sun_path,
            "usage: csparse_solver_client SOCKET MATRIX");
    memcpy(address.sun_path, argv[1], strlen(argv[1]));
    const int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    stop_if(fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof address) != 0,
            "cannot connect");

    csparse_read_options options = CSPARSE_READ_OPTIONS_INIT;
    options.value_type = CSPARSE_F64;
    options.deadline_ms = 60000;
    csparse_matrix *A;
    csparse_reader *replies;
    check(csparse_load(&A, argv[2], &options));
    check(csparse_reader_open(&replies, csparse_fd(fd), &options));
    const csparse_info info = csparse_get_info(A);
    double *numbers = calloc((size_t)info.rows + 1, sizeof *numbers);
    stop_if(!numbers, "out of memory");
    const csparse_dense vector = csparse_host_vector(CSPARSE_F64, numbers, info.rows);

    for (int step = 0; step < 2; step++) {
        for (int64_t i = 0; i < info.rows; i++)
            numbers[i] = 1;
        send_request(fd, A, step > 0, vector);
        receive_reply(vector, replies);
        for (int64_t i = 0; i < info.rows; i++)
            printf("%.17g%c", numbers[i], i + 1 < info.rows ? ' ' : '\n');
        double *values = csparse_mutable_values(A);
        for (int64_t k = 0; k < info.nnz; k++)
            values[k] *= 2;
    }
    free(numbers);
    csparse_reader_destroy(replies);
    csparse_destroy(A);
    return 0;
}

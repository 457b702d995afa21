/* bench_share [ROUNDS RAW host|gpu]
 *
 * Times passing a matrix to another process through a Unix socket, from the sender's call to the
 * return of the receiver's: by hand-over, and by csparse_send. The receiver checks what it gets. */
#include "bench/common/measure.h"
#include "bench/common/raw.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Here and below, round -1 warms up. */
static void receive_all(int link, int64_t rounds, const csparse_matrix *expected,
                        csparse_place place)
{
    csparse_read_options options = CSPARSE_READ_OPTIONS_INIT;
    options.place = place;
    for (int64_t round = -1; round < rounds; round++) {
        for (int copying = 0; copying < 2; copying++) {
            csparse_matrix *found;
            write_all(link, "", 1); /* ready */
            require((copying ? csparse_recv : csparse_take_over)(&found, link, &options));
            const double end = now();
            if (round == rounds - 1)
                require_equal(found, expected);
            csparse_destroy(found);
            write_all(link, (const char *)&end, sizeof end);
        }
    }
}

static void send_all(int link, int64_t rounds, const csparse_matrix *matrix, csparse_place place)
{
    csparse_matrix *plain, *shared;
    require(csparse_copy(&plain, matrix, place));
    double start = now(), end;
    require(csparse_copy_shareable(&shared, plain, place));
    report("making it shareable", now() - start);
    for (int64_t round = -1; round < rounds; round++) {
        for (int copying = 0; copying < 2; copying++) {
            char ready;
            require_system(read(link, &ready, 1) == 1, "the receiver");
            start = now();
            require(copying ? csparse_send(plain, link, NULL)
                            : csparse_hand_over(shared, link, NULL));
            require_system(recv(link, &end, sizeof end, MSG_WAITALL) == sizeof end, "the receiver");
            if (round >= 0)
                report(copying ? "send" : "hand-over", end - start);
        }
    }
    csparse_destroy(shared);
    csparse_destroy(plain);
}

int main(int argc, char **argv)
{
    if (argc == 1) {
        int count;
        puts(csparse_device_count(&count) == CSPARSE_OK ? "host gpu" : "host");
        return 0;
    }
    if (argc != 4)
        die("usage", "bench_share [ROUNDS RAW host|gpu]");
    const int64_t rounds = parse_count(argv[1]);
    const csparse_place place = strcmp(argv[3], "gpu") ? csparse_host(NULL) : csparse_cuda(0, NULL);
    const raw_matrix raw = raw_read(argv[2], 4);
    csparse_matrix *matrix = raw_borrow(&raw);

    int ends[2], status = 0;
    require_system(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0, "socketpair");
    const pid_t receiver = fork(); /* before CUDA starts, which does not survive one */
    require_system(receiver >= 0, "fork");
    close(ends[receiver == 0]);
    if (receiver == 0) {
        receive_all(ends[0], rounds, matrix, place);
    } else {
        send_all(ends[1], rounds, matrix, place);
        require_system(waitpid(receiver, &status, 0) == receiver, "waitpid");
    }
    csparse_destroy(matrix);
    free(raw.block);
    return status != 0;
}

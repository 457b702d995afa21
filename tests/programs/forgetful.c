/* csparse_forgetful INPUT OUTPUT host|gpu
 *
 * Starts a save that fails and one that is slow, and returns from main without waiting for either.
 * An exit handler starts the slow one again, as "again" in the same file. Standard error goes to
 * standard output. */
#include <csparse/csparse.h>

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int dawdle(void *context, int64_t done, int64_t total)
{
    (void)context, (void)done, (void)total;
    return usleep(20000);
}

static csparse_matrix *on_host;
static const char *output;

static void save_again(void)
{
    csparse_task *task;
    const csparse_write_options late = {sizeof late, .name = "again", .progress = dawdle,
                                        .append = 1};
    (void)csparse_save_async(&task, on_host, output, &late);
    csparse_destroy(on_host);
}

int main(int argc, char **argv)
{
    csparse_matrix *matrix;
    csparse_task *task;
    const csparse_write_options slowly = {sizeof slowly, .progress = dawdle};
    if (argc != 4 || atexit(save_again) != 0 || dup2(STDOUT_FILENO, STDERR_FILENO) < 0 ||
        csparse_load(&on_host, argv[1], NULL) ||
        csparse_save_async(&task, on_host, "/dev/full", NULL) ||
        csparse_copy(&matrix, on_host,
                     strcmp(argv[3], "gpu") == 0 ? csparse_cuda(0, NULL) : csparse_host(NULL)) ||
        csparse_save_async(&task, matrix, output = argv[2], &slowly))
        return 1;
    csparse_destroy(matrix);
    return 0;
}

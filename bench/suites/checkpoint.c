/* bench_checkpoint snapshot ROUNDS RAW OUTPUT
 * bench_checkpoint commit ROUNDS RAW OUTPUT
 * bench_checkpoint grow COMMITS OUTPUT
 * bench_checkpoint append|load STEP OUTPUT
 *
 * On the host: the caller's wait for a background save, beside a copy of the values; a durable
 * commit of 10 MB of the values, beside write() and fdatasync(); and opening a file of many
 * commits. OUTPUT must not exist, but for the last two, which take what grow made. */
#include "bench/common/measure.h"
#include "bench/common/raw.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    COMMIT_VALUES = 1250000,
    PIECE_BYTES = 2 << 20,
    REOPENING_BYTES = 64 << 20
};

typedef struct copying {
    char *to;
    const char *from;
    size_t size;
} copying;

static void copy_piece(void *context, int64_t piece)
{
    const copying *c = context;
    const size_t at = (size_t)piece * PIECE_BYTES;
    memcpy(c->to + at, c->from + at, c->size - at < PIECE_BYTES ? c->size - at : PIECE_BYTES);
}

static void time_copies(const copying *c, bool is_first)
{
    double start = now();
    on_threads((int)sysconf(_SC_NPROCESSORS_ONLN),
               (int64_t)((c->size + PIECE_BYTES - 1) / PIECE_BYTES), copy_piece, (void *)c);
    report(is_first ? "first copy" : "threaded copy", now() - start);
    start = now();
    memcpy(c->to, c->from, c->size);
    report("memcpy", now() - start);
}

static void time_snapshots(int64_t rounds, const raw_matrix *raw, const char *path)
{
    csparse_matrix *borrowed = raw_borrow(raw), *matrix, *found;
    require(csparse_copy(&matrix, borrowed, csparse_host(NULL)));
    const size_t size = (size_t)raw->nnz * sizeof(double);
    const copying c = {huge_pages(size), (const char *)raw->values, size};
    wake_free_memory(2 * size);
    for (int64_t round = 0; round <= rounds; round++) {
        time_copies(&c, round == 0);
        csparse_task *task;
        const double start = now();
        require(csparse_save_async(&task, matrix, path, NULL));
        report(round ? "wait" : "first wait", now() - start);
        require(csparse_task_wait(task));
        report("save", now() - start);
    }
    require(csparse_load(&found, path, NULL));
    require_equal(found, borrowed);
    csparse_destroy(found);
    csparse_destroy(matrix);
    csparse_destroy(borrowed);
    free(c.to);
}

static csparse_writer *open_appending(const char *path, bool durable)
{
    const csparse_write_options options = {sizeof options, .append = 1, .no_fsync = !durable};
    csparse_writer *file;
    require(csparse_writer_open(&file, path, &options));
    return file;
}

static void add_vector(csparse_writer *file, char letter, int64_t step, double *data,
                       int64_t length, bool is_raw)
{
    char name[32];
    (void)snprintf(name, sizeof name, "%c %lld", letter, (long long)step);
    const csparse_write_options options = {sizeof options, .name = name,
                                           .compression = is_raw ? CSPARSE_COMPRESS_NONE
                                                                 : CSPARSE_COMPRESS_AUTO};
    require(
        csparse_writer_add_dense(file, csparse_host_vector(CSPARSE_F64, data, length), &options));
}

/* Each commit has three vectors, of one number each: its own. */
static void write_small_commits(const char *path, int64_t commits)
{
    csparse_writer *file = open_appending(path, false);
    for (int64_t step = 0; step < commits; step++) {
        for (const char *letter = "uvw"; *letter; letter++)
            add_vector(file, *letter, step, &(double){(double)step}, 1, false);
        require(csparse_writer_commit(file));
    }
    csparse_writer_destroy(file);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    require_system(fd >= 0 && fsync(fd) == 0 && close(fd) == 0, path);
}

/* The commits that are timed start at the 10th of one file and the 10,000th of another. Those of a
 * third are not compressed. */
static void time_commits(int64_t rounds, const raw_matrix *raw, const char *path)
{
    const int64_t length = raw->nnz < COMMIT_VALUES ? raw->nnz : COMMIT_VALUES;
    const int64_t numbers[] = {10, 10000, 10};
    const char *const names[] = {"early commit", "late commit", "raw commit"};
    csparse_writer *files[3];
    for (int i = 0; i < 3; i++) {
        char own[PATH_MAX];
        (void)snprintf(own, sizeof own, "%s.%d", path, i);
        write_small_commits(own, numbers[i] - 1);
        files[i] = open_appending(own, true);
    }
    const int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    require_system(fd >= 0, path);
    wake_free_memory(5 * (size_t)(rounds * length) * sizeof(double));
    for (int64_t turn = 0; turn < 4 * rounds; turn++) {
        const int64_t which = (turn + turn / 4) % 4;
        const double start = now();
        if (which < 3) {
            add_vector(files[which], 'x', turn, raw->values, length, which == 2);
            require(csparse_writer_commit(files[which]));
        } else {
            write_all(fd, (const char *)raw->values, (size_t)length * sizeof(double));
            require_system(fdatasync(fd) == 0, path);
        }
        report(which < 3 ? names[which] : "write", now() - start);
    }
    close(fd);
    for (int i = 0; i < 3; i++)
        csparse_writer_destroy(files[i]);
}

static void time_reopening(bool appends, int64_t step, const char *path)
{
    char name[32];
    (void)snprintf(name, sizeof name, "v %lld", (long long)step);
    wake_free_memory(REOPENING_BYTES);
    const double start = now();
    if (appends) {
        csparse_writer *file = open_appending(path, true);
        add_vector(file, 'x', step, &(double){0}, 1, false);
        report("append", now() - start);
        csparse_writer_destroy(file);
        return;
    }
    const csparse_read_options options = {sizeof options, .name = name};
    csparse_dense found;
    require(csparse_load_dense(&found, path, &options));
    report("load", now() - start);
    if (*(double *)found.data != (double)step)
        die(name, "it has another commit's number");
    csparse_dense_free(found);
}

int main(int argc, char **argv)
{
    if (argc != 4 && argc != 5)
        die("usage", "bench_checkpoint snapshot|commit ROUNDS RAW OUTPUT, or grow|append|load "
                     "NUMBER OUTPUT");
    const int64_t number = parse_count(argv[2]);
    if (argc == 5) {
        const raw_matrix raw = raw_read(argv[3], 2);
        (strcmp(argv[1], "commit") == 0 ? time_commits : time_snapshots)(number, &raw, argv[4]);
        free(raw.block);
    } else if (strcmp(argv[1], "grow") == 0) {
        write_small_commits(argv[3], number);
    } else {
        time_reopening(strcmp(argv[1], "append") == 0, number, argv[3]);
    }
    return 0;
}

/* What loads and saves ask of a disk to keep it busy, and what they make of its answers. */
#include "serialize/transport/sink.h"
#include "tests/faults/inject.h"
#include "tests/support/check.h"
#include "tests/support/transports.h"

#include <csparse/csparse.h>

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

TEST_SUITE(disk);

#define BLOCK ((int64_t)(2 * MIB))

enum {
    ROWS = 999
};

/* Uncompressed, so that its file takes about `megabytes` MiB. */
static csparse_matrix *matrix_of_size(int64_t megabytes)
{
    reference r = reference_random(
        (recipe){.rows = ROWS, .cols = ROWS, .nnz = megabytes * (int64_t)MIB / 12});
    csparse_matrix *matrix = matrix_from(&r, csparse_host(NULL));
    reference_free(&r);
    return matrix;
}

static csparse_write_options plain(int threads, bool durable)
{
    csparse_write_options options = CSPARSE_WRITE_OPTIONS_INIT;
    options.compression = CSPARSE_COMPRESS_NONE;
    options.threads = threads;
    options.no_fsync = !durable;
    return options;
}

static csparse_status save_on(played_disk how, const csparse_matrix *matrix, int threads,
                              bool durable)
{
    const csparse_write_options options = plain(threads, durable);
    disk = how;
    disk.is_played = true;
    return csparse_save(matrix, temp_path("a.csp"), &options);
}

static void check_load_on(played_disk how, const csparse_matrix *expected, const char *name)
{
    csparse_read_options options = CSPARSE_READ_OPTIONS_INIT;
    options.name = name;
    csparse_matrix *found;
    int equal;
    disk = how;
    disk.is_played = true;
    assert_ok(csparse_load(&found, temp_path("a.csp"), &options));
    assert_ok(csparse_equal(&equal, found, expected, NULL));
    assert_true(equal);
    csparse_destroy(found);
}

static int64_t blocks_in_file(void)
{
    struct stat about;
    assert_equal(stat(temp_path("a.csp"), &about), 0);
    return about.st_size / BLOCK;
}

Test(disk, a_load_reads_ahead_only_if_it_is_cold)
{
    csparse_matrix *matrix = matrix_of_size(40);
    assert_ok(save_on((played_disk){0}, matrix, 0, false));
    check_load_on((played_disk){.is_cold = true}, matrix, NULL);
    assert_true(disk.faults_in >= blocks_in_file() / 2 && disk.faults_in <= blocks_in_file());
    check_load_on((played_disk){.is_cold = false}, matrix, NULL);
    assert_equal(disk.faults_in, 0);
    csparse_destroy(matrix);
}

Test(disk, a_load_goes_on_if_reading_ahead_is_refused)
{
    csparse_matrix *matrix = matrix_of_size(12);
    assert_ok(save_on((played_disk){0}, matrix, 0, false));
    check_load_on((played_disk){.is_cold = true, .fault_in_error = EINVAL}, matrix, NULL);
    assert_equal(disk.faults_in, 1);
    csparse_destroy(matrix);
}

Test(disk, rows_and_a_small_entry_are_not_read_ahead)
{
    csparse_matrix *small = matrix_of_size(12), *large = matrix_of_size(40), *rows;
    csparse_write_options options = plain(0, false);
    csparse_writer *file;
    assert_ok(csparse_writer_open(&file, temp_path("a.csp"), &options));
    options.name = "small";
    assert_ok(csparse_writer_add(file, small, &options));
    options.name = "large";
    assert_ok(csparse_writer_add(file, large, &options));
    assert_ok(csparse_writer_commit(file));
    csparse_writer_destroy(file);

    check_load_on((played_disk){.is_cold = true}, small, "small");
    assert_equal(disk.faults_in, 0);
    csparse_read_options reading = CSPARSE_READ_OPTIONS_INIT;
    reading.name = "large";
    assert_ok(csparse_load_rows(&rows, temp_path("a.csp"), ROWS / 2, ROWS * 3 / 4, &reading));
    assert_equal(disk.faults_in, 0);
    check_load_on((played_disk){.is_cold = true}, large, "large");
    assert_true(disk.faults_in > 0);
    csparse_destroy(rows);
    csparse_destroy(large);
    csparse_destroy(small);
}

Test(disk, only_a_durable_save_sends_its_file_as_it_goes)
{
    csparse_matrix *matrix = matrix_of_size(20);
    for (int threads = 1; threads <= 2; threads++) {
        set_case("%d threads", threads);
        assert_ok(save_on((played_disk){0}, matrix, threads, true));
        assert_true(disk.starts > 2 && !disk.started_badly);
        assert_equal(disk.first_started, 0);
        assert_true(disk.end_started >= (blocks_in_file() - 1) * BLOCK);
        assert_equal(disk.syncs > 2, threads > 1); /* the last two are the file and its folder */
        assert_ok(save_on((played_disk){0}, matrix, threads, false));
        assert_equal(disk.starts + disk.syncs, 0);
    }
    csparse_destroy(matrix);
}

Test(disk, a_save_is_still_synced_if_sending_early_is_refused)
{
    static const int refusals[] = {ENOSYS, EOPNOTSUPP, EINVAL, ESPIPE, EPERM, EACCES};
    csparse_matrix *matrix = matrix_of_size(7);
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        set_case("%s", strerror(refusals[i]));
        assert_ok(save_on((played_disk){.start_error = refusals[i]}, matrix, 1, true));
        assert_equal(disk.starts, 1);
        assert_equal(disk.syncs, 2);
        check_load_on((played_disk){0}, matrix, NULL);
    }
    csparse_destroy(matrix);
}

/* The smaller file ends before a second sync is due, so only closing it can meet the error. */
Test(disk, an_error_that_is_reported_once_fails_the_save)
{
    for (int64_t megabytes = 12; megabytes <= 40; megabytes += 28) {
        csparse_matrix *matrix = matrix_of_size(megabytes);
        write_file(temp_path("a.csp"), "old", 3);
        assert_fails(save_on((played_disk){.start_error = EIO}, matrix, 2, true), CSPARSE_IO_ERROR,
                     strerror(EIO));
        assert_fails(save_on((played_disk){.sync_error = EDQUOT}, matrix, 2, true),
                     CSPARSE_IO_ERROR, strerror(EDQUOT));
        const blob kept = read_file(temp_path("a.csp"));
        assert_equal(kept.size, 3);
        assert_equal(count_temp_files(), 1);
        free(kept.data);
        csparse_destroy(matrix);
    }
}

typedef struct ending {
    const char *name;
    bool was_appended, appends;
    long syncs; /* of a save that succeeds */
} ending;

static const ending endings[] = {{"a rename", false, false, 2},
                                 {"a first commit, which renames a copy", false, true, 2},
                                 {"a move of the commit pointer", true, true, 3}};

/* Saves the old file, and gives the options for the save that is tested. */
static csparse_write_options prepare_ending(const ending *how, const csparse_matrix *matrix)
{
    csparse_write_options options = plain(1, true);
    set_case("%s", how->name);
    disk = (played_disk){.is_played = true};
    (void)unlink(temp_path("a.csp"));
    options.append = how->was_appended;
    assert_ok(csparse_save(matrix, temp_path("a.csp"), &options));
    disk.syncs = 0;
    options.append = how->appends;
    options.name = "new";
    return options;
}

static int cancel_once_synced(void *context, int64_t done, int64_t total)
{
    (void)context, (void)done, (void)total;
    return disk.syncs > 0;
}

Test(disk, a_cancel_during_the_final_sync_leaves_the_old_file)
{
    csparse_matrix *matrix = matrix_of_size(1);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        csparse_write_options options = prepare_ending(&endings[i], matrix);
        const blob old = read_file(temp_path("a.csp"));
        options.progress = cancel_once_synced;
        assert_fails(csparse_save(matrix, temp_path("a.csp"), &options), CSPARSE_CANCELLED,
                     "cancelled");
        assert_equal(disk.syncs, 1);
        const blob kept = read_file(temp_path("a.csp"));
        assert_true(kept.size == old.size && memcmp(kept.data, old.data, old.size) == 0);
        assert_equal(count_temp_files(), 1);
        free(kept.data);
        free(old.data);
    }
    csparse_destroy(matrix);
}

static int never_cancel(void *context, int64_t done, int64_t total)
{
    (void)context, (void)done, (void)total;
    return 0;
}

Test(disk, a_deadline_that_passes_during_the_final_sync_fails_nothing)
{
    csparse_matrix *matrix = matrix_of_size(1);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        csparse_write_options options = prepare_ending(&endings[i], matrix);
        options.progress = never_cancel;
        options.deadline_ms = 1000;
        disk.sync_ms = 1010;
        assert_ok(csparse_save(matrix, temp_path("a.csp"), &options));
        assert_equal(disk.syncs, endings[i].syncs);
        check_load_on((played_disk){0}, matrix, "new");
    }
    csparse_destroy(matrix);
}

Test(disk, a_writer_keeps_no_thread_between_calls)
{
    csparse_matrix *matrix = matrix_of_size(20);
    const csparse_write_options options = plain(2, true);
    csparse_writer *file;
    disk = (played_disk){.is_played = true};
    assert_ok(csparse_writer_open(&file, temp_path("a.csp"), &options));
    assert_ok(csparse_writer_add(file, matrix, &options));
    assert_ok(csparse_writer_commit(file));
    assert_true(disk.starts > 2);
    assert_equal(disk.syncs, 2);
    csparse_writer_destroy(file);
    csparse_destroy(matrix);
}

Test(disk, a_resumed_sink_sends_only_blocks_that_are_all_its_own)
{
    char *bytes = test_new((size_t)BLOCK, 1);
    for (int durable = 0; durable <= 1; durable++) {
        atomic_file file;
        sink out;
        disk = (played_disk){.is_played = true};
        assert_ok(atomic_file_open(&file, temp_path("a.csp"), durable));
        assert_ok(sink_resume(&out, &file, BLOCK + 5, NULL));
        for (int i = 0; i < 4; i++)
            assert_ok(sink_write(&out, bytes, (size_t)BLOCK));
        assert_ok(atomic_file_close(&file, sink_close(&out, CSPARSE_OK), NULL));
        assert_equal(disk.first_started, durable ? 2 * BLOCK : 0);
        assert_equal(disk.end_started, durable ? 5 * BLOCK : 0);
    }
    free(bytes);
}

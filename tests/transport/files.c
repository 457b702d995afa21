#include "tests/support/transports.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

TEST_SUITE(files);

static const char *path;
static reference before, after;
static csparse_matrix *replacement;

/* The file at `path` holds `before`, and `replacement` holds `after`. */
static void prepare(int64_t nnz)
{
    path = temp_path("a.csp");
    before = reference_example(CSPARSE_CSR);
    csparse_matrix *matrix = matrix_from(&before, csparse_host(NULL));
    assert_ok(csparse_save(matrix, path, NULL));
    csparse_destroy(matrix);
    after = reference_random((recipe){.rows = 99, .cols = 99, .nnz = nnz});
    replacement = matrix_from(&after, csparse_host(NULL));
}

static void assert_holds(const char *name, const reference *r)
{
    csparse_matrix *matrix;
    assert_ok(csparse_load(&matrix, name, NULL));
    assert_matches(matrix, r);
    csparse_destroy(matrix);
}

static mode_t mode_of(const char *name)
{
    struct stat status;
    assert_equal(lstat(name, &status), 0);
    return status.st_mode;
}

Test(files, a_new_file_follows_the_umask_and_a_replaced_one_keeps_its_mode)
{
    umask(027);
    prepare(9);
    assert_equal(mode_of(path), S_IFREG | 0640);
    assert_equal(chmod(path, 0606), 0);
    assert_ok(csparse_save(replacement, path, NULL));
    assert_equal(mode_of(path), S_IFREG | 0606);
    assert_holds(path, &after);
    assert_equal(count_temp_files(), 1);
}

Test(files, a_reader_of_the_old_file_still_sees_it)
{
    prepare(9);
    const int fd = open(path, O_RDONLY);
    assert_ok(csparse_save(replacement, path, NULL));
    csparse_matrix *matrix;
    assert_ok(csparse_recv(&matrix, fd, NULL));
    assert_matches(matrix, &before);
    csparse_destroy(matrix);
}

Test(files, symbolic_links_are_followed_and_kept)
{
    prepare(9);
    assert_equal(mkdir(temp_path("folder"), 0700), 0);
    assert_equal(symlink("../a.csp", temp_path("folder/relative")), 0);
    assert_equal(symlink(temp_path("folder/relative"), temp_path("absolute")), 0);
    assert_ok(csparse_save(replacement, temp_path("absolute"), NULL));
    assert_true(S_ISLNK(mode_of(temp_path("absolute"))));
    assert_true(S_ISLNK(mode_of(temp_path("folder/relative"))));
    assert_holds(path, &after);

    assert_equal(symlink("folder/new", temp_path("dangling")), 0);
    assert_ok(csparse_save(replacement, temp_path("dangling"), NULL));
    assert_holds(temp_path("folder/new"), &after);

    assert_equal(symlink("loop", temp_path("loop")), 0);
    assert_fails(csparse_save(replacement, temp_path("loop"), NULL), CSPARSE_IO_ERROR, "loop");
}

Test(files, a_link_to_a_file_with_no_name_is_refused)
{
    prepare(9);
    const int fd = open(path, O_RDWR);
    assert_equal(unlink(path), 0);
    char link[32];
    (void)snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    assert_fails(csparse_save(replacement, link, NULL), CSPARSE_IO_ERROR, "no name");
    assert_equal(count_temp_files(), 0);
    assert_holds(link, &before);
}

Test(files, a_bare_name_and_the_longest_name_work)
{
    prepare(9);
    assert_equal(chdir(temp_path("")), 0);
    char name[257] = "";
    memset(name, 'n', 255);
    assert_ok(csparse_save(replacement, name, NULL));
    assert_holds(temp_path(name), &after);
    name[255] = 'n';
    assert_fails(csparse_save(replacement, name, NULL), CSPARSE_IO_ERROR, "too long");
}

Test(files, a_bad_path_is_named_with_its_cause)
{
    prepare(9);
    csparse_matrix *none;
    assert_fails(csparse_load(&none, temp_path("absent"), NULL), CSPARSE_IO_ERROR, "absent");
    assert_fails(csparse_load(&none, temp_path(""), NULL), CSPARSE_IO_ERROR, "directory");
    assert_fails(csparse_save(replacement, temp_path(""), NULL), CSPARSE_IO_ERROR, "directory");
    assert_fails(csparse_save(replacement, temp_path("no/a"), NULL), CSPARSE_IO_ERROR, "No such");
    assert_fails(csparse_save(replacement, temp_path("no/a"), NULL), CSPARSE_IO_ERROR, "no/a");
    assert_equal(count_temp_files(), 1);
}

static void *save_replacement(void *name)
{
    return csparse_save(replacement, name, NULL) == CSPARSE_OK ? name : NULL;
}

Test(files, a_fifo_is_streamed_through_and_stays_a_fifo)
{
    prepare(600000);
    const char *fifo = temp_path("fifo");
    assert_equal(mkfifo(fifo, 0600), 0);
    pthread_t thread;
    void *saved;
    assert_equal(pthread_create(&thread, NULL, save_replacement, (void *)fifo), 0);
    assert_holds(fifo, &after);
    assert_equal(pthread_join(thread, &saved), 0);
    assert_true(saved && S_ISFIFO(mode_of(fifo)));
}

/* Through a descriptor, so that no fault of the library can replace the device. */
Test(files, a_full_device_is_an_io_error)
{
    prepare(9);
    const int fd = open("/dev/full", O_WRONLY);
    if (fd < 0)
        cr_skip_test("needs /dev/full");
    assert_fails(csparse_send(replacement, fd, NULL), CSPARSE_IO_ERROR, "No space");
}

/* Saves in a child whose files cannot grow past `limit`. Returns its status. */
static int save_with_limit(size_t limit)
{
    const pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit, limit});
        _exit((int)csparse_save(replacement, path, NULL));
    }
    return wait_for(child);
}

Test(files, a_full_disk_leaves_the_old_file_and_nothing_else)
{
    prepare(600000);
    size_t size;
    csparse_write_options as_for_a_file = CSPARSE_WRITE_OPTIONS_INIT;
    as_for_a_file.compression = CSPARSE_COMPRESS_FAST;
    assert_ok(csparse_serialize_into(replacement, NULL, 0, &size, &as_for_a_file));
    for (size_t step = 0; step <= 12; step++) {
        const size_t limit = (size - 1) * step / 12;
        set_case("full at byte %zu of %zu", limit, size);
        assert_equal(save_with_limit(limit), CSPARSE_IO_ERROR);
        assert_holds(path, &before);
        assert_equal(count_temp_files(), 1);
    }
    assert_equal(save_with_limit(size), CSPARSE_OK);
    assert_holds(path, &after);
}

/* Saves in a traced child, which stops before and after each system call, and kills it at the given
 * stop. Returns false if the save ended first. */
static bool kill_writer_at(int stop)
{
    const pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0)
            raise(SIGSTOP);
        _exit((int)csparse_save(replacement, path, NULL));
    }
    for (int stops = 0;; stops++) {
        int status;
        assert_equal(waitpid(child, &status, 0), child);
        if (!WIFSTOPPED(status)) {
            assert_equal(status, 0);
            return false;
        }
        if (stops == stop)
            break;
        assert_equal(ptrace(PTRACE_SYSCALL, child, NULL, NULL), 0);
    }
    assert_equal(kill(child, SIGKILL), 0);
    assert_equal(wait_for(child), 128 + SIGKILL);
    return true;
}

Test(files, a_writer_killed_at_any_system_call_leaves_a_whole_file)
{
    prepare(30000);
    int stop = 0;
    for (; kill_writer_at(stop); stop++) {
        set_case("killed at stop %d", stop);
        csparse_info info;
        assert_ok(csparse_peek(&info, path, NULL));
        assert_holds(path, info.nnz == before.info.nnz ? &before : &after);
    }
    if (stop == 0)
        cr_skip_test("needs ptrace");
    assert_holds(path, &after);
}

Test(files, arrays_that_went_bad_after_borrowing_are_not_saved)
{
    prepare(600000);
    const csparse_arrays arrays = reference_arrays(&after);
    csparse_matrix *borrowed;
    assert_ok(csparse_csr_borrow(&borrowed, &arrays, NULL, NULL));
    put_index(after.indices, CSPARSE_I32, 599999, 99);
    assert_fails(csparse_save(borrowed, path, NULL), CSPARSE_BAD_ARGUMENT, "indices[599999]");
    assert_fails(csparse_save(borrowed, temp_path("new"), NULL), CSPARSE_BAD_ARGUMENT, "indices");
    assert_holds(path, &before);
    assert_equal(count_temp_files(), 1);
    csparse_destroy(borrowed);
}

#include "tests/support/files.h"

#include "tests/support/check.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct kept_path {
    struct kept_path *next;
    char text[];
} kept_path;

static kept_path *kept_paths;
static char *temp_folder;

static char *join(const char *folder, const char *name)
{
    const size_t size = strlen(folder) + strlen(name) + 2;
    kept_path *path = test_new(1, sizeof *path + size);
    (void)snprintf(path->text, size, "%s/%s", folder, name);
    path->next = kept_paths;
    kept_paths = path;
    return path->text;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_temp_folder(void)
{
    nftw(temp_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *temp_path(const char *name)
{
    if (!temp_folder) {
        const char *parent = getenv("TMPDIR");
        temp_folder = mkdtemp(join(parent && *parent ? parent : "/tmp", "csparse-test-XXXXXX"));
        assert_true(temp_folder);
        assert_equal(atexit(remove_temp_folder), 0); /* a skipped test runs no teardown */
    }
    return join(temp_folder, name);
}

int count_names(const char *path)
{
    DIR *folder = opendir(path);
    assert_true(folder);
    int count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count - 2; /* . and .. */
}

int count_temp_files(void)
{
    return count_names(temp_path(""));
}

const char *data_path(const char *name)
{
    const char *folder = getenv("CSPARSE_TEST_DATA");
    if (folder && *folder)
        return join(folder, name);
    cr_skip_test("CSPARSE_TEST_DATA is not set");
    abort();
}

const char *program_path(const char *name)
{
    char self[PATH_MAX] = "";
    assert_true(readlink("/proc/self/exe", self, sizeof self - 1) > 0);
    char *slash = strrchr(self, '/');
    assert_true(slash);
    *slash = '\0';
    return join(self, name);
}

void blob_append(blob *to, const void *bytes, size_t size)
{
    uint8_t *grown = realloc(to->data, to->size + size + 1);
    assert_true(grown);
    if (size)
        memcpy(grown + to->size, bytes, size);
    *to = (blob){grown, to->size + size};
    grown[to->size] = 0;
}

blob read_to_end(int fd)
{
    size_t capacity = 4096;
    blob all = {test_new(capacity, 1), 0};
    for (ssize_t got = 1; got > 0; all.size += (size_t)got) {
        if (all.size == capacity) {
            uint8_t *grown = realloc(all.data, capacity *= 2);
            assert_true(grown);
            all.data = grown;
        }
        got = read(fd, all.data + all.size, capacity - all.size);
        assert_true(got >= 0);
    }
    all.data[all.size] = 0;
    return all;
}

blob read_file(const char *path)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        fail_test(__FILE__, __LINE__, "cannot open %s", path);
    const blob all = read_to_end(fd);
    close(fd);
    return all;
}

void write_file(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wbe");
    assert_true(file);
    assert_true(size == 0 || fwrite(bytes, 1, size, file) == size);
    assert_equal(fclose(file), 0);
}

pid_t start_program(const char *const arguments[], int input, int output)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (input >= 0)
        posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    if (output >= 0)
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    pid_t child;
    const int error =
        posix_spawn(&child, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        fail_test(__FILE__, __LINE__, "cannot execute %s: %s", arguments[0], strerror(error));
    return child;
}

int wait_for(pid_t child)
{
    int status;
    assert_equal(waitpid(child, &status, 0), child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int64_t bytes_read_so_far(void)
{
    const blob text = read_file("/proc/self/io");
    const int64_t bytes = strtoll((const char *)text.data + strlen("rchar:"), NULL, 10);
    free(text.data);
    return bytes;
}

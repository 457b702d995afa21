/* Files and programs for tests. Paths that come from here last until the test ends. */
#ifndef CSPARSE_TESTS_FILES_H
#define CSPARSE_TESTS_FILES_H

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* A name in the test's own folder, which is made on first use and removed when the test ends. */
const char *temp_path(const char *name);
int count_temp_files(void);

/* The entries of a folder, such as /proc/self/fd. */
int count_names(const char *path);

/* A path under CSPARSE_TEST_DATA. Skips the test, saying why, when that is not set. */
const char *data_path(const char *name);

/* A program that lies beside the running one, such as "csparse". */
const char *program_path(const char *name);

/* Bytes that their holder frees. */
typedef struct blob {
    uint8_t *data;
    size_t size;
} blob;

/* Both put a zero byte after the data, so that text can be searched. */
blob read_to_end(int fd);
blob read_file(const char *path);

void write_file(const char *path, const void *bytes, size_t size);
void blob_append(blob *to, const void *bytes, size_t size);

/* What this process has taken through read() and its kin. */
int64_t bytes_read_so_far(void);

/* Executes arguments[0] with the given standard input and output; -1 leaves one as it is. */
pid_t start_program(const char *const arguments[], int input, int output);

/* The child's exit status, or 128 plus the signal that ended it. */
int wait_for(pid_t child);

#endif

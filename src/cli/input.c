#include "input.h"
#include "pattern_index.h"
#include "progress.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FIRST_BYTE_OF_CSP = 0x92,
    FIRST_BYTE_OF_ZIP = 'P',
    FIRST_LOOK_BYTES = 1 << 20,
    NAMES_SHOWN = 20
};

/* Whether it may be .csp or .npz, by a look at the next byte of a file or a pipe that leaves it
 * there. */
static bool is_worth_listing(int fd)
{
    unsigned char byte = FIRST_BYTE_OF_CSP;
    int ends[2];
    ssize_t got = pread(fd, &byte, 1, lseek(fd, 0, SEEK_CUR));
    if (got < 0 && pipe2(ends, O_CLOEXEC) == 0) {
        got = tee(fd, ends[1], 1, 0);
        if (got > 0)
            got = read(ends[0], &byte, 1);
        close(ends[0]);
        close(ends[1]);
    }
    return got != 0 && (byte == FIRST_BYTE_OF_CSP || byte == FIRST_BYTE_OF_ZIP);
}

/* Goes on until *copied is at least `enough`, or the stream ends. */
static bool copy_stream(int to, int from, int64_t *copied, int64_t enough)
{
    char bytes[1 << 16];
    while (*copied < enough) {
        const ssize_t got = read(from, bytes, sizeof bytes);
        if (got < 0 && errno == EAGAIN && poll(&(struct pollfd){from, POLLIN, 0}, 1, -1) > 0)
            continue;
        if (got <= 0)
            return got == 0;
        for (ssize_t done = 0, put; done < got; done += put)
            if ((put = write(to, bytes + done, (size_t)(got - done))) < 0)
                return false;
        *copied += got;
    }
    return true;
}

static outcome cannot_read(const input *in)
{
    complain("%s: cannot read it: %s", in->shown, strerror(errno));
    return OUTCOME_TROUBLE;
}

/* The library's own bound on a stream that it holds in memory. */
static int64_t most_to_copy(int64_t max_bytes)
{
    const int64_t half = csparse_host_memory() / 2;
    return max_bytes > 0 && max_bytes < half / 4 ? 4 * max_bytes + FIRST_LOOK_BYTES : half;
}

/* The library opens the first form anew, and takes the second as the descriptor itself. */
static void read_through_fd(input *in, bool anew)
{
    (void)snprintf(in->fd_path, sizeof in->fd_path, anew ? "/proc/self/fd/%d" : "/dev/fd/%d",
                   in->fd);
    in->path = in->fd_path;
}

/* Copies a stream into memory, for the library to read from there. */
static outcome hold_stream(input *in, int stream)
{
    int64_t copied = 0;
    in->fd = memfd_create("csparse", MFD_CLOEXEC);
    if (in->fd < 0 || !copy_stream(in->fd, stream, &copied, FIRST_LOOK_BYTES))
        return cannot_read(in);
    read_through_fd(in, true);
    if (copied < FIRST_LOOK_BYTES)
        return OUTCOME_FINE;

    /* What is no matrix at all is refused before it fills the memory. */
    csparse_contents *start;
    const csparse_status status = csparse_list(&start, in->path, &in->reading);
    csparse_free(start);
    if (status == CSPARSE_WRONG_FORMAT || status == CSPARSE_OVER_LIMIT)
        return input_report(in, status);

    const int64_t most = most_to_copy(in->reading.max_bytes);
    if (!copy_stream(in->fd, stream, &copied, most + 1))
        return cannot_read(in);
    if (copied <= most)
        return OUTCOME_FINE;
    complain("%s: a stream is copied into memory, and this one is past the limit of %" PRId64
             " bytes (4 times max_bytes, or half the memory); use a file",
             in->shown, most);
    return OUTCOME_BAD_DATA;
}

/* Whether opening the descriptor's path in /proc gives the bytes that reading it would. */
static bool can_reopen(input *in)
{
    struct stat about;
    (void)snprintf(in->fd_path, sizeof in->fd_path, "/proc/self/fd/%d", in->fd);
    return fstat(in->fd, &about) == 0 && S_ISREG(about.st_mode) &&
           lseek(in->fd, 0, SEEK_CUR) == 0 && access(in->fd_path, R_OK) == 0;
}

/* Sets *again to whether in->path can be read more than once. */
static outcome open_stream(input *in, bool standard, input_use use, bool *again)
{
    in->fd = standard ? dup(STDIN_FILENO) : open(in->shown, O_RDONLY | O_NOCTTY | O_CLOEXEC);
    if (in->fd < 0)
        return cannot_read(in);
    const bool reopens = can_reopen(in);
    *again = reopens || use == INPUT_LISTED || is_worth_listing(in->fd);
    if (reopens || !*again) {
        read_through_fd(in, reopens);
        return OUTCOME_FINE;
    }
    const int stream = in->fd;
    const outcome result = hold_stream(in, stream);
    close(stream);
    return result;
}

/* So that every call reads the same file, even if a save replaces it meanwhile. A path that does
 * not open is left for the library to report. */
static void pin_file(input *in)
{
    in->fd = open(in->shown, O_RDONLY | O_NOCTTY | O_CLOEXEC);
    if (in->fd >= 0 && can_reopen(in))
        read_through_fd(in, true);
}

outcome input_open(input *out, const char *operand, const csparse_read_options *reading,
                   input_use use)
{
    const char *path = input_path(operand);
    *out = (input){.shown = path, .path = path, .reading = *reading, .fd = -1};
    struct stat about;
    const bool standard = strcmp(path, "/dev/stdin") == 0;
    const bool stream =
        standard || strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0 ||
        (stat(path, &about) == 0 && (S_ISFIFO(about.st_mode) || S_ISCHR(about.st_mode)));
    input_progress(path, 0);
    bool again = true;
    outcome result = OUTCOME_FINE;
    if (!stream)
        pin_file(out);
    else if (use != INPUT_LISTED_ONLY)
        result = open_stream(out, standard, use, &again);
    if (result != OUTCOME_FINE || !again)
        return result;
    result = input_report(out, csparse_list(&out->listed, out->path, reading));
    if (!out->listed || out->listed->format != CSPARSE_FORMAT_CSP)
        return result;
    out->contents = out->listed;
    out->patterns = pattern_index_new(out->contents);
    return out->patterns ? result : out_of_memory();
}

void input_progress(const char *path, int64_t bytes)
{
    if (strcmp(path, "/dev/stdin") == 0 && isatty(STDIN_FILENO))
        progress_stop(); /* it would overwrite what is being typed */
    progress_reading(path, bytes);
}

csparse_info input_info(const input *in, const csparse_entry *entry)
{
    return (entry ? entry : in->listed->entries[0])->info;
}

void input_close(input *in)
{
    csparse_free(in->listed);
    free(in->patterns);
    if (in->fd >= 0)
        close(in->fd);
}

outcome input_report(const input *in, csparse_status status)
{
    const size_t length = strlen(in->path);
    if (status == CSPARSE_OK || strncmp(csparse_last_error(), in->path, length) != 0)
        return report_about(in->shown, status);
    complain("%s%s", in->shown, csparse_last_error() + length);
    return outcome_of(status);
}

static outcome find_entry(const csparse_entry **out, const csparse_contents *contents,
                          const char *file, const char *name)
{
    const int64_t count = contents->entry_count;
    for (int64_t i = 0; i < count; i++) {
        *out = contents->entries[i];
        if (name ? strcmp(name, (*out)->name) == 0 : count == 1)
            return OUTCOME_FINE;
    }
    *out = NULL;
    if (count == 0) {
        complain("%s: it holds no entries", file);
        return OUTCOME_BAD_DATA;
    }
    if (name)
        complain("%s: no entry is named '%s'; the names are:", file, name);
    else
        complain("%s holds %" PRId64 " entries; choose one with --name:", file, count);
    for (int64_t i = 0; i < count && i < NAMES_SHOWN; i++)
        complain("  '%s'", contents->entries[i]->name);
    if (count > NAMES_SHOWN)
        complain("  and %" PRId64 " more, which 'csparse info' lists", count - NAMES_SHOWN);
    return OUTCOME_TROUBLE;
}

outcome input_choose(const csparse_entry **out, const input *in, const char *name)
{
    if (in->contents)
        return find_entry(out, in->contents, in->shown, name);
    *out = NULL;
    if (!name)
        return OUTCOME_FINE;
    complain("%s: only .csp has named entries", in->shown);
    return OUTCOME_TROUBLE;
}

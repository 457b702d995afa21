#include "serialize/transport/endpoint.h"

#include "serialize/transport/atomic_file.h"
#include "serialize/transport/channel.h"
#include "src/base/hash.h"
#include "src/base/task.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

csparse_endpoint csparse_path(const char *path)
{
    return (csparse_endpoint){CSPARSE_ENDPOINT_PATH, .path = path};
}

csparse_endpoint csparse_fd(int fd)
{
    return (csparse_endpoint){CSPARSE_ENDPOINT_FD, .fd = fd};
}

csparse_endpoint csparse_callbacks(csparse_read_fn read, csparse_write_fn write, void *context)
{
    return (csparse_endpoint){CSPARSE_ENDPOINT_CALLBACKS, .read = read, .write = write,
                              .context = context};
}

csparse_endpoint csparse_buffer(const void *bytes, size_t size)
{
    return (csparse_endpoint){CSPARSE_ENDPOINT_BUFFER, .bytes = bytes, .size = size};
}

csparse_endpoint csparse_new_buffer(void **bytes, size_t *size)
{
    return (csparse_endpoint){CSPARSE_ENDPOINT_NEW_BUFFER, .new_bytes = bytes, .written = size};
}

csparse_endpoint csparse_fixed_buffer(void *bytes, size_t capacity, size_t *size)
{
    return (csparse_endpoint){CSPARSE_ENDPOINT_FIXED_BUFFER, .bytes = bytes, .size = capacity,
                              .written = size};
}

void endpoint_clear(csparse_endpoint to)
{
    if (to.new_bytes)
        *to.new_bytes = NULL;
    if (to.written)
        *to.written = 0;
}

static uint64_t key_of(const struct stat *about, const char *name)
{
    const uint64_t words[] = {about->st_dev, about->st_ino, hash_bytes(name, strlen(name))};
    return hash_bytes(words, sizeof words);
}

/* A save puts another file under the name, so the name is what stays. */
static csparse_status key_of_name(uint64_t *out, const char *path)
{
    atomic_file file;
    struct stat about;
    TRY(atomic_file_locate(&file, path, false));
    const int error = fstat(file.folder, &about) == 0 ? 0 : errno;
    close(file.folder);
    if (error)
        return fail_errno(error, "cannot inspect its folder");
    *out = key_of(&about, file.name);
    return CSPARSE_OK;
}

csparse_status endpoint_key(uint64_t *out, csparse_endpoint to)
{
    struct stat about;
    const int fd = to.path ? channel_named_fd(to.path) : to.fd;
    if (to.path && fd < 0) {
        if (stat(to.path, &about) != 0 || S_ISREG(about.st_mode))
            return key_of_name(out, to.path);
    } else if (fstat(fd, &about) != 0) {
        return errno == EBADF ? fail(CSPARSE_BAD_ARGUMENT, "descriptor %d is not open", fd)
                              : fail_errno(errno, "cannot inspect descriptor %d", fd);
    }
    *out = key_of(&about, "");
    return CSPARSE_OK;
}

csparse_status endpoint_await(csparse_endpoint to)
{
    uint64_t key;
    if (!tasks_exist() || (!to.path && to.kind != CSPARSE_ENDPOINT_FD))
        return CSPARSE_OK;
    TRY(endpoint_key(&key, to));
    tasks_await(key);
    return CSPARSE_OK;
}

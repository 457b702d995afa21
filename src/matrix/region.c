#include "src/matrix/region.h"

#include "src/base/arithmetic.h"
#include "src/base/memory.h"
#include "src/device/device.h"
#include "src/device/exported.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#define ALIGNMENT ((int64_t)1 << 16) /* the largest page of the systems that we run on */

int64_t region_position(const csparse_info *info, array_id array)
{
    int64_t blocks = 0;
    for (array_id before = 0; before < array; before++)
        blocks += divide_up(array_bytes(info, before), ALIGNMENT);
    return multiply_saturated(blocks, ALIGNMENT);
}

int64_t region_bytes(const csparse_info *info)
{
    array_id last = ARRAY_VALUES;
    while (array_bytes(info, last) == 0)
        last--;
    return add_saturated(region_position(info, last), array_bytes(info, last));
}

static void release(void *context)
{
    region *held = context;
    int previous;
    if (held->data && !on_device(held->place)) {
        munmap(held->data, held->bytes);
    } else if (held->data && device_enter(held->place.device, &previous) == CSPARSE_OK) {
        exported_unmap(held->data, held->bytes);
        device_leave(previous);
    }
    close(held->fd);
    free(held);
}

/* What was validated must never change, and no page may vanish: reading one would raise SIGBUS. So
 * would a hole in a file of huge pages, once the system has none left. */
static csparse_status check_sealed(int fd, size_t bytes)
{
    const int needed = F_SEAL_WRITE | F_SEAL_SHRINK | F_SEAL_GROW, seals = fcntl(fd, F_GET_SEALS);
    struct statfs system;
    struct stat about;
    const bool sealable = seals >= 0 || (errno != EINVAL && errno != EBADF); /* EBADF: O_PATH */
    if (sealable && (seals < 0 || fstatfs(fd, &system) != 0 || fstat(fd, &about) != 0))
        return fail_errno(errno, "cannot inspect the shared memory");
    if (!sealable || system.f_type != TMPFS_MAGIC)
        return fail(CSPARSE_CORRUPT, "the passed descriptor is not a memfd of ordinary pages");
    if ((seals & needed) != needed)
        return fail(CSPARSE_CORRUPT, "the passed memory is not sealed against %s",
                    !(seals & F_SEAL_WRITE)    ? "writing"
                    : !(seals & F_SEAL_SHRINK) ? "shrinking"
                                               : "growing");
    if ((size_t)about.st_size != bytes)
        return fail(CSPARSE_CORRUPT, "the passed memory has %" PRId64 " bytes, expected %zu",
                    (int64_t)about.st_size, bytes);
    return CSPARSE_OK;
}

static csparse_status fail_mapping(const char *doing)
{
    const csparse_status status = errno == ENOMEM ? CSPARSE_OUT_OF_MEMORY : CSPARSE_IO_ERROR;
    message_set_errno(errno, "cannot %s", doing);
    return status;
}

static csparse_status map_on_host(region *r)
{
    TRY(check_sealed(r->fd, r->bytes));
    void *data = mmap(NULL, r->bytes, PROT_READ, MAP_PRIVATE, r->fd, 0);
    if (data == MAP_FAILED)
        return fail_mapping("map the shared memory");
    r->data = data;
    return CSPARSE_OK;
}

static csparse_status map_on_device(region *r)
{
    int previous;
    TRY(device_enter(r->place.device, &previous));
    csparse_status status = exported_map(&r->data, r->fd, r->bytes);
    if (status == CSPARSE_OK)
        status = exported_make_read_only(r->data, r->bytes, r->place.device);
    device_leave(previous);
    return status;
}

static void *array_in(const region *r, const csparse_info *info, array_id array)
{
    return (uint8_t *)r->data + (array_bytes(info, array) ? region_position(info, array) : 0);
}

csparse_status region_open(csparse_matrix **out, const csparse_info *info, int fd, size_t bytes,
                           csparse_place place)
{
    *out = NULL;
    region *r = memory_new(1, sizeof *r);
    if (!r) {
        close(fd);
        return CSPARSE_OUT_OF_MEMORY;
    }
    *r = (region){.fd = fd, .bytes = bytes, .place = place};
    csparse_status status = on_device(place) ? map_on_device(r) : map_on_host(r);
    if (status == CSPARSE_OK)
        status = matrix_borrow(out, info, place, array_in(r, info, ARRAY_OFFSETS),
                               array_in(r, info, ARRAY_INDICES), array_in(r, info, ARRAY_VALUES));
    if (status != CSPARSE_OK) {
        release(r);
        return status;
    }
    (*out)->region = r;
    (*out)->read_only = on_device(place);
    (*out)->release = release;
    (*out)->release_context = r;
    return CSPARSE_OK;
}

static csparse_status fill_on_device(csparse_matrix **out, const csparse_matrix *matrix,
                                     csparse_place place)
{
    const csparse_info info = csparse_get_info(matrix);
    size_t bytes = (size_t)region_bytes(&info);
    int fd;
    TRY(exported_create(&fd, &bytes, place.device));
    TRY(region_open(out, &info, fd, bytes, place));
    void *data = (*out)->region->data;
    TRY(exported_clear(data, bytes, place));
    TRY(matrix_copy_arrays(*out, matrix, place.stream));
    return exported_make_read_only(data, bytes, place.device);
}

csparse_status region_copy_to_device(csparse_matrix **out, const csparse_matrix *matrix,
                                     csparse_place place)
{
    int previous;
    csparse_matrix *made = NULL;
    *out = NULL;
    TRY(device_enter(place.device, &previous));
    const csparse_status status = fill_on_device(&made, matrix, place);
    device_leave(previous);
    return matrix_publish(out, made, status);
}

csparse_status region_allow_writes(const csparse_matrix *matrix)
{
    const size_t bytes = (size_t)matrix->nnz * type_size(matrix->value_type);
    if (!region_is_current(matrix) || bytes == 0)
        return CSPARSE_OK;
    if (mprotect(matrix->values, bytes, PROT_READ | PROT_WRITE) != 0)
        return fail_mapping("make the shared values copy-on-write");
    __atomic_store_n(&matrix->region->diverged, true, __ATOMIC_RELEASE);
    return CSPARSE_OK;
}

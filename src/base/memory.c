#include "src/base/memory.h"

#include "src/base/arithmetic.h"
#include "src/base/cgroup.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_PAGE (2 * MIB)

static void *refuse(size_t count, size_t size)
{
    if (size == 1)
        message_set("cannot allocate %zu bytes", count);
    else
        message_set("cannot allocate %zu elements of %zu bytes", count, size);
    return NULL;
}

void *memory_new(size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX)
        return refuse(count, size);
    void *block = NULL;
    if (bytes < HUGE_PAGE)
        block = malloc(bytes ? bytes : 1);
    else if (posix_memalign(&block, HUGE_PAGE, bytes) == 0)
        (void)madvise(block, bytes, MADV_HUGEPAGE); /* only advice */
    return block ? block : refuse(count, size);
}

void *memory_zeroed(size_t count, size_t size)
{
    void *block = memory_new(count, size);
    return block ? memset(block, 0, count * size) : NULL;
}

void *memory_sparse(size_t bytes)
{
    void *block = malloc(bytes);
    return block ? block : refuse(bytes, 1);
}

csparse_status byte_list_reserve(byte_list *list, size_t capacity)
{
    if (list->data && capacity <= list->capacity)
        return CSPARSE_OK;
    capacity = max_size(capacity, max_size(2 * list->capacity, 256));
    /* realloc moves the pages of a large block instead of copying them. */
    uint8_t *data = list->data ? realloc(list->data, capacity) : memory_new(capacity, 1);
    if (!data) {
        refuse(capacity, 1);
        return CSPARSE_OUT_OF_MEMORY;
    }
    list->data = data;
    list->capacity = capacity;
    return CSPARSE_OK;
}

void byte_list_drop_pages(const byte_list *list, size_t size)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), skip = -(uintptr_t)list->data % page;
    if (size >= skip + 4 * page)
        (void)madvise(list->data + skip, (size - skip) / page * page, MADV_DONTNEED);
}

void byte_list_release(byte_list *list)
{
    byte_list_drop_pages(list, list->size);
    free(list->data);
    *list = (byte_list){0};
}

int64_t csparse_host_memory(void)
{
    static _Atomic int64_t known; /* asking takes as long as loading a small matrix */
    if (known == 0) {
        const long pages = sysconf(_SC_PHYS_PAGES);
        known = min_i64(pages > 0 ? pages * sysconf(_SC_PAGESIZE) : INT64_MAX, cgroup_own().bytes);
    }
    return known;
}

void csparse_free(void *bytes)
{
    free(bytes);
}

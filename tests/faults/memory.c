/* Host allocations. The linker's --wrap reaches only this program's own calls, so where no
 * sanitizer owns malloc it is replaced for the whole process, and callers are told by address. */
#include "src/base/compiler.h"
#include "tests/faults/inject.h"

#include <errno.h>
#include <link.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#ifdef SANITIZED
#define REPLACE WRAP
#else
#define REPLACE(result, name, parameters)                                                          \
    __typeof__(name) real_##name __asm__("__libc_" #name), wrap_##name __asm__(#name);             \
    result wrap_##name parameters
#endif

typedef struct code_range {
    uintptr_t start, size;
    const char *owner;
} code_range;

static code_range ranges[16];
static size_t range_count;
static atomic_size_t largest;

static int note_code(struct dl_phdr_info *object, size_t size, void *dependencies)
{
    static const char *const names[] = {"/libmsgpack", "/libz.", "/libzstd.", "/libzip.", "/libc."};
    (void)size;
    bool wanted = range_count == 0; /* the program comes first */
    for (size_t i = 0; *(bool *)dependencies && i < COUNT_OF(names); i++)
        wanted |= strstr(object->dlpi_name, names[i]) != NULL;
    for (int i = 0; wanted && i < object->dlpi_phnum && range_count < COUNT_OF(ranges); i++) {
        const ElfW(Phdr) *part = &object->dlpi_phdr[i];
        if (part->p_type == PT_LOAD && (part->p_flags & PF_X))
            ranges[range_count++] =
                (code_range){object->dlpi_addr + part->p_vaddr, part->p_memsz,
                             object->dlpi_name[0] ? object->dlpi_name : "an allocation"};
    }
    return 0;
}

void choose_allocators(bool dependencies)
{
    range_count = 0;
    dl_iterate_phdr(note_code, &dependencies);
}

size_t note_request(size_t bytes)
{
    if (is_watching() && bytes > largest)
        largest = bytes;
    return bytes;
}

size_t take_largest_request(void)
{
    return atomic_exchange(&largest, 0);
}

/* NULL for a caller that is left alone. */
static const char *owner_of(const void *caller)
{
    for (size_t i = 0; is_watching() && i < range_count; i++)
        if ((uintptr_t)caller - ranges[i].start < ranges[i].size)
            return ranges[i].owner;
    return NULL;
}

static bool granted(const char *owner, size_t bytes)
{
    if (owner)
        note_request(bytes);
    return !owner || !refused(HOST_MEMORY, owner, ENOMEM);
}

static void *noted(const char *owner, void *block)
{
    if (owner && block)
        note_held(owner, "free", (uintptr_t)block);
    return block;
}

REPLACE(void *, malloc, (size_t size))
{
    const char *owner = owner_of(__builtin_return_address(0));
    return granted(owner, size) ? noted(owner, real_malloc(size)) : NULL;
}

REPLACE(void *, calloc, (size_t count, size_t size))
{
    const char *owner = owner_of(__builtin_return_address(0));
    return granted(owner, count * size) ? noted(owner, real_calloc(count, size)) : NULL;
}

REPLACE(void *, realloc, (void *block, size_t size))
{
    const char *owner = owner_of(__builtin_return_address(0));
    if (!granted(owner, size))
        return NULL;
    const bool was_held = note_released("free", (uintptr_t)block);
    return noted(was_held && !owner ? "realloc" : owner, real_realloc(block, size));
}

REPLACE(void, free, (void *block))
{
    (void)note_released("free", (uintptr_t)block);
    real_free(block);
}

WRAP(int, posix_memalign, (void **out, size_t alignment, size_t size))
{
    const char *owner = owner_of(__builtin_return_address(0));
    const int error = granted(owner, size) ? real_posix_memalign(out, alignment, size) : ENOMEM;
    (void)noted(owner, error ? NULL : *out);
    return error;
}

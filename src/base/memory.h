/* Host allocation. Everything here is released with free(). */
#ifndef CSPARSE_BASE_MEMORY_H
#define CSPARSE_BASE_MEMORY_H

#include "src/base/status.h"

#include <stdlib.h>
#include <string.h>

BEGIN_C

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

/* `count` elements of `size` bytes, aligned to at least 16 bytes. Large blocks are aligned to huge
 * pages and ask for them, which makes first touch several times faster. No elements still give a
 * pointer. NULL means CSPARSE_OUT_OF_MEMORY, with the message set. */
void *memory_new(size_t count, size_t size);
void *memory_zeroed(size_t count, size_t size);

/* In small pages: for a large work area of which most stays untouched, so that the rest is free, or
 * for one that the next call takes from the heap again. */
void *memory_sparse(size_t bytes);

/* A growing run of bytes. All zero is an empty one; free(data) releases it. */
typedef struct byte_list {
    uint8_t *data;
    size_t size, capacity;
} byte_list;

/* Makes room for `capacity` bytes in all, keeping the first `size`. */
csparse_status byte_list_reserve(byte_list *list, size_t capacity);

static inline csparse_status byte_list_append(byte_list *list, const void *bytes, size_t size)
{
    if (size == 0)
        return CSPARSE_OK;
    if (!list->data || size > list->capacity - list->size)
        TRY(byte_list_reserve(list, list->size + size));
    memcpy(list->data + list->size, bytes, size);
    list->size += size;
    return CSPARSE_OK;
}

/* Gives the system the whole pages of the first `size` bytes, whose content is lost. */
void byte_list_drop_pages(const byte_list *list, size_t size);

/* Frees and empties the list. free() alone may keep the pages, where they would add to the peak. */
void byte_list_release(byte_list *list);

END_C

#endif

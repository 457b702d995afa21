#include "serialize/formats/common/byte_order.h"

#include <string.h>

SPECIALIZED void swap_words(uint8_t *bytes, const uint8_t *end, size_t size)
{
    for (; bytes < end; bytes += size) {
        uint64_t word = 0;
        memcpy(&word, bytes, size);
        word = __builtin_bswap64(word) >> (64 - 8 * size);
        memcpy(bytes, &word, size);
    }
}

void swap_bytes(void *elements, csparse_type type, int64_t count)
{
    const uint8_t *end = (uint8_t *)elements + (size_t)count * type_size(type);
    const size_t size = type_size(component_type(type));
    if (size == 2)
        swap_words(elements, end, 2);
    else if (size == 4)
        swap_words(elements, end, 4);
    else if (size == 8)
        swap_words(elements, end, 8);
}

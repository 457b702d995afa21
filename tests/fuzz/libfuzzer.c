/* What libFuzzer calls. CSPARSE_FUZZ_TARGET names the target. */
#include "src/base/arithmetic.h"
#include "tests/fuzz/targets.h"

#include <stdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

/* libFuzzer's own. The Criterion program has this file too, but never comes here. */
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room) __attribute__((weak));

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *name = getenv("CSPARSE_FUZZ_TARGET");
    fuzz_one(name ? name : "", (fuzz_input){data, size});
    return 0;
}

/* Puts a number next to a power of two at the place: as text or MessagePack instead of one byte, or
 * over as many bytes as it takes. Returns the new size. */
static size_t put_edge(uint8_t *data, size_t size, size_t room, size_t at, uint64_t *state)
{
    static const int powers[] = {7, 8, 12, 15, 16, 17, 20, 31, 32, 53, 61, 62, 63, 64};
    const uint64_t half = (uint64_t)1 << (powers[random_below(state, COUNT_OF(powers))] - 1);
    const uint64_t number = 2 * half - 2 + (uint64_t)random_below(state, 4);
    const int64_t form = random_below(state, 6);
    char bytes[24] = {'\xcf'};
    size_t length = form == 1 ? 9 : form % 2 ? 8 : 4;
    if (form == 0)
        length = (size_t)snprintf(bytes, sizeof bytes, "%" PRIu64, number);
    for (size_t i = 0; form > 0 && i < min_size(length, 8); i++)
        bytes[form < 4 ? length - 1 - i : i] = (char)(number >> 8 * i);
    const size_t replaced = form < 2 ? 1 : min_size(length, size - at);
    if (size + length - replaced > room)
        return size;
    memmove(data + at + length, data + at + replaced, size - at - replaced);
    memcpy(data + at, bytes, length);
    return size + length - replaced;
}

/* Left to itself, libFuzzer seldom hits the few knobs of a long input, or makes a huge number. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    uint64_t state = seed;
    const size_t knobs = take_piece(&(fuzz_input){data, size}).size;
    const int64_t choice = random_below(&state, 8);
    if (choice < 2 && knobs > 0)
        data[random_below(&state, (int64_t)min_size(knobs, 24))] =
            (uint8_t)random_below(&state, choice ? 256 : 8);
    else if (choice == 2 && size > 0)
        return put_edge(data, size, room, (size_t)random_below(&state, (int64_t)size), &state);
    else
        return LLVMFuzzerMutate(data, size, room);
    return size;
}

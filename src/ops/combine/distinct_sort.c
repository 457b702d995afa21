/* Each number sets its bit in a bitmap, and the bits are read back in order. To pass over the empty
 * words, the numbers of the others are sorted in the same way, in a bitmap 64 times smaller. */
#include "src/ops/combine/distinct_sort.h"

#include "src/base/arithmetic.h"

enum {
    WORD_BITS = 64,
    FEW = 4
};

int64_t distinct_sort_words(int64_t bound)
{
    const int64_t words = divide_up(bound, WORD_BITS);
    return words > 1 ? words + distinct_sort_words(words) : 1;
}

static void insertion_sort(int64_t *numbers, int64_t count)
{
    for (int64_t i = 1; i < count; i++) {
        const int64_t number = numbers[i];
        int64_t place = i;
        for (; place > 0 && numbers[place - 1] > number; place--)
            numbers[place] = numbers[place - 1];
        numbers[place] = number;
    }
}

void distinct_sort(int64_t *numbers, int64_t count, int64_t bound, uint64_t *bits)
{
    if (count <= FEW) {
        insertion_sort(numbers, count);
        return;
    }
    int64_t used = 0;
    for (int64_t i = 0; i < count; i++) {
        const uint64_t number = (uint64_t)numbers[i], word = number / WORD_BITS,
                       before = bits[word];
        bits[word] = before | (uint64_t)1 << number % WORD_BITS;
        numbers[used] = (int64_t)word;
        used += before == 0;
    }
    const int64_t words = divide_up(bound, WORD_BITS);
    distinct_sort(numbers, used, words, bits + words);

    /* From the end, so that the numbers never overwrite a word's number that is still to come. */
    while (used > 0) {
        const int64_t word = numbers[--used];
        uint64_t set = bits[word];
        bits[word] = 0;
        do {
            const int bit = (WORD_BITS - 1) ^ __builtin_clzll(set);
            numbers[--count] = word * WORD_BITS + bit;
            set ^= (uint64_t)1 << bit;
        } while (set);
    }
}

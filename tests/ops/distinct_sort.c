#include "src/ops/combine/distinct_sort.h"

#include "tests/support/reference.h"

TEST_SUITE(distinct_sort);

/* Takes each number below the bound with the odds 1 in `odds`, and always the last. */
static void check(int64_t bound, int64_t odds, uint64_t *seed)
{
    const size_t words = (size_t)distinct_sort_words(bound);
    uint64_t *bits = test_new(words, sizeof *bits);
    int64_t *sorted = test_new((size_t)bound, sizeof *sorted);
    int64_t *numbers = test_new((size_t)bound, sizeof *numbers), count = 0;
    for (int64_t number = 0; number < bound; number++)
        if (random_below(seed, odds) == 0 || number == bound - 1) {
            const int64_t place = random_below(seed, count + 1);
            numbers[count] = numbers[place];
            numbers[place] = sorted[count++] = number;
        }
    distinct_sort(numbers, count, bound, bits);
    assert_bytes(numbers, sorted, (size_t)count * sizeof *numbers);
    for (size_t i = 0; i < words; i++)
        assert_true(bits[i] == 0);
    free(bits);
    free(sorted);
    free(numbers);
}

Test(distinct_sort, sorts_at_the_edges_of_each_level_and_leaves_the_bits_clear)
{
    static const int64_t bounds[] = {1, 5, 63, 64, 65, 4095, 4096, 4097, 262144, 262145};
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT_OF(bounds); i++)
        for (int64_t odds = 1; odds <= bounds[i]; odds *= 7)
            check(bounds[i], odds, &seed);
}

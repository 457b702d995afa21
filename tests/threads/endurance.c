/* What a process holds is the same after ten thousand round trips as before them. */
#include "tests/threads/uses.h"

#include <malloc.h>

TEST_SUITE(endurance);
TEST_SUITE(gpu_endurance);

enum {
    ROUND_TRIPS = 10000,
    WARM_UP = 40 * USE_COUNT /* for the caches of malloc, CUDA and the library */
};

static int count_shared_mappings(void)
{
    const blob maps = read_file("/proc/self/maps");
    int count = 0;
    for (const char *at = (char *)maps.data; (at = strstr(at, "(deleted)")); at++)
        count++;
    free(maps.data);
    return count;
}

static int64_t heap_in_use(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return (int64_t)(heap.uordblks + heap.hblkhd);
}

/* Mostly through memory, which is quickest, and now and then in every other way. */
static void run_round_trips(const subject *s, int count, int period)
{
    for (int i = 0; i < count; i++) {
        const char *failure = use(s, i % period ? i % 2 : i / period, 0);
        set_case("round trip %d: %s", i, failure ? failure : "");
        assert_true(!failure);
    }
}

static void check_endurance(csparse_place place)
{
    subject s = subject_new(4, CSPARSE_SYMMETRIC, place);
    run_round_trips(&s, WARM_UP, 1);
    const int fds = count_names("/proc/self/fd"), mappings = count_shared_mappings();
    const int64_t heap = heap_in_use();
    run_round_trips(&s, ROUND_TRIPS, place.memory == CSPARSE_HOST ? 1 : 9);
    set_case("the heap grew by %" PRId64 " bytes", heap_in_use() - heap);
    /* A descriptor is a block of the heap, and the smallest block takes 32 bytes. */
    assert_true(heap_in_use() - heap < ROUND_TRIPS / USE_COUNT * 32);
    assert_equal(count_names("/proc/self/fd"), fds);
    assert_equal(count_shared_mappings(), mappings);
    assert_equal(count_temp_files(), 0);
    subject_free(&s);
}

Test(endurance, round_trips_leak_nothing)
{
    check_endurance(csparse_host(NULL));
}

Test(gpu_endurance, round_trips_leak_nothing)
{
    check_endurance(require_gpu());
}

/* What a process holds is the same after ten thousand round trips as before them. */
#include "tests/faults/inject.h"
#include "tests/threads/uses.h"

#include <malloc.h>

TEST_SUITE(endurance);
TEST_SUITE(gpu_endurance);

enum {
    ROUND_TRIPS = 10000,
    SMALLEST_BLOCK = 32,     /* of the heap */
    WARM_UP = 40 * USE_COUNT /* for the caches of malloc, CUDA and the library */
};

static int64_t heap_in_use(void)
{
#if __GLIBC_PREREQ(2, 33)
    const struct mallinfo2 heap = mallinfo2();
#else
    const struct mallinfo heap = mallinfo();
#endif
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
    const int fds = count_names("/proc/self/fd");
    const int64_t heap = heap_in_use();
    choose_allocators(false);
    set_idle_lanes(0);
    watch_begin((fault){0}, 0);
    run_round_trips(&s, ROUND_TRIPS, place.memory == CSPARSE_HOST ? 1 : 9);
    set_idle_lanes(0);
    const leak left = watch_end(); /* of memory in either place, mappings and descriptors */
    set_case("the first came from %s", left.origin);
    assert_equal(left.count, 0);
    /* That misses our dependencies' memory. CUDA's grows as it pleases. */
    set_case("the heap grew by %" PRId64 " bytes", heap_in_use() - heap);
    assert_true(place.memory == CSPARSE_CUDA ||
                heap_in_use() - heap < ROUND_TRIPS / USE_COUNT * SMALLEST_BLOCK);
    assert_equal(count_names("/proc/self/fd"), fds);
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

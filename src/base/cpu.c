#include "src/base/cpu.h"

#include "src/base/arithmetic.h"
#include "src/base/cgroup.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

/* 0 unless the variable holds a whole number. */
static long number_from_environment(const char *name)
{
    const char *text = getenv(name);
    if (!text)
        return 0;
    char *end;
    const long number = strtol(text, &end, 10);
    return *end == '\0' ? number : 0;
}

bool cpu_has_avx2(void)
{
#ifdef __x86_64__
    static atomic_int known = -1;
    int answer = atomic_load_explicit(&known, memory_order_relaxed);
    if (answer < 0) {
        answer = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
                 number_from_environment("CSPARSE_PORTABLE") == 0;
        atomic_store_explicit(&known, answer, memory_order_relaxed);
    }
    return answer;
#else
    return false;
#endif
}

static _Thread_local int threads_of_call;

int cpu_exchange_threads(int threads)
{
    const int before = threads_of_call;
    threads_of_call = threads;
    return before;
}

int cpu_threads(int requested, int64_t shares)
{
    if (shares <= 1)
        return 1;
    int64_t threads = requested > 0 ? requested : threads_of_call;
    if (threads <= 0)
        threads = number_from_environment("CSPARSE_THREADS");
    if (threads <= 0) {
        cpu_set_t mask;
        threads = sched_getaffinity(0, sizeof mask, &mask) == 0 ? CPU_COUNT(&mask)
                                                                : sysconf(_SC_NPROCESSORS_ONLN);
        threads = min_i64(threads, cgroup_own().cpus);
    }
    return (int)max_i64(1, min_i64(min_i64(threads, shares), MAX_THREADS));
}

/* What the processor offers. */
#ifndef CSPARSE_BASE_CPU_H
#define CSPARSE_BASE_CPU_H

#include "src/base/compiler.h"

#include <stdint.h>

BEGIN_C

enum {
    MAX_THREADS = 256
};

/* Whether TARGET_AVX2 code may run. CSPARSE_PORTABLE=1, read once, says no on any machine. */
bool cpu_has_avx2(void);

/* The threads to use for work that has `shares` pieces each worth a thread: at least 1, and at most
 * `requested` if that is positive, else the number below, else CSPARSE_THREADS, else the CPUs of
 * the affinity mask or of the cgroup's quota. */
int cpu_threads(int requested, int64_t shares);

/* A call that has the option `threads` sets it here, for the calls without one that it makes on
 * this thread. Returns the number to put back at its end. */
int cpu_exchange_threads(int threads);

END_C

#endif

/* Refusing the Nth request for memory or to the system, and noting what is held. The linker sends
 * those requests through memory.c, system.c and device_cuda.c, which otherwise pass them on. */
#ifndef CSPARSE_TESTS_INJECT_H
#define CSPARSE_TESTS_INJECT_H

#include <csparse/types.h>

#include <stdbool.h>

typedef enum fault_kind {
    HOST_MEMORY,
    DEVICE_MEMORY, /* also pinned memory, streams, events and cuSPARSE's handles */
    SYSTEM_ERROR,
    INTERRUPTION,  /* EINTR */
    SHORT_TRANSFER /* a read or write moves half of its bytes */
} fault_kind;

typedef struct fault {
    fault_kind kind;
    bool lasts;           /* every later request is refused too */
    bool without_tmpfile; /* as on a file system that has no O_TMPFILE */
    bool kills;           /* the process, in place of the request */
} fault;

/* The first request that was refused; `call` is NULL if there was none. */
typedef struct refusal {
    const char *call;
    int error;
} refusal;

/* Starts noting what is held. Requests are counted from 1, and only within FAULTY. */
void watch_begin(fault how, long request);

/* How many things are still held, and where one of them came from. */
typedef struct leak {
    size_t count;
    const char *origin;
} leak;
leak watch_end(void);

refusal first_refusal(void);

#define FAULTY(call) (faults_resume(), faults_pause(call))
void faults_resume(void);
csparse_status faults_pause(csparse_status status);

/* Picks whose allocations are watched: the program's own, and with `dependencies` those within
 * msgpack-c, zlib, zstd, libzip and the C library, unless a sanitizer owns malloc. */
void choose_allocators(bool dependencies);

/* The most bytes that one watched allocation has asked for since the last call. */
size_t take_largest_request(void);

/* By this program so far, watched or not. */
long threads_started(void);

/* Leaves so many pinned lanes of device 0 in the library's cache. */
void set_idle_lanes(int count);

/* A disk for a test to play. While `is_played`, these calls stop here and are counted. */
typedef struct played_disk {
    bool is_played;
    bool is_cold; /* every thread seems to keep reading from it; else none ever does */
    int fault_in_error, start_error;
    int sync_error; /* which only the first fsync reports, as Linux does for a failed writeback */
    int sync_ms;    /* how long the first one takes */

    long faults_in;                     /* madvise with MADV_POPULATE_READ */
    long starts;                        /* sync_file_range */
    int64_t first_started, end_started; /* what the starts cover */
    bool started_badly;                 /* one left a gap, or had a flag that waits */
    _Atomic long syncs;                 /* fsync and fdatasync */
} played_disk;
extern played_disk disk;

/* Unless it is 0, what getrusage gives as the most memory that the process has used. */
extern long played_peak_kib;

/* Unless it is NULL, this is called within FAULTY before each request of the chosen kind, with
 * false, and after each fdatasync that succeeds, with true. */
extern void (*observer)(bool synced);

/* ---- For the wrappers. ---- */

void tell_observer(bool synced);

bool is_watching(void);
bool lacks_tmpfile(void);

/* Counts a request. If it is to be refused, errno is set to `error`. */
bool refused(fault_kind kind, const char *call, int error);

/* For take_largest_request. Returns `bytes`. */
size_t note_request(size_t bytes);

/* `release` names the call that gives the thing back. One that was never noted is ignored. */
void note_held(const char *origin, const char *release, uintptr_t thing);
bool note_released(const char *release, uintptr_t thing);

/* Heads the definition of a wrapper, which tests/CMakeLists.txt must list. */
#define WRAP(result, name, parameters)                                                             \
    __typeof__(name) real_##name __asm__("__real_" #name), wrap_##name __asm__("__wrap_" #name);   \
    result wrap_##name parameters

#endif

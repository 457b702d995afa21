/* The GPU, reached without the library and without CUDA's headers, so that one function can test
 * both places in both builds. */
#ifndef CSPARSE_TESTS_GPU_H
#define CSPARSE_TESTS_GPU_H

#include <csparse/csparse.h>

/* Device 0 with a non-blocking stream of the test's own. With no GPU this skips the test, saying
 * why, or fails it if CSPARSE_REQUIRE_GPU=1. */
csparse_place require_gpu(void);

/* A finished copy of host bytes in `place`, to be released with place_free. */
void *place_upload(csparse_place place, const void *bytes, size_t size);
void place_free(csparse_place place, void *memory);

/* Copies bytes from either place into `memory`, after the work on place.stream, and waits. */
void place_write(csparse_place place, void *memory, const void *bytes, size_t size);

/* A host copy, which the caller frees. It waits for place.stream and for no other non-blocking
 * stream, so work that a call left running elsewhere shows as wrong bytes. */
void *place_download(csparse_place place, const void *memory, size_t size);

/* Holds up everything that is queued on place.stream from now on. */
void stall_stream(csparse_place place, int milliseconds);

/* Whether work on place.stream is unfinished. */
int stream_is_busy(csparse_place place);

/* Shared by the two builds: skips or fails as require_gpu says. */
_Noreturn void no_gpu(const char *reason);

#define assert_cuda(call) assert_equal(call, 0) /* for the runtime and cuSPARSE alike */

#endif

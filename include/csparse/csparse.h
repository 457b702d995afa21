/* libcsparse: CSR and CSC sparse matrices that cross disks, sockets and PCIe bit for bit.
 *
 *     csparse_matrix *A;
 *     if (csparse_load(&A, "stiffness.mtx", NULL) || csparse_save(A, "stiffness.csp", NULL))
 *         fprintf(stderr, "%s\n", csparse_last_error());
 *     csparse_destroy(A);
 *
 * Rules for every call:
 *   - Order. What a call makes or fills comes first, then what it works on, then how; the stream or
 *     the options come last. Writing calls start with the matrix, and products follow BLAS.
 *   - Errors. A call that can fail returns a csparse_status and leaves the details in
 *     csparse_last_error(). Its output pointers are then NULL and nothing leaks. Any such call may
 *     return CSPARSE_BAD_ARGUMENT or CSPARSE_OUT_OF_MEMORY, and one that involves a device also
 *     CSPARSE_NO_GPU or CSPARSE_CUDA_ERROR.
 *   - Streams. A `void *stream` is a cudaStream_t; NULL is the default stream. Device work runs
 *     after the work already queued on it, and is finished on return unless the call says that it
 *     only enqueues. No call changes the current device or makes a context on one that it was not
 *     given. Work on host data alone waits for a stream that is not NULL, and otherwise never
 *     touches CUDA.
 *   - Captures. Calls leave another thread's graph capture alone, with two exceptions: CUDA forbids
 *     the NULL stream while a blocking stream is captured, and destroying a plan or a borrowed
 *     matrix on a device with no free memory at all synchronizes it.
 *   - Options. Start from the struct's _INIT macro, or pass NULL for the defaults. Later versions
 *     append fields; setting one that the running library lacks is CSPARSE_UNSUPPORTED. The other
 *     structs that a caller fills or gets by value never change.
 *   - Threads. A const matrix may be shared between threads. Callbacks run on the calling thread.
 *   - The library needs no set-up call, never prints or exits, and installs no signal handler.
 *     <csparse/background.h> states its own exceptions to this rule and to the one above.
 *
 * This header needs no other library's headers. <csparse/cuda.h> adds the cuSPARSE descriptors,
 * <csparse/mpi.h> the calls across ranks, and <csparse/msgpack.h> those for msgpack-c. */
#ifndef CSPARSE_CSPARSE_H
#define CSPARSE_CSPARSE_H

#include <csparse/background.h>
#include <csparse/compute.h>
#include <csparse/contents.h>
#include <csparse/dense.h>
#include <csparse/dlpack.h>
#include <csparse/edit.h>
#include <csparse/endpoint.h>
#include <csparse/entries.h>
#include <csparse/io.h>
#include <csparse/matrix.h>
#include <csparse/parts.h>
#include <csparse/reader.h>
#include <csparse/reduce.h>
#include <csparse/share.h>
#include <csparse/structure.h>
#include <csparse/types.h>

#endif

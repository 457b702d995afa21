/* Saving, sending and committing while the caller goes on computing.
 *
 *     csparse_save_async(&task, A, "state.csp", NULL);
 *     ... change A, or destroy it ...
 *     if (csparse_task_wait(task) != CSPARSE_OK)
 *         fprintf(stderr, "%s\n", csparse_last_error());
 *
 * Snapshots. A call copies the values within their own place, and another thread writes the copy.
 * On a device the copy is only enqueued on options->stream, which must not be capturing: later work
 * on that stream may change the values, and work on any other must first wait for that stream. The
 * matrix keeps the copy's memory for its next save, and frees it when it is destroyed. A matrix
 * over borrowed, mapped or shared arrays also keeps one copy of its offsets and indices. No call
 * keeps a pointer to its options or its path.
 *
 * Order. Saves, sends and commits to one file or descriptor happen in the order of their calls, and
 * one that is not in the background waits for those before it. Loads do not wait.
 *
 * Bounds. A call waits before its snapshot while two tasks for its file or descriptor are
 * unfinished, or eight in all, or while the snapshots would pass a quarter of
 * csparse_host_memory(). One snapshot alone may be larger.
 *
 * Threads. `threads` defaults to half the usual number, and to at most 4 for data on a device. The
 * host does the encoding, which leaves a GPU to the solver. `progress` and an endpoint's callback
 * run on the background thread, and must not save or wait. deadline_ms counts from when the writing
 * starts. If the system refuses a thread, the call does the work before it returns.
 *
 * Exit. exit() and a return from main wait for the unfinished tasks. Nobody can then be told of a
 * failure, so for each failed task that was never waited for, the library prints one line to
 * standard error. A kill or _exit() is a crash: the old file and the finished commits stay.
 *
 * Fork. Tasks stay with the parent. In a child their handles, and writers that append or work in
 * the background, give CSPARSE_BAD_ARGUMENT and change no file. The child may start its own. */
#ifndef CSPARSE_BACKGROUND_H
#define CSPARSE_BACKGROUND_H

#include <csparse/entries.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A save, send or commit that was started. Any thread may wait for it, and one must, once. */
typedef struct csparse_task csparse_task;

/* Start what csparse_save and csparse_send do. A failure that is found before the snapshot, such as
 * an option out of range or a missing directory, is returned at once with *out NULL. The task
 * carries any other, such as an option that the format does not take. The descriptor is duplicated,
 * so the caller may close it, but must not write to it. */
CSPARSE_API csparse_status csparse_save_async(csparse_task **out, const csparse_matrix *matrix,
                                              const char *path,
                                              const csparse_write_options *options);
CSPARSE_API csparse_status csparse_send_async(csparse_task **out, const csparse_matrix *matrix,
                                              int fd, const csparse_write_options *options);

/* Starts a commit. The writer must have been opened with the option `background`, with which
 * csparse_writer_add and csparse_writer_add_dense take a snapshot and return; the writer keeps the
 * memory for dense ones. If writing an entry fails, its commit and every later call on the writer
 * give that failure. Entries for the next commit may be added at once. Every other call on such a
 * writer, csparse_writer_destroy too, first waits for the work that is under way. An entry that is
 * never committed is dropped, and so is its failure. */
CSPARSE_API csparse_status csparse_writer_commit_async(csparse_task **out, csparse_writer *file);

/* 1 if csparse_task_wait would return at once, as for NULL; else 0. */
CSPARSE_API int csparse_task_is_done(const csparse_task *task);

/* Waits for the task, frees it, and returns its status, with the details in csparse_last_error()
 * and csparse_last_errno(). NULL gives CSPARSE_OK. */
CSPARSE_API csparse_status csparse_task_wait(csparse_task *task);

#ifdef __cplusplus
}
#endif

#endif

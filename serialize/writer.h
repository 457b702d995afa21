/* The parts of the public writer's calls, which the collective ones put together in their own way.
 * A failure here leaves the writer as it was. */
#ifndef CSPARSE_SERIALIZE_WRITER_H
#define CSPARSE_SERIALIZE_WRITER_H

#include "serialize/step.h"

/* A writer with no output yet, and room for a path of at least MESSAGE_BYTES. */
csparse_status writer_new(csparse_writer **out, csparse_endpoint to,
                          const csparse_write_options *options);
csparse_status writer_open_output(csparse_writer *w);

/* Refuses a writer that came through a fork. */
csparse_status check_own_process(const csparse_writer *w);

/* These start a step of the call's arguments. */
csparse_status check_matrix_step(step *out, csparse_writer *w, const csparse_matrix *matrix,
                                 const csparse_write_options *given);
csparse_status check_dense_step(step *out, csparse_writer *w, csparse_dense dense,
                                const csparse_write_options *given);
csparse_status check_commit_step(step *s, csparse_task *const *out, csparse_writer *w,
                                 bool has_handle);

/* Checks the name and the room of an entry of so many records, and prepares its step. */
csparse_status prepare_entry(ready_step *out, step s, int64_t records);

/* Undoes that. */
void cancel_entry(ready_step *ready);

/* These two note what the step will have done, and launch it. */
csparse_status launch_entry(ready_step *ready, int64_t records);
csparse_status launch_commit(csparse_task **out, ready_step *ready);

#endif

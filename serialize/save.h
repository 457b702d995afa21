/* Writing one matrix, for the calls that build on that. */
#ifndef CSPARSE_SERIALIZE_SAVE_H
#define CSPARSE_SERIALIZE_SAVE_H

#include "serialize/options.h"

/* Checks the arguments, resolves the options, starts the meter and waits for the stream. */
csparse_status save_prepare(csparse_write_options *out, meter *progress,
                            const csparse_matrix *matrix, const csparse_write_options *given);

/* Fills in the options' format and compression. */
csparse_status save_and_close(const csparse_matrix *matrix, sink *out,
                              csparse_write_options *options);

/* A whole save, on the thread of a task. The options are resolved. */
csparse_status save_snapshot(const csparse_matrix *matrix, csparse_endpoint to,
                             csparse_write_options *options);

#endif

/* Writes entries that are all in memory. The options have passed write_options_resolve and name a
 * compression, and the work on their stream is done. */
#ifndef CSPARSE_CSP_WRITE_ENTRY_H
#define CSPARSE_CSP_WRITE_ENTRY_H

#include "serialize/csp/write/writer.h"

#include <csparse/dense.h>

/* The records that the next two calls write. */
int64_t matrix_entry_records(const csparse_info *info, const csparse_write_options *options);
int64_t dense_entry_records(csparse_dense dense);

/* A matrix that matrix_describe has accepted, or its values only. */
csparse_status write_matrix_entry(writer *w, const csparse_matrix *matrix,
                                  const csparse_write_options *options);

/* A view that has been checked. */
csparse_status write_dense_entry(writer *w, csparse_dense dense,
                                 const csparse_write_options *options);

/* A message of one matrix entry. */
csparse_status csp_write(const csparse_matrix *matrix, sink *out,
                         const csparse_write_options *options);

#endif

/* A reduction along the lines of a general matrix, as the host and the device are handed it. */
#ifndef CSPARSE_OPS_REDUCE_REDUCE_H
#define CSPARSE_OPS_REDUCE_REDUCE_H

#include "src/matrix/dense.h"

#include <csparse/reduce.h>

BEGIN_C

typedef struct reduce_job {
    csparse_reduction reduction;
    csparse_matrix matrix; /* canonical, unless duplicates do not change the result */
    bool whole;            /* all entries make one line; positions then need CSR */
    int64_t lines;
    int64_t length;    /* the elements of a line, implicit zeros too */
    csparse_dense out; /* [lines], at least one */
} reduce_job;

/* The place of a line's first entry, counted from 0, for a line of [0, lines]. */
SHARED int64_t job_start(const reduce_job *job, int64_t line)
{
    const csparse_matrix *m = &job->matrix;
    return job->whole ? line * m->nnz : index_at(m->offsets, m->offset_type, line) - m->base;
}

csparse_status reduce_host(const reduce_job *job);

/* Returns finished. An output of one element may be on the host. */
csparse_status reduce_device(const reduce_job *job, void *stream);

END_C

#endif

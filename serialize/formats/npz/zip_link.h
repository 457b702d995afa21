/* What reading and writing share in putting libzip over our own sources and sinks. */
#ifndef CSPARSE_FORMATS_NPZ_ZIP_LINK_H
#define CSPARSE_FORMATS_NPZ_ZIP_LINK_H

#include "src/base/status.h"

#include <zip.h>

/* The state behind one of libzip's callbacks. */
typedef struct zip_link {
    int64_t position, size;
    csparse_status status; /* our own failure, whose message stands */
} zip_link;

/* Opens the archive that `serve` stands for. */
csparse_status zip_link_open(zip_t **out, const zip_link *link, zip_source_callback serve,
                             void *context, int flags);

/* Answers the commands that move no data. */
zip_int64_t zip_link_serve(zip_link *link, void *data, zip_uint64_t size, zip_source_cmd_t command);

/* The answer to a read or write of `count` bytes that has set link->status. */
zip_int64_t zip_link_advance(zip_link *link, size_t count);

/* The status and message for a call of libzip that failed. */
csparse_status zip_link_explain(const zip_link *link, zip_error_t *error);

/* The same, for analyzers to see that it is a failure. */
static inline csparse_status zip_link_fail(const zip_link *link, zip_error_t *error)
{
    const csparse_status status = zip_link_explain(link, error);
    return status == CSPARSE_OK ? CSPARSE_IO_ERROR : status;
}

#endif

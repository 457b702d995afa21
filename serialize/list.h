/* The work of csparse_list, on a source that has been peeked at to learn its format. */
#ifndef CSPARSE_SERIALIZE_LIST_H
#define CSPARSE_SERIALIZE_LIST_H

#include "serialize/transport/source.h"

#include <csparse/contents.h>

/* Sets *out only on success. */
csparse_status list_csp(csparse_contents **out, source *in);
csparse_status list_foreign(csparse_contents **out, source *in,
                            const csparse_read_options *options);

#endif

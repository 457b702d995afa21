/* Sums up a .csp message from its records, without decoding or checking a payload. */
#ifndef CSPARSE_CONTAINER_CONTENTS_H
#define CSPARSE_CONTAINER_CONTENTS_H

#include "serialize/transport/source.h"
#include "src/base/memory.h"
#include "src/matrix/matrix.h"

#include <csparse/contents.h>

typedef struct entry_summary {
    csparse_info info;
    csparse_storage arrays[ARRAY_COUNT];
} entry_summary;

/* Reads to the end of the message, and appends an entry_summary for each entry. */
csparse_status container_summarize(byte_list *summaries, source *in);

#endif

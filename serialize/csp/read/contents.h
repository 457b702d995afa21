/* Sums up a .csp message from its records, without decoding or checking a payload. */
#ifndef CSPARSE_CSP_READ_CONTENTS_H
#define CSPARSE_CSP_READ_CONTENTS_H

#include "serialize/csp/records/head.h"
#include "serialize/transport/source.h"

typedef struct entry_summary {
    csparse_entry_kind kind;
    int64_t position;
    csparse_info info;
    label label;
    void *room; /* that holds the label */
    csparse_storage arrays[ARRAY_COUNT];
    uint64_t pattern;
} entry_summary;

/* Reads to the end of the message, and appends an entry_summary for each entry. */
csparse_status container_summarize(byte_list *summaries, source *in);
void summaries_free(byte_list *summaries);

#endif

/* The record that starts an entry, and says what arrays follow. */
#ifndef CSPARSE_CSP_RECORDS_HEAD_H
#define CSPARSE_CSP_RECORDS_HEAD_H

#include "serialize/csp/records/framing.h"
#include "serialize/csp/records/label.h"
#include "serialize/csp/records/shared_memory.h"

#include <csparse/contents.h>

typedef struct head {
    csparse_entry_kind kind;
    csparse_info info; /* of a dense array, as csparse_entry has it */
    label label;
    uint64_t pattern;     /* with values only: the matrix's pattern digest */
    bool rewritable;      /* pack it in as many bytes whatever nnz and the offset type are */
    shared_memory shared; /* of a hand-over, whose arrays are not in the message */
} head;

static inline bool head_has(const head *entry, array_id array)
{
    return !entry->shared.bytes && (array == ARRAY_VALUES || entry->kind == CSPARSE_ENTRY_MATRIX);
}

/* The elements that the entry's segments hold of an array. */
static inline int64_t head_length(const head *entry, array_id array)
{
    return head_has(entry, array) ? array_length(&entry->info, array) : 0;
}

/* Such as "dense array". */
const char *entry_kind_name(csparse_entry_kind kind);

void pack_head(packer *p, const head *entry);

/* The label is kept in `storage`. */
csparse_status parse_head(head *out, byte_list *storage, csparse_entry_kind kind,
                          const msgpack_object *map);

#endif

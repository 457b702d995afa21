/* An entry's name and the user's metadata. */
#ifndef CSPARSE_CSP_RECORDS_LABEL_H
#define CSPARSE_CSP_RECORDS_LABEL_H

#include "serialize/csp/records/fields.h"

enum {
    MAX_NAME_BYTES = 1024,
    MAX_METADATA_KEYS = 4096
};

/* It owns nothing. Either field may be NULL, which is the same as empty. */
typedef struct label {
    const char *name;
    const char *const *metadata; /* key, value, ..., NULL */
} label;

static inline bool is_named(const char *name)
{
    return name && *name;
}

/* Refuses a caller's label that the format cannot hold. */
csparse_status label_check(label given);

/* Copies a label into label_bytes() of room that is aligned for pointers. The size keeps that
 * alignment, and no field of the copy is NULL. */
size_t label_bytes(label given);
label label_copy(void *room, label given);

/* Adds label_keys() keys to the map being packed. */
size_t label_keys(label given);
void pack_label(packer *p, label given);

/* The result lies in `storage`, and has no NULL field. */
csparse_status parse_label(label *out, byte_list *storage, const msgpack_object *map);

#endif

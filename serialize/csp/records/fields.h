/* Typed access to MessagePack maps, in both directions, over msgpack-c. */
#ifndef CSPARSE_CSP_RECORDS_FIELDS_H
#define CSPARSE_CSP_RECORDS_FIELDS_H

#include "src/base/memory.h"

#include <msgpack.h>

/* A list of names whose places are an enum's numbers. Gaps are NULL. */
typedef struct name_list {
    const char *const *names;
    size_t count;
} name_list;

#define NAME_LIST(array) ((name_list){array, COUNT_OF(array)})

/* ---- Reading. Faults are CSPARSE_CORRUPT and name the key. ---- */

/* Parses bytes that hold exactly one map, within the format's limits. *out points into them and
 * into the zone. */
csparse_status fields_parse(msgpack_object *out, const void *bytes, size_t size,
                            int64_t max_nesting, msgpack_zone *zone);

/* *out is NULL if the key is absent. */
csparse_status field_find(const msgpack_object **out, const msgpack_object *map, const char *key);

/* The key must be there, with a value of that type. */
csparse_status field_get(const msgpack_object **out, const msgpack_object *map, const char *key,
                         msgpack_object_type type);

csparse_status field_count(int64_t *out, const msgpack_object *map, const char *key);
csparse_status field_hash(uint64_t *out, const msgpack_object *map, const char *key);

/* A string that is not in the list gives CSPARSE_UNSUPPORTED: a later writer may know it. */
csparse_status field_choice(int *out, const msgpack_object *map, const char *key, name_list names);

/* The same for a value in hand; `what` is for the message. */
csparse_status value_check(const msgpack_object *value, const char *what, msgpack_object_type type);
csparse_status value_tuple(const msgpack_object *value, const char *what, uint32_t items);
csparse_status value_count(int64_t *out, const msgpack_object *value, const char *what);
csparse_status value_hash(uint64_t *out, const msgpack_object *value, const char *what);
csparse_status value_choice(int *out, const msgpack_object *value, const char *what,
                            name_list names);

bool value_is(const msgpack_object *value, const char *text);

/* ---- Writing. msgpack-c forgets a sink's error, so the packer remembers it. ---- */

typedef struct packer {
    byte_list bytes;
    csparse_status status;
} packer;

/* Starts again, keeping the memory; the first use needs a zeroed packer. */
void packer_restart(packer *p);

void pack_map(packer *p, size_t keys);
void pack_array(packer *p, size_t items);
void pack_text(packer *p, const char *text);
void pack_true(packer *p);
void pack_count(packer *p, int64_t count);
void pack_wide_count(packer *p, int64_t count); /* always 9 bytes */
void pack_bytes(packer *p, const void *bytes, size_t size);
void pack_hash(packer *p, uint64_t hash);
void pack_text_field(packer *p, const char *key, const char *text);
void pack_count_field(packer *p, const char *key, int64_t count);

#endif

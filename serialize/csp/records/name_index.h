/* The optional record that says where each named entry is. */
#ifndef CSPARSE_CSP_RECORDS_NAME_INDEX_H
#define CSPARSE_CSP_RECORDS_NAME_INDEX_H

#include "serialize/csp/records/fields.h"

/* A row of its table, as it is stored. */
typedef struct name_row {
    uint64_t hash, position;
} name_row;

uint64_t name_hash(const char *name);

/* Adds a head to a list of name_row, if it has a name. */
csparse_status name_index_add(byte_list *rows, const char *name, int64_t position);
void name_index_sort(byte_list *rows);

/* The place among sorted rows of the first whose hash is not below `hash`. */
size_t name_index_search(const byte_list *rows, uint64_t hash);

void pack_name_index(packer *p, const byte_list *rows);

/* For an optional record. *table is NULL if it is of another kind; else it points into the map, and
 * is not aligned. */
csparse_status parse_name_index(const msgpack_object **table, const msgpack_object *map);

#endif

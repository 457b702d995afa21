/* The record that ends a commit. It lists the entries since an earlier commit, and links to that
 * one, so that a short chain of records lists the whole file. */
#ifndef CSPARSE_CSP_RECORDS_COMMIT_H
#define CSPARSE_CSP_RECORDS_COMMIT_H

#include "serialize/csp/records/records.h"

/* A row of its table, as it is stored. */
typedef struct entry_row {
    uint64_t name_hash, position;
    uint64_t directory_position, directory_hash; /* of the entry's own commit */
} entry_row;

/* A commit's record. All zero stands for the start of the file. */
typedef struct commit_link {
    uint64_t position, hash;
    int64_t number;
    size_t entries; /* in the file up to here */
} commit_link;

typedef struct commit_record {
    int64_t number;
    commit_link after; /* only its position and hash */
    const void *table; /* points into the map, and is not aligned */
    size_t table_bytes;
} commit_record;

csparse_status parse_commit(commit_record *out, const msgpack_object *map);

/* The entries of a file, and the chain that lists them. All zero is ready for use. */
typedef struct commit_log {
    byte_list rows;   /* of entry_row, in the file's order; the last may not be committed yet */
    byte_list links;  /* of commit_link, oldest first */
    size_t forgotten; /* the first entries, which a writer's log may lack */
} commit_log;

void commit_log_free(commit_log *log);

/* Starts a writer's log with the rows of another that a later commit may list again. */
csparse_status log_continue(commit_log *out, const commit_log *earlier);

static inline const entry_row *log_rows(const commit_log *log)
{
    return (const entry_row *)log->rows.data;
}

static inline size_t log_entries(const commit_log *log)
{
    return log->forgotten + log->rows.size / sizeof(entry_row);
}

commit_link log_last(const commit_log *log);

csparse_status log_add_entry(commit_log *log, const char *name, int64_t position);

/* Ends the open commit. First give its directory, then pack its record or check one that was read,
 * and then add the record to the chain. */
void log_set_directory(commit_log *log, uint64_t position, uint64_t hash);
void log_pack_commit(packer *p, commit_log *log);
csparse_status log_check_commit(commit_log *log, const commit_record *found);
csparse_status log_add_commit(commit_log *log, int64_t number, uint64_t position, uint64_t hash);

#endif

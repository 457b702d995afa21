/* What a file holds and how it stores it, without loading it.
 *
 * Later versions may append fields to these structs, so only the library allocates them, and they
 * are reached through pointers. */
#ifndef CSPARSE_CONTENTS_H
#define CSPARSE_CONTENTS_H

#include <csparse/io.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One array in a .csp file. All zero for an array with no elements. */
typedef struct csparse_storage {
    int64_t bytes; /* of its chunks as they are stored, without records and padding */
    int64_t raw_chunks, packed_chunks, zstd_chunks; /* by codec, of either version */
} csparse_storage;

typedef enum csparse_entry_kind {
    CSPARSE_ENTRY_MATRIX = 0,
    CSPARSE_ENTRY_DENSE = 1,
    CSPARSE_ENTRY_VALUES = 2 /* a matrix's values only */
} csparse_entry_kind;

typedef struct csparse_entry {
    /* As csparse_peek gives it. A dense array has rows * cols entries, no index types, and the
     * layout CSR if it is row-major or CSC if it is column-major. */
    csparse_info info;
    const csparse_storage *offsets, *indices, *values; /* NULL except in a listing of .csp */
    const char *name;                                  /* UTF-8; "" for none */
    const char *const *metadata;                       /* key, value, key, value, ..., NULL */
    int64_t position; /* pass it as the read option `position` to read this entry. In another
                         format than .csp, 0 marks the main entry; if that cannot be read, no
                         entry has 0 */
    csparse_entry_kind kind;
    uint64_t pattern_digest; /* of an update: csparse_pattern_digest of the matrices that it fits */
    int32_t is_dense; /* a dense array, or a matrix of another format that is stored as one */
} csparse_entry;

typedef struct csparse_contents {
    csparse_format format; /* never CSPARSE_FORMAT_AUTO */
    int64_t bytes;         /* of the file; -1 for another format that comes as a stream */
    int64_t entry_count;
    const csparse_entry *const *entries; /* [entry_count], in the file's order */
} csparse_contents;

/* Lists a file; one csparse_free(*out) releases all of the result. Of .csp it checks every record
 * but not the arrays, which it skips in a file and reads past in a stream, up to the end of one
 * message. Of another format it reads what csparse_peek does, for every entry, and tells `warn`
 * of what is no entry, such as text. The options that count are format, petsc_scalar, those that
 * start with input_, `warn`, timeout_ms, deadline_ms, `progress` and the limits, and the errors are
 * those of csparse_load. For a program whose header ended at CSPARSE_FORMAT_PETSC, as the size of
 * its options shows, a later format is CSPARSE_WRONG_FORMAT. */
CSPARSE_API csparse_status csparse_list(csparse_contents **out, const char *path,
                                        const csparse_read_options *options);

#ifdef __cplusplus
}
#endif

#endif

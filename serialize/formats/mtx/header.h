/* The banner and the size line of a Matrix Market file. */
#ifndef CSPARSE_FORMATS_MTX_HEADER_H
#define CSPARSE_FORMATS_MTX_HEADER_H

#include "serialize/formats/common/text.h"

typedef enum mtx_field {
    MTX_REAL,
    MTX_COMPLEX,
    MTX_INTEGER,
    MTX_UNSIGNED,
    MTX_PATTERN
} mtx_field;

typedef enum mtx_symmetry {
    MTX_GENERAL,
    MTX_SYMMETRIC,
    MTX_SKEW,
    MTX_HERMITIAN
} mtx_symmetry;

typedef struct mtx_header {
    bool is_vector; /* one column, whose number the entries leave out */
    bool is_array;  /* every position in column order, without indices */
    mtx_field field;
    mtx_symmetry symmetry;
    bool has_weights; /* a pattern whose entries each carry a number that means nothing */
    int64_t rows, cols;
    int64_t entries; /* the lines of data that the file promises */
    int64_t lines;   /* the lines that were read */
} mtx_header;

enum {
    MTX_HEADER_BYTES = 160
};

/* Leaves the reader at the first entry. */
csparse_status mtx_header_read(mtx_header *out, text_reader *text);

/* Prints a coordinate matrix's header, and returns its length. */
size_t mtx_header_print(char to[MTX_HEADER_BYTES], const mtx_header *header);

/* The fields on a line of data. */
int mtx_entry_fields(const mtx_header *header);

#define fail_at_line(status, line, format, ...)                                                    \
    fail(status, "line %" PRId64 ": " format, line, __VA_ARGS__)

#endif

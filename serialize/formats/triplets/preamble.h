/* What the comments, the heading and the first entry of triplet text say about the rest. */
#ifndef CSPARSE_FORMATS_TRIPLETS_PREAMBLE_H
#define CSPARSE_FORMATS_TRIPLETS_PREAMBLE_H

#include "serialize/formats/common/entry_lines.h"
#include "serialize/formats/triplets/heading.h"

#define TRIPLETS_MARK "# triplets: "

/* The comment that starts what is written: rows, columns, entries, a word of triplets_kind, and the
 * base. Each has the given conversion. */
#define TRIPLETS_COMMENT(count, word, base)                                                        \
    TRIPLETS_MARK count " x " count ", " count " entries, " word " values, base " base

/* "no", "integer", "real" or "complex". */
const char *triplets_kind(csparse_type type);

typedef struct preamble {
    line_form form; /* but for its ranges */
    int64_t lines;
    heading names;
    bool follows_comment; /* in the order of its columns */
    bool has_odd_names;   /* which do not tell the order of the columns */
    int left_out;         /* columns, not counting a label */
    bool may_be_heading;  /* the first entry is 0,1,2 */
    bool asks_type;       /* so value_type settled what the fourth column is */

    /* From comments. */
    bool is_ours, is_konect, is_square, is_symmetric;
    csparse_base base;
    int64_t rows, cols, entries;
} preamble;

/* Leaves the text at the first entry. */
csparse_status preamble_read(preamble *out, text_reader *text, const csparse_read_options *options);

#endif

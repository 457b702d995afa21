/* Random packed data, made from docs/codecs.md and sharing no code with the library. It takes every
 * freedom that the page gives, most of which the library's encoder never does. */
#ifndef CSPARSE_TESTS_INVENT_H
#define CSPARSE_TESTS_INVENT_H

#include "tests/support/forge.h"

enum {
    WITH_DELTA = 1,
    WITH_COPIES = 2,
    WITH_DICTIONARY = 4,
    WITH_PLANES = 8,
    WITH_VERBATIM = 16,
    WITH_ROWS = 32, /* these three are dropped where the words are too narrow for them */
    WITH_DECIMAL = 64,
    WITH_CORRECTIONS = 128,
    PACKED_FORMS = 8, /* the combinations of the first version's flags outside zstd */
    ALL_FORMS = 32,
    SECOND_FORMS = 8 /* those of the second version's; each times WITH_ROWS is flags */
};

/* Rows follow suit: short ones in long chains, a few long ones, or most of a single word. */
typedef enum copy_style {
    COPIES_MIXED,
    COPIES_CHAINED, /* thousands of short ones, each reading what the last wrote */
    COPIES_LONG,    /* a few, which overlap themselves */
    COPIES_EMPTY,   /* most have no run or no length */
    COPY_STYLES
} copy_style;

/* One broken rule that only decoding can find. Those that wrap are sound modulo 2^32. */
typedef enum flaw {
    NO_FLAW,
    CODE_BEFORE_THE_FIRST,
    CODE_HUGE,
    ENTRY_UNUSED,
    ENTRY_MISSING,
    DISTANCE_ZERO, /* from here on they are in the copies */
    DISTANCE_TOO_FAR,
    DISTANCE_HUGE,
    RUNS_TOO_LONG,
    RUNS_WRAP,
    LENGTHS_TOO_LONG,
    LENGTHS_TOO_SHORT,
    LENGTHS_WRAP,
    NO_ROW_ABOVE, /* from here on they are in the rows */
    ROWS_TOO_LONG,
    ROWS_TOO_SHORT,
    ROWS_WRAP,
    RESIDUAL_UNUSED,
    RESIDUAL_MISSING,
    FLAW_COUNT
} flaw;

typedef struct invention {
    csparse_type type;
    int32_t count;
    int flags;
    bool zstd;
    copy_style style;
    bool many_entries; /* nearly every literal has its own, stored in a few bits */
    flaw flaw;         /* needs its stage, and a hundred words or more */
    uint64_t seed;
} invention;

/* The caller frees the chunk's bytes. Unless there is a flaw, they decode to `elements`. They are
 * no more than the elements' own, if there are a few hundred and the form allows it. */
stored_chunk invent(void *elements, invention how);

void set_invention_case(invention how);

#endif

/* The one reader of .csp messages. `options` have passed read_options_resolve. */
#ifndef CSPARSE_CSP_READ_READER_H
#define CSPARSE_CSP_READ_READER_H

#include "serialize/csp/read/destination.h"
#include "serialize/csp/read/walker.h"

/* Reads the rest of the walker's present entry. */
typedef csparse_status (*entry_reader)(void *context, walker *w,
                                       const csparse_read_options *options);

/* Goes through a whole message, and hands `take` the entry of that kind that the options name, or
 * the first. With a NULL `take` it only checks. */
csparse_status container_find(source *in, csparse_entry_kind kind, entry_reader take, void *context,
                              const csparse_read_options *options);

/* Reads the rest of the present entry, and keeps nothing. */
csparse_status check_entry(walker *w, const csparse_read_options *options);

/* Whether an entry is the one asked for; `name` may be NULL. One with the name but of another kind
 * gives CSPARSE_NOT_FOUND. */
csparse_status entry_matches(bool *out, const head *entry, csparse_entry_kind kind,
                             const char *name);
csparse_status fail_no_entry(csparse_entry_kind kind, const csparse_read_options *options);

/* Reads the head at options->position, which must be of the entry that is sought. */
csparse_status go_to_entry(walker *w, csparse_entry_kind kind, const csparse_read_options *options);

/* Makes the matrix that the options name, in the place, types and base of the options. With a NULL
 * `out` it only checks. */
csparse_status container_read(csparse_matrix **out, source *in,
                              const csparse_read_options *options);

/* Reads as far as that matrix's head. */
csparse_status container_peek(csparse_info *out, source *in, const csparse_read_options *options);

/* Whether the bytes are the start of a message, as far as they go. */
bool container_recognizes(const void *bytes, size_t size);

/* Changes *info to the types and base of the options, and holds it against their byte limit. */
csparse_status info_as_requested(csparse_info *info, const csparse_read_options *options);

/* Does that to to->wanted, and makes a matrix of it whose arrays the destination fills. */
csparse_status destination_allocate(csparse_matrix **out, destination *to,
                                    const csparse_read_options *options);

#endif

/* Options structs, which are led by their size and only ever grow. */
#ifndef CSPARSE_BASE_SIZED_H
#define CSPARSE_BASE_SIZED_H

#include "src/base/status.h"

/* Copies the caller's struct, or NULL, into ours. Fields that an older program lacks are zero, and
 * those of a newer one must be. `macro` is the struct's initializer, for the message. */
csparse_status copy_sized(void *out, size_t ours, const void *given, const char *macro);

/* The option is from 0 to `most`. */
csparse_status check_option(const char *name, int64_t value, int64_t most);

#endif

/* One const matrix in many threads, and in a forked child. */
#ifndef CSPARSE_TESTS_CROWD_H
#define CSPARSE_TESTS_CROWD_H

#include "tests/threads/uses.h"

void check_sharing(csparse_place place);
void check_forking(void);

#endif

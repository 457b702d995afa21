/* What the calls that take triplets share. */
#ifndef CSPARSE_OPS_ASSEMBLY_TRIPLETS_H
#define CSPARSE_OPS_ASSEMBLY_TRIPLETS_H

#include <csparse/structure.h>

/* Waits for the triplets' stream, and checks them as the input for a matrix of that layout. */
csparse_status triplets_check(const csparse_triplets *triplets, csparse_layout layout);

#endif

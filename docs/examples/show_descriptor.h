#ifndef SHOW_DESCRIPTOR_H
#define SHOW_DESCRIPTOR_H

#include <csparse/csparse.h>

/* Prints the four settings of the matrix's descriptor. */
void show_descriptor(const csparse_matrix *matrix);

#endif

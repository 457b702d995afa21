/* A pattern shrunk to a grid, and the two ways of drawing it. */
#ifndef CSPARSE_CLI_PICTURE_H
#define CSPARSE_CLI_PICTURE_H

#include "command.h"

/* Each cell stands for a square of `block` rows and columns; those at the far edges may be cut. */
typedef struct picture {
    int64_t block;
    int64_t height, width; /* in cells; 0 if the matrix has no rows, or no columns */
    uint32_t *counts;      /* [height * width], by rows; at most block * block each */
} picture;

typedef struct extent {
    int64_t height, width;
} extent;

/* The dots that a drawing in text may take. */
extent text_room(void);

/* To standard output, in a frame. Small pictures are enlarged within `room`. */
void draw_text(const picture *grid, extent room);

/* Cells are enlarged to fill up to `size` pixels. */
outcome draw_png(const picture *grid, int64_t size, const char *operand);

#endif

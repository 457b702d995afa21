/* Sorting numbers that are all different and below a known bound, in time linear in their count. */
#ifndef CSPARSE_OPS_COMBINE_DISTINCT_SORT_H
#define CSPARSE_OPS_COMBINE_DISTINCT_SORT_H

#include <stdint.h>

/* The words of work space for numbers below `bound`. */
int64_t distinct_sort_words(int64_t bound);

/* `bits` is that work space. It is all zero before and after. */
void distinct_sort(int64_t *numbers, int64_t count, int64_t bound, uint64_t *bits);

#endif

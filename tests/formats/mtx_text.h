/* Matrix Market text to a matrix and back, in memory. */
#ifndef CSPARSE_TESTS_MTX_TEXT_H
#define CSPARSE_TESTS_MTX_TEXT_H

#include "tests/support/files.h"
#include "tests/support/reference.h"

#define MM "%%MatrixMarket matrix "
#define REAL_GENERAL MM "coordinate real general\n"

/* Zero max_bytes means 1 GiB. */
csparse_status read_mtx_bytes(csparse_matrix **out, blob bytes, csparse_read_options options);
csparse_status read_mtx_text(csparse_matrix **out, const char *text, csparse_read_options options);

/* With a zero byte after the data. */
blob write_mtx(const csparse_matrix *matrix, csparse_format format, int threads);

#endif

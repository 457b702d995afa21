/* One NumPy array of an .npz archive. Messages name the member. */
#ifndef CSPARSE_FORMATS_NPZ_MEMBER_H
#define CSPARSE_FORMATS_NPZ_MEMBER_H

#include "serialize/formats/npz/npy.h"
#include "serialize/formats/npz/zip_reader.h"

/* Reads the header, and checks that the member has just the bytes that it promises. */
csparse_status npz_member_open(npy_array *out, zip_reader *zip, const char *name);

/* Reads all of the array, which must still be as `expected`, converting it as csparse_cast does. */
csparse_status npz_member_read(void *to, csparse_type type, const npy_array *expected,
                               zip_reader *zip, const char *name);

#endif

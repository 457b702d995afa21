/* A matrix as one value of the caller's own MessagePack data, through msgpack-c. The value is a bin
 * that holds a .csp message. Errors are as in <csparse/io.h>. */
#ifndef CSPARSE_MSGPACK_H
#define CSPARSE_MSGPACK_H

#include <csparse/io.h>

#include <msgpack.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Packs exactly one value, after the work on options->stream. By default there is no compression,
 * and the bytes go from the matrix to the packer's callback with no second copy. With a compression
 * they wait in memory, since the length comes first; if memory is short, the matrix is encoded
 * twice instead. A message of 4 GiB or more, which MessagePack cannot hold in one value, gives
 * CSPARSE_OVER_LIMIT before anything is packed. After a later failure the packer's data ends in an
 * unfinished value. */
CSPARSE_API csparse_status csparse_msgpack_pack(const csparse_matrix *matrix,
                                                msgpack_packer *packer,
                                                const csparse_write_options *options);

/* Makes a matrix of such a value, as csparse_deserialize does of its bytes. The caller destroys
 * *out, which keeps no pointer into the value. Any value but a bin gives CSPARSE_WRONG_FORMAT. */
CSPARSE_API csparse_status csparse_msgpack_unpack(csparse_matrix **out, const msgpack_object *value,
                                                  const csparse_read_options *options);

#ifdef __cplusplus
}
#endif

#endif

/* Handing a matrix to other processes of the same machine without copying it. Only a short message
 * and a file descriptor cross a Unix stream socket; every process then maps the same memory, which
 * lasts until the last of them destroys its matrix or exits. docs/send.md says what each side
 * must trust.
 *
 *     sender                                       each receiver
 *     csparse_copy_shareable(&S, A, place);
 *     csparse_hand_over(S, socket, NULL);          csparse_take_over(&B, socket, NULL);
 *
 * A matrix from csparse_copy_shareable or csparse_take_over is "shareable". It works in every call,
 * and holds one close-on-exec file descriptor. No process sees another's changes:
 *   - On the host, values are copy-on-write. Asking for write access (csparse_mutable_values, a
 *     call that sets values, a DLPack tensor of the values) ends the matrix's being shareable, so
 *     that later hand-overs copy it and carry the change. Without that, a write faults.
 *   - On a device, values are read-only for all; csparse_copy makes a matrix that can change.
 *   - Settings belong to each matrix, and a hand-over carries the present ones. */
#ifndef CSPARSE_SHARE_H
#define CSPARSE_SHARE_H

#include <csparse/io.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Like csparse_copy, into memory that can be handed over. The caller destroys *out. The system's
 * refusal of a descriptor or of the memory file gives CSPARSE_IO_ERROR, and a device that cannot
 * export memory CSPARSE_UNSUPPORTED. */
CSPARSE_API csparse_status csparse_copy_shareable(csparse_matrix **out,
                                                  const csparse_matrix *matrix,
                                                  csparse_place place);

/* Sends the matrix to the peer of a Unix stream socket, blocking or not; any other descriptor is
 * CSPARSE_BAD_ARGUMENT. A matrix that is not shareable is first copied in its own place, on every
 * call: for many receivers, make it shareable once and call this for each socket. The caller keeps
 * the matrix, and may destroy it or exit at once, without waiting for the receiver. Of the options,
 * stream, threads, timeout_ms, deadline_ms and `progress` apply; a label, values_only or another
 * format is refused. Socket errors are those of csparse_send. */
CSPARSE_API csparse_status csparse_hand_over(const csparse_matrix *matrix, int socket,
                                             const csparse_write_options *options);

/* Receives one hand-over and not a byte more, checks its memory and validates its structure. *out
 * has a new descriptor with the sender's settings, and is the caller's to destroy.
 *
 * The matrix stays where the sender had it. options->place says whether the caller expects host or
 * CUDA memory, and the other gives CSPARSE_UNSUPPORTED, as does a message from csparse_send. A
 * device is known by its UUID, so the number in csparse_get_arrays(*out).place may differ from the
 * sender's and from options->place.device, whose stream is then not used; a device that this
 * process cannot see gives CSPARSE_NO_GPU. timeout_ms, deadline_ms, threads, `progress` and the
 * limits apply, and asking for a conversion, an entry or another format is CSPARSE_BAD_ARGUMENT. A
 * file descriptor that is missing, surplus, unsealed or of the wrong size gives CSPARSE_CORRUPT,
 * and none stays open. Other errors are those of csparse_recv. */
CSPARSE_API csparse_status csparse_take_over(csparse_matrix **out, int socket,
                                             const csparse_read_options *options);

#ifdef __cplusplus
}
#endif

#endif

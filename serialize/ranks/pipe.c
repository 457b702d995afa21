#include "serialize/ranks/pipe.h"

#include "serialize/codec/codec.h"
#include "src/base/arithmetic.h"
#include "src/base/memory.h"
#include "src/matrix/matrix.h"

/* What the reader asks for at a time of a raw array, so that a piece lands where it belongs. */
#define PIECE_BYTES MAX_CHUNK_BYTES

typedef struct pipe_end {
    pipe_route way;
    const csparse_matrix *matrix; /* being sent */
    char *buffer;                 /* [PIECE_BYTES], of which [taken, held) is still to be read */
    size_t taken, held;
    bool ended;
    csparse_status link; /* the group's own failure */
} pipe_end;

csparse_status pipe_buffer(char **out)
{
    *out = memory_new(1, PIECE_BYTES);
    return *out ? CSPARSE_OK : CSPARSE_OUT_OF_MEMORY;
}

static bool lies_in(const csparse_matrix *matrix, const char *bytes)
{
    const csparse_info info = csparse_get_info(matrix);
    for (array_id array = 0; array < ARRAY_COUNT; array++)
        if ((uintptr_t)bytes - (uintptr_t)matrix_array(matrix, array) <
            (uintptr_t)array_bytes(&info, array))
            return true;
    return false;
}

static csparse_status broadcast_piece(pipe_route way, char *bytes, size_t *size)
{
    TRY(way.g->broadcast(way.g, way.peer, size, sizeof *size));
    return *size ? way.g->broadcast(way.g, way.peer, bytes, *size) : CSPARSE_OK;
}

/* The matrix's own bytes leave without waiting, so that the next are hashed meanwhile. */
static csparse_status send_piece(const pipe_end *p, const char *bytes, size_t size)
{
    if (p->way.to_all)
        return broadcast_piece(p->way, (char *)bytes, &size);
    return p->way.g->send(p->way.g, p->way.peer, bytes, size, size && lies_in(p->matrix, bytes));
}

static int write_pieces(void *context, const char *bytes, size_t size)
{
    pipe_end *p = context;
    for (size_t done = 0; done < size && p->link == CSPARSE_OK; done += PIECE_BYTES)
        p->link = send_piece(p, bytes + done, min_size(PIECE_BYTES, size - done));
    return p->link == CSPARSE_OK ? 0 : -1;
}

csparse_status pipe_send(pipe_route to, const csparse_matrix *matrix,
                         const csparse_write_options *options)
{
    pipe_end p = {.way = to, .matrix = matrix};
    csparse_status status = matrix ? csparse_write(matrix, write_pieces, &p, options) : CSPARSE_OK;
    status = first_failure(status, send_piece(&p, "", 0));
    return first_failure(status, to.g->wait(to.g));
}

/* Returns the piece's size, which is 0 from the end on. */
static size_t receive_piece(pipe_end *p, char *to)
{
    size_t size = 0;
    if (!p->ended)
        p->link = p->way.to_all ? broadcast_piece(p->way, to, &size)
                                : p->way.g->receive(p->way.g, p->way.peer, to, PIECE_BYTES, &size);
    p->ended = size == 0 || p->link != CSPARSE_OK;
    return p->ended ? 0 : size;
}

static int64_t read_pieces(void *context, char *bytes, size_t size)
{
    pipe_end *p = context;
    if (p->taken == p->held) {
        if (size >= PIECE_BYTES)
            return (int64_t)receive_piece(p, bytes);
        p->held = receive_piece(p, p->buffer);
        p->taken = 0;
    }
    size = min_size(size, p->held - p->taken);
    memcpy(bytes, p->buffer + p->taken, size);
    p->taken += size;
    return (int64_t)size;
}

csparse_status pipe_receive(csparse_matrix **out, pipe_route from, char *buffer,
                            const csparse_read_options *options)
{
    pipe_end p = {.way = from, .buffer = buffer};
    const csparse_status status = out ? csparse_read(out, read_pieces, &p, options) : CSPARSE_OK;
    const bool cut_short =
        p.ended && (status == CSPARSE_TRUNCATED || status == CSPARSE_END_OF_STREAM);
    while (!p.ended)
        receive_piece(&p, buffer);
    if (p.link != CSPARSE_OK)
        return fail(p.link, "MPI failed while receiving from rank %d", from.peer);
    return cut_short ? CSPARSE_OK : status;
}

/* Whole matrices, from one rank to another or to all. */
#include "serialize/options.h"
#include "serialize/ranks/calls.h"
#include "serialize/ranks/pipe.h"
#include "src/matrix/matrix.h"

static csparse_status check_sending(const csparse_matrix *matrix,
                                    const csparse_write_options *given)
{
    csparse_info info;
    csparse_write_options options;
    TRY(matrix_describe(&info, matrix));
    TRY(write_options_resolve(&options, given));
    if (options.format > CSPARSE_FORMAT_CSP || options.values_only)
        return fail(CSPARSE_BAD_ARGUMENT, "only a whole matrix in .csp can be sent");
    return CSPARSE_OK;
}

csparse_status group_send(group *g, const csparse_matrix *matrix, int peer,
                          const csparse_write_options *options)
{
    TRY(pair_verdict(g, peer, true, check_sending(matrix, options)));
    return pair_verdict(g, peer, true, pipe_send((pipe_route){g, peer, false}, matrix, options));
}

static csparse_status prepare(char **buffer, csparse_read_options *options,
                              csparse_matrix *const *out, const csparse_read_options *given)
{
    REQUIRE(out);
    TRY(read_options_resolve(options, given));
    return pipe_buffer(buffer);
}

csparse_status group_receive(group *g, csparse_matrix **out, int peer,
                             const csparse_read_options *options)
{
    char *buffer = NULL;
    csparse_matrix *made = NULL;
    csparse_read_options resolved;
    csparse_status status = pair_verdict(g, peer, false, prepare(&buffer, &resolved, out, options));
    if (status == CSPARSE_OK)
        status = pair_verdict(g, peer, false,
                              pipe_receive(&made, (pipe_route){g, peer, false}, buffer, options));
    free(buffer);
    return matrix_publish(out ? out : &made, made, status);
}

csparse_status group_broadcast(group *g, csparse_matrix **matrix, int root,
                               const csparse_read_options *options)
{
    const pipe_route way = {g, root, true};
    char *buffer = NULL;
    csparse_matrix *made = NULL;
    csparse_read_options resolved = {0};
    csparse_status status = prepare(&buffer, &resolved, matrix, options);
    const csparse_matrix *given = matrix && g->rank == root ? *matrix : NULL;
    if (status == CSPARSE_OK && g->rank == root)
        status = check_sending(given, NULL);
    status = agree_on_root(g, root, status);
    const csparse_write_options sending = sending_options(&resolved);
    if (status == CSPARSE_OK)
        status = agree(g, g->rank == root ? pipe_send(way, given, &sending)
                                          : pipe_receive(&made, way, buffer, options));
    free(buffer);
    return matrix_publish(matrix && g->rank != root ? matrix : &made, made, status);
}

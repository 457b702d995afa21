/* Passes hand-overs on, and exits without waiting for their receiver.
 *
 *     csparse_relay host|gpu take|recv
 *
 * It takes over, or receives, each matrix of standard input, and hands it over on standard output.
 */
#include <csparse/csparse.h>

#include <stdio.h>
#include <string.h>

int main(int count, char **arguments)
{
    if (count != 3)
        return 2;
    csparse_read_options options = CSPARSE_READ_OPTIONS_INIT;
    if (strcmp(arguments[1], "gpu") == 0)
        options.place = csparse_cuda(0, NULL);
    csparse_status status;
    do {
        csparse_matrix *matrix;
        status = strcmp(arguments[2], "take") == 0 ? csparse_take_over(&matrix, 0, &options)
                                                   : csparse_recv(&matrix, 0, &options);
        if (status == CSPARSE_OK)
            status = csparse_hand_over(matrix, 1, NULL);
        csparse_destroy(matrix);
    } while (status == CSPARSE_OK);
    if (status != CSPARSE_END_OF_STREAM)
        fprintf(stderr, "%s\n", csparse_last_error());
    return status != CSPARSE_END_OF_STREAM;
}

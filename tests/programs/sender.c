/* A sender that exits before its receiver starts.
 *
 *     csparse_sender host|gpu IN OUT [IN OUT]...
 *
 * It loads each IN into the place, keeping a stored triangle so that the descriptor has something
 * to say, and saves it as OUT, or sends it to standard output if OUT is "-". */
#include <csparse/csparse.h>

#include <stdio.h>
#include <string.h>

int main(int count, char **arguments)
{
    csparse_read_options options = CSPARSE_READ_OPTIONS_INIT;
    options.keep_triangle = 1;
    if (count > 1 && strcmp(arguments[1], "gpu") == 0)
        options.place = csparse_cuda(0, NULL);
    for (int i = 2; i + 1 < count; i += 2) {
        const char *out = arguments[i + 1];
        csparse_matrix *matrix;
        if (csparse_load(&matrix, arguments[i], &options) ||
            (strcmp(out, "-") ? csparse_save(matrix, out, NULL) : csparse_send(matrix, 1, NULL))) {
            fprintf(stderr, "%s\n", csparse_last_error());
            return 1;
        }
        csparse_destroy(matrix);
    }
    return 0;
}

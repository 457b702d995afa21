/* csparse verify */
#include "command.h"
#include "text.h"

enum {
    QUIET
};

static outcome run(const arguments *given)
{
    const outcome result = report(csparse_verify(input_path(given->operands[0]), NULL));
    if (result == OUTCOME_FINE && !given->values[QUIET]) {
        put_text(stdout, given->operands[0]);
        printf(": ok\n");
    }
    return result;
}

const command verify_command = {
    .name = "verify",
    .operands = "FILE",
    .operand_count = 1,
    .summary = "check every checksum and the structure",
    .details = "Reads all of FILE and makes every check that loading it would. The first fault\n"
               "is named, with its place.\n",
    .options = {[QUIET] = {"quiet", NULL, "say nothing if the file is sound"}},
    .examples = "  csparse verify stiffness.csp\n"
                "  csparse verify - --quiet < graph.mtx.gz\n",
    .run = run};

/* csparse verify */
#include "input.h"
#include "progress.h"
#include "text.h"

enum {
    QUIET,
    READING
};

static outcome run(const arguments *given)
{
    const char *path = input_path(given->operands[0]);
    csparse_read_options options;
    if (!option_reading(&options, given, READING))
        return OUTCOME_TROUBLE;
    if (given->values[QUIET])
        progress_stop();
    options.warn = given->values[QUIET] ? NULL : complain_about;
    options.context = (void *)path;
    input_progress(path);
    const outcome result = report(csparse_verify(path, &options));
    progress_stop();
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
    .options = {[QUIET] = {"quiet", NULL, "say nothing if the file is sound"},
                [READING] = READING_OPTIONS},
    .examples = "  csparse verify stiffness.csp\n"
                "  csparse verify - --quiet < graph.mtx.gz\n",
    .run = run};

/* csparse info: lists a file, and counts the entries in its rows. */
#include "info_output.h"
#include "progress.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    NAME,
    JSON,
    BRIEF,
    READING
};

/* A writer whose pipe is closed early would fail, and the whole pipeline with it. */
static void drain_input_pipe(void)
{
    struct stat about;
    if (fstat(STDIN_FILENO, &about) != 0 || !S_ISFIFO(about.st_mode) || fflush(stdout) != 0)
        return;
    char bytes[1 << 16];
    while (read(STDIN_FILENO, bytes, sizeof bytes) > 0)
        continue;
}

static outcome count_all(row_lengths *rows, const input *in, const csparse_contents *chosen)
{
    outcome result = in->contents ? OUTCOME_FINE : count_rows(rows, in, NULL);
    for (int64_t i = 0; in->contents && i < chosen->entry_count && result == OUTCOME_FINE; i++) {
        const csparse_entry *entry = chosen->entries[i];
        if (entry->kind == CSPARSE_ENTRY_MATRIX)
            result = count_rows(&rows[i], in, entry);
    }
    if (result != OUTCOME_FINE)
        complain("'csparse info --brief' shows what the headers say");
    return result;
}

static outcome describe(const input *in, const arguments *given)
{
    csparse_contents chosen = *in->listed;
    const csparse_entry *named;
    if (given->values[NAME]) {
        const outcome result = input_choose(&named, in, given->values[NAME]);
        if (result != OUTCOME_FINE)
            return result;
        chosen.entries = &named;
        chosen.entry_count = 1;
    }
    row_lengths *rows = calloc((size_t)chosen.entry_count + 1, sizeof *rows);
    if (!rows)
        return out_of_memory();
    const outcome result = given->values[BRIEF] ? OUTCOME_FINE : count_all(rows, in, &chosen);
    progress_stop();
    if (result == OUTCOME_FINE)
        show_facts(given->operands[0], &chosen, rows, given->values[JSON] != NULL);
    free(rows);
    return result;
}

static outcome run(const arguments *given)
{
    const char *operand = given->operands[0];
    csparse_read_options reading;
    if (!option_reading(&reading, given, READING))
        return OUTCOME_TROUBLE;
    input in;
    outcome result =
        input_open(&in, operand, &reading, given->values[BRIEF] ? INPUT_LISTED_ONLY : INPUT_LISTED);
    if (result == OUTCOME_FINE)
        result = describe(&in, given);
    input_close(&in);
    if (result == OUTCOME_FINE && input_path(operand) != operand)
        drain_input_pipe();
    return result;
}

const command info_command = {
    .name = "info",
    .operands = "FILE",
    .operand_count = 1,
    .summary = "show the shape, types, row lengths and storage",
    .details = "Shows each entry as FILE stores it, and for .csp each array's bytes and codecs.\n"
               "nnz counts the entries stored or listed. Row lengths count those of the whole\n"
               "matrix, in which a triangle is mirrored. 'csparse verify' checks the file.\n",
    .options = {[NAME] = {"name", "NAME", "show this entry of a .csp file alone"},
                [JSON] = {"json", NULL, "write one JSON object"},
                [BRIEF] = {"brief", NULL, "read the headers alone: no row lengths"},
                [READING] = READING_OPTIONS},
    .examples = "  csparse info stiffness.csp\n"
                "  zstd -dc graph.mtx.zst | csparse info - --json\n",
    .run = run};

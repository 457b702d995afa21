/* csparse info: one list of facts, shown for people or as JSON. */
#include "command.h"
#include "text.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    JSON
};

typedef struct fact {
    const char *name;
    const char *text; /* NULL for a number */
    int64_t number;   /* negative if not known */
} fact;

static void show_plain(const fact *facts)
{
    for (const fact *each = facts; each->name; each++) {
        if (!each->text && each->number < 0)
            continue;
        printf("%-12s ", each->name);
        if (each->text)
            put_text(stdout, each->text);
        else
            printf("%" PRId64, each->number);
        printf("\n");
    }
}

static void show_json(const fact *facts)
{
    for (const fact *each = facts; each->name; each++) {
        printf("%s\n  \"%s\": ", each == facts ? "{" : ",", each->name);
        if (each->text)
            put_json_string(stdout, each->text);
        else if (each->number < 0)
            printf("null");
        else
            printf("%" PRId64, each->number);
    }
    printf("\n}\n");
}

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

static outcome run(const arguments *given)
{
    static const char *const kinds[] = {"general", "symmetric", "hermitian", "triangular"};
    const char *operand = given->operands[0], *path = input_path(operand);
    csparse_info info;
    const csparse_status status = csparse_peek(&info, path, NULL);
    if (status != CSPARSE_OK)
        return report(status);
    struct stat about;
    const bool has_size = stat(path, &about) == 0 && S_ISREG(about.st_mode);
    const fact facts[] = {
        {"file", .text = operand},
        {"file_bytes", .number = has_size ? about.st_size : -1},
        {"rows", .number = info.rows},
        {"cols", .number = info.cols},
        {"nnz", .number = info.nnz},
        {"layout", .text = info.layout == CSPARSE_CSC ? "csc" : "csr"},
        {"offset_type", .text = csparse_type_name(info.offset_type)},
        {"index_type", .text = csparse_type_name(info.index_type)},
        {"value_type", .text = csparse_type_name(info.value_type)},
        {"kind", .text = kinds[info.settings.kind]},
        {"fill", .text = info.settings.fill == CSPARSE_UPPER ? "upper" : "lower"},
        {"diagonal", .text = info.settings.diagonal == CSPARSE_UNIT ? "unit" : "non-unit"},
        {"base", .number = info.settings.base},
        {.name = NULL}};
    if (given->values[JSON])
        show_json(facts);
    else
        show_plain(facts);
    if (path != operand)
        drain_input_pipe();
    return OUTCOME_FINE;
}

const command info_command = {
    .name = "info",
    .operands = "FILE",
    .operand_count = 1,
    .summary = "show the shape, types and descriptor",
    .details = "Shows the matrix as FILE stores it, from the header alone; 'csparse verify'\n"
               "checks the rest. For Matrix Market, nnz counts the entries listed.\n",
    .options = {[JSON] = {"json", NULL, "write one JSON object"}},
    .examples = "  csparse info stiffness.csp\n"
                "  zstd -dc graph.mtx.zst | csparse info - --json\n",
    .run = run};

/* csparse info: a list of facts and a table of the arrays, shown for people or as JSON. */
#include "command.h"
#include "text.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    JSON
};

enum {
    ARRAYS = 3,
    CODECS = 3
};

static const char *const array_names[ARRAYS] = {"offsets", "indices", "values"};
static const char *const codec_names[CODECS] = {"raw", "packed", "zstd"};

typedef struct fact {
    const char *name;
    const char *text; /* NULL for a number */
    int64_t number;   /* negative if not known */
} fact;

typedef struct array_facts {
    int64_t bytes;
    char per_entry[32]; /* empty for a matrix with no entries */
    int64_t chunks[CODECS];
} array_facts;

static array_facts describe_array(const csparse_entry *entry, int array)
{
    const csparse_storage *all[ARRAYS] = {entry->offsets, entry->indices, entry->values};
    const csparse_storage *stored = all[array];
    array_facts facts = {
        stored->bytes, "", {stored->raw_chunks, stored->packed_chunks, stored->zstd_chunks}};
    if (entry->info.nnz > 0)
        (void)snprintf(facts.per_entry, sizeof facts.per_entry, "%.4g",
                       (double)stored->bytes / (double)entry->info.nnz);
    return facts;
}

static void show_plain_arrays(const csparse_entry *entry)
{
    printf("\n%-8s %14s %10s  %s\n", "array", "bytes", "per entry", "chunks");
    for (int array = 0; array < ARRAYS; array++) {
        const array_facts facts = describe_array(entry, array);
        printf("%-8s %14" PRId64 " %10s", array_names[array], facts.bytes,
               facts.per_entry[0] ? facts.per_entry : "-");
        for (int codec = 0, shown = 0; codec < CODECS; codec++)
            if (facts.chunks[codec] > 0)
                printf("%s %" PRId64 " %s", shown++ ? "," : " ", facts.chunks[codec],
                       codec_names[codec]);
        printf("\n");
    }
}

static void show_json_arrays(const csparse_entry *entry)
{
    for (int array = 0; array < ARRAYS; array++) {
        const array_facts facts = describe_array(entry, array);
        printf("%s\n    \"%s\": {\"bytes\": %" PRId64 ", \"bytes_per_entry\": %s, \"chunks\": {",
               array ? "," : "{", array_names[array], facts.bytes,
               facts.per_entry[0] ? facts.per_entry : "null");
        for (int codec = 0, shown = 0; codec < CODECS; codec++)
            if (facts.chunks[codec] > 0)
                printf("%s\"%s\": %" PRId64, shown++ ? ", " : "", codec_names[codec],
                       facts.chunks[codec]);
        printf("}}");
    }
    printf("\n  }");
}

static void show_plain(const fact *facts, const csparse_entry *entry)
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
    if (entry->offsets)
        show_plain_arrays(entry);
}

static void show_json(const fact *facts, const csparse_entry *entry)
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
    printf(",\n  \"arrays\": ");
    if (entry->offsets)
        show_json_arrays(entry);
    else
        printf("null");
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

static outcome show(const csparse_contents *contents, const char *operand, bool as_json)
{
    static const char *const kinds[] = {"general", "symmetric", "hermitian", "triangular"};
    static const char *const formats[] = {[CSPARSE_FORMAT_CSP] = "csp",
                                          [CSPARSE_FORMAT_MTX] = "mtx",
                                          [CSPARSE_FORMAT_MTX_GZ] = "mtx.gz"};
    if (contents->entry_count == 0) {
        complain("%s: the message holds no sparse matrix", operand);
        return OUTCOME_BAD_DATA;
    }
    const csparse_entry *entry = contents->entries[0];
    const csparse_info info = entry->info;
    const fact facts[] = {
        {"file", .text = operand},
        {"format", .text = formats[contents->format]},
        {"file_bytes", .number = contents->bytes},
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
    if (as_json)
        show_json(facts, entry);
    else
        show_plain(facts, entry);
    return OUTCOME_FINE;
}

static outcome run(const arguments *given)
{
    const char *operand = given->operands[0], *path = input_path(operand);
    csparse_contents *contents;
    const csparse_status status = csparse_list(&contents, path, NULL);
    if (status != CSPARSE_OK)
        return report(status);
    const outcome result = show(contents, operand, given->values[JSON] != NULL);
    csparse_free(contents);
    if (path != operand)
        drain_input_pipe();
    return result;
}

const command info_command = {
    .name = "info",
    .operands = "FILE",
    .operand_count = 1,
    .summary = "show the shape, types, descriptor and storage",
    .details = "Shows the matrix as FILE stores it, and for .csp each array's bytes and codecs.\n"
               "It does not check the arrays; 'csparse verify' does. For Matrix Market, nnz\n"
               "counts the entries listed.\n",
    .options = {[JSON] = {"json", NULL, "write one JSON object"}},
    .examples = "  csparse info stiffness.csp\n"
                "  zstd -dc graph.mtx.zst | csparse info - --json\n",
    .run = run};

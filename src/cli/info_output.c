#include "info_output.h"
#include "text.h"

#include <inttypes.h>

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
    for (int array = entry->kind == CSPARSE_ENTRY_MATRIX ? 0 : ARRAYS - 1; array < ARRAYS;
         array++) {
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

static void show_json_arrays(const csparse_entry *entry, int indent)
{
    for (int array = 0; array < ARRAYS; array++) {
        const array_facts facts = describe_array(entry, array);
        printf("%s\n%*s  \"%s\": {\"bytes\": %" PRId64 ", \"bytes_per_entry\": %s, \"chunks\": {",
               array ? "," : "{", indent, "", array_names[array], facts.bytes,
               facts.per_entry[0] ? facts.per_entry : "null");
        for (int codec = 0, shown = 0; codec < CODECS; codec++)
            if (facts.chunks[codec] > 0)
                printf("%s\"%s\": %" PRId64, shown++ ? ", " : "", codec_names[codec],
                       facts.chunks[codec]);
        printf("}}");
    }
    printf("\n%*s}", indent, "");
}

static void show_plain(const fact *facts)
{
    for (const fact *each = facts; each->name; each++) {
        if (each->text ? !*each->text : each->number < 0)
            continue;
        printf("%-12s ", each->name);
        if (each->text)
            put_text(stdout, each->text);
        else
            printf("%" PRId64, each->number);
        printf("\n");
    }
}

/* Each member is followed by a comma. */
static void show_json(const fact *facts, int indent)
{
    for (const fact *each = facts; each->name; each++) {
        printf("%*s\"%s\": ", indent, "", each->name);
        if (each->text)
            put_json_string(stdout, each->text);
        else if (each->number < 0)
            printf("null");
        else
            printf("%" PRId64, each->number);
        printf(",\n");
    }
}

typedef struct entry_facts {
    fact list[14];
} entry_facts;

static entry_facts describe_entry(const csparse_entry *entry)
{
    static const char *const entries[] = {"matrix", "dense", "values"};
    static const char *const kinds[] = {"general", "symmetric", "hermitian", "triangular"};
    static const char *const layouts[2][2] = {{"csr", "csc"}, {"row-major", "column-major"}};
    const csparse_info info = entry->info;
    const bool dense = entry->kind == CSPARSE_ENTRY_DENSE;
    return (entry_facts){
        {{"entry", .text = entries[entry->kind]},
         {"name", .text = entry->name},
         {"rows", .number = info.rows},
         {"cols", .number = info.cols},
         {"nnz", .number = info.nnz},
         {"layout", .text = layouts[dense][info.layout == CSPARSE_CSC]},
         {"value_type", .text = csparse_type_name(info.value_type)},
         /* A dense array's list ends here. */
         {dense ? NULL : "offset_type", .text = csparse_type_name(info.offset_type)},
         {"index_type", .text = csparse_type_name(info.index_type)},
         {"kind", .text = kinds[info.settings.kind]},
         {"fill", .text = info.settings.fill == CSPARSE_UPPER ? "upper" : "lower"},
         {"diagonal", .text = info.settings.diagonal == CSPARSE_UNIT ? "unit" : "non-unit"},
         {"base", .number = info.settings.base},
         {.name = NULL}}};
}

/* As csparse_load gives it, which mirrors a Matrix Market file. Negative if that is not known. */
static double memory_bytes(const csparse_entry *entry, const row_lengths *rows)
{
    csparse_info info = entry->info;
    if (entry->kind != CSPARSE_ENTRY_MATRIX)
        return (double)info.nnz * (double)csparse_type_size(info.value_type);
    if (entry->offsets)
        return array_bytes(info);
    info.nnz = rows->total;
    return rows->known ? array_bytes(info) : -1;
}

static double mean_length(const csparse_entry *entry, const row_lengths *rows)
{
    return entry->info.rows > 0 ? (double)rows->total / (double)entry->info.rows : 0;
}

static void show_plain_figures(const csparse_entry *entry, const row_lengths *rows)
{
    const double bytes = memory_bytes(entry, rows);
    if (bytes >= 1024)
        printf("%-12s %.0f (%s)\n", "memory_bytes", bytes, bytes_text(bytes).text);
    else if (bytes >= 0)
        printf("%-12s %.0f\n", "memory_bytes", bytes);
    if (!rows->known)
        return;
    printf("%-12s min %" PRId64 ", mean %.6g, max %" PRId64 ", empty %" PRId64, "row_lengths",
           rows->shortest, mean_length(entry, rows), rows->longest, rows->empty);
    if (rows->total == entry->info.nnz && entry->info.settings.kind == CSPARSE_GENERAL)
        printf(" (of the stored entries)\n");
    else
        printf(" (of the whole matrix: %" PRId64 " entries)\n", rows->total);
    if (rows->ignored > 0)
        printf("%-12s %" PRId64 " (stored entries outside the %s triangle%s)\n", "ignored",
               rows->ignored, entry->info.settings.fill == CSPARSE_UPPER ? "upper" : "lower",
               entry->info.settings.diagonal == CSPARSE_UNIT ? ", or on its unit diagonal" : "");
}

static void show_json_figures(const csparse_entry *entry, const row_lengths *rows, int indent)
{
    const double bytes = memory_bytes(entry, rows);
    printf("%*s\"memory_bytes\": ", indent, "");
    if (bytes >= 0)
        printf("%.0f", bytes);
    else
        printf("null");
    printf(",\n%*s\"row_lengths\": ", indent, "");
    if (rows->known)
        printf("{\"min\": %" PRId64 ", \"mean\": %.15g, \"max\": %" PRId64 ", \"empty\": %" PRId64
               ", \"total\": %" PRId64 "},\n",
               rows->shortest, mean_length(entry, rows), rows->longest, rows->empty, rows->total);
    else
        printf("null,\n");
    if (rows->ignored > 0)
        printf("%*s\"ignored\": %" PRId64 ",\n", indent, "", rows->ignored);
}

static void show_plain_entry(const csparse_entry *entry, const findings *found)
{
    const entry_facts facts = describe_entry(entry);
    show_plain(facts.list);
    show_plain_figures(entry, &found->rows);
    if (found->symmetry)
        printf("%-12s %s\n", "symmetry", found->symmetry);
    for (const char *const *pair = entry->metadata; *pair; pair += 2) {
        printf("%-12s ", "metadata");
        put_text(stdout, pair[0]);
        printf(" = ");
        put_text(stdout, pair[1]);
        printf("\n");
    }
    if (entry->offsets)
        show_plain_arrays(entry);
}

static void show_json_entry(const csparse_entry *entry, const findings *found, int indent)
{
    const entry_facts facts = describe_entry(entry);
    show_json(facts.list, indent);
    show_json_figures(entry, &found->rows, indent);
    show_json((fact[]){{"symmetry", found->symmetry, -1}, {.name = NULL}}, indent);
    printf("%*s\"metadata\": {", indent, "");
    for (const char *const *pair = entry->metadata; *pair; pair += 2) {
        printf("%s", pair == entry->metadata ? "" : ", ");
        put_json_string(stdout, pair[0]);
        printf(": ");
        put_json_string(stdout, pair[1]);
    }
    printf("},\n%*s\"arrays\": ", indent, "");
    if (entry->offsets)
        show_json_arrays(entry, indent);
    else
        printf("null");
}

/* The first entry's keys are at the top too, since most files have no other. */
static void show_json_file(const fact *facts, const csparse_entry *const *entries,
                           const findings *found, int64_t count)
{
    printf("{\n");
    show_json(facts, 2);
    if (count > 0) {
        show_json_entry(entries[0], found, 2);
        printf(",\n");
    }
    printf("  \"entries\": [");
    for (int64_t i = 0; i < count; i++) {
        printf("%s{\n", i ? ", " : "");
        show_json_entry(entries[i], &found[i], 4);
        printf("\n  }");
    }
    printf("]\n}\n");
}

void show_facts(const char *operand, const csparse_contents *file, const findings *found, bool json)
{
    const fact facts[] = {{"file", .text = operand},
                          {"format", .text = csparse_format_name(file->format)},
                          {"file_bytes", .number = file->bytes},
                          {.name = NULL}};
    if (json) {
        show_json_file(facts, file->entries, found, file->entry_count);
        return;
    }
    show_plain(facts);
    for (int64_t i = 0; i < file->entry_count; i++) {
        printf("%s", file->entry_count > 1 ? "\n" : "");
        show_plain_entry(file->entries[i], &found[i]);
    }
}

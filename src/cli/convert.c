/* csparse convert: a load and a save. */
#include "output.h"
#include "target.h"

#include <string.h>

/* What the format lets the directory of an ordinary file list. */
#define MOST_RECORDS 2796201

enum {
    NAME,
    ROWS,
    FORMAT,
    LAYOUT,
    TYPE,
    INDEX_WIDTH,
    BASE,
    KEEP_TRIANGLE,
    COMPRESS,
    MAX_CODEC,
    NO_FSYNC,
    DENSE,
    READING
};

static bool choose_value_type(csparse_type *out, const char *name)
{
    if (!name)
        return true;
    for (csparse_type type = CSPARSE_PATTERN; type <= CSPARSE_C128; type++)
        if (strcmp(name, csparse_type_name(type)) == 0) {
            *out = type;
            return true;
        }
    complain("--type is '%s'; 'csparse convert --help' lists the types", name);
    return false;
}

static bool choose_options(csparse_read_options *reading, csparse_write_options *writing,
                           const arguments *given)
{
    /* Each list follows its option's choices, and ends with the default. */
    static const csparse_layout layouts[] = {CSPARSE_CSR, CSPARSE_CSC, CSPARSE_SAME_LAYOUT};
    static const csparse_type widths[] = {CSPARSE_I32, CSPARSE_I64, CSPARSE_SAME_TYPE};
    static const csparse_base bases[] = {CSPARSE_BASE_ZERO, CSPARSE_BASE_ONE, CSPARSE_SAME_BASE};
    int layout = 2, width = 2, base = 2;
    if (!option_format(&writing->format, given, FORMAT) || !option_choice(&layout, given, LAYOUT) ||
        !option_choice(&width, given, INDEX_WIDTH) || !option_choice(&base, given, BASE) ||
        !option_compression(writing, given, COMPRESS) || !option_reading(reading, given, READING) ||
        !choose_value_type(&reading->value_type, given->values[TYPE]))
        return false;
    reading->layout = layouts[layout];
    reading->offset_type = reading->index_type = widths[width];
    if (!reading->input_layout) /* the library warns if it has to go by this */
        reading->input_layout = reading->layout;
    writing->petsc_integer_bits = 8 * (int64_t)csparse_type_size(widths[width]);
    reading->base = bases[base];
    reading->keep_triangle = given->values[KEEP_TRIANGLE] != NULL;
    writing->no_fsync = given->values[NO_FSYNC] != NULL;
    return true;
}

/* An entry takes at least a head, an end and, unless it is empty, a segment. */
static bool may_fit_one_directory(const csparse_contents *contents)
{
    int64_t records = 0;
    for (int64_t i = 0; i < contents->entry_count; i++)
        records += 2 + (contents->entries[i]->info.nnz > 0);
    return records <= MOST_RECORDS;
}

static outcome copy_labelled(csparse_writer *file, const input *in, const csparse_entry *entry,
                             copying how)
{
    how.writing.name = entry ? entry->name : NULL;
    how.writing.metadata = entry ? entry->metadata : NULL;
    return copy_entry(file, in, entry, how);
}

/* The main entry of another format comes first, so that a load with no name still gives it. */
static outcome copy_entries(csparse_writer *file, const input *in, const char *name, copying how)
{
    const csparse_entry *first = NULL;
    const bool takes_one = name || how.rows.wanted || !in->contents;
    outcome result = OUTCOME_FINE;
    if (takes_one || !input_is_csp(in)) {
        result = (input_is_csp(in) ? input_choose : input_choose_matrix)(&first, in, name);
        if (result == OUTCOME_FINE)
            result = copy_labelled(file, in, first, how);
    } else if (!may_fit_one_directory(in->contents)) {
        complain("%s: only an appendable file can hold so many entries; choose one with --name",
                 how.target);
        return OUTCOME_TROUBLE;
    }
    for (int64_t i = 0; !takes_one && i < in->contents->entry_count && result == OUTCOME_FINE;
         i++) {
        const csparse_entry *entry = in->contents->entries[i];
        result = entry == first ? OUTCOME_FINE : copy_labelled(file, in, entry, how);
        result = input_goes_on_without(in, entry, result) ? OUTCOME_FINE : result;
    }
    if (result == OUTCOME_FINE)
        result = report(csparse_writer_commit(file));
    if (result == OUTCOME_FINE && takes_one && !name)
        input_tell_left(in, first);
    if (result == OUTCOME_FINE && !takes_one && first && first->kind == CSPARSE_ENTRY_DENSE)
        input_tell_displaced(in, first, how.target);
    return result;
}

static outcome convert(const input *in, const char *name, copying how)
{
    const bool is_one_matrix = in->only && in->only->kind == CSPARSE_ENTRY_MATRIX &&
                               !(in->only->is_dense && how.wants_dense);
    if (how.writing.format != CSPARSE_FORMAT_CSP || is_one_matrix)
        return export_entries(in, name, how);
    csparse_writer *file;
    watch_output(&how.writing, how.target);
    outcome result = report(csparse_writer_open(&file, how.target, &how.writing));
    if (result == OUTCOME_FINE)
        result = copy_entries(file, in, name, how);
    csparse_writer_destroy(file);
    return result;
}

static outcome run(const arguments *given)
{
    copying how = {output_path(given->operands[1]), .writing = CSPARSE_WRITE_OPTIONS_INIT,
                   .rows.wanted = given->values[ROWS] != NULL,
                   .wants_dense = given->values[DENSE] != NULL};
    if (!choose_options(&how.reading, &how.writing, given) ||
        !option_range(&how.rows.first, &how.rows.end, given, ROWS))
        return OUTCOME_TROUBLE;
    if (!(csparse_format_traits(how.writing.format) & CSPARSE_TRAIT_TEXT) &&
        is_terminal(how.target)) {
        complain("will not write binary data to a terminal; redirect it, or add --format mtx");
        return OUTCOME_TROUBLE;
    }
    choose_format(&how.writing, how.target, true);
    input in;
    outcome result = input_open(&in, given->operands[0], &how.reading, INPUT_LOADED);
    if (result == OUTCOME_FINE)
        result = convert(&in, given->values[NAME], how);
    input_close(&in);
    return result;
}

const command convert_command = {
    .name = "convert",
    .operands = "IN OUT",
    .operand_count = 2,
    .summary = "change a matrix's format, layout or types",
    .details = "Reads IN, whose format is known by its content, and writes OUT in the format\n"
               "that --format names or its extension shows: .mtx, .mtx.gz, .npz, .petsc, or\n"
               "else .csp. OUT is replaced atomically, and may be IN. A number that does not\n"
               "fit its new type is an error. Every entry is kept if OUT's format holds\n"
               "several. Otherwise it takes the main matrix, and names what it leaves behind.\n\n"
               "Types: pattern bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128\n",
    .options = {[NAME] = {"name", "NAME", "convert this entry alone"},
                [ROWS] = {"rows", "A:B", "only rows A to B - 1, counted from 0"},
                [FORMAT] = {"format", written_formats, "OUT's format, whatever its name"},
                [LAYOUT] = {"layout", "csr|csc", "store by rows or by columns"},
                [TYPE] = {"type", "TYPE", "the type of the values"},
                [INDEX_WIDTH] = {"index-width", "32|64",
                                 "the bits of each offset, index or PetscInt"},
                [BASE] = {"base", "0|1", "the number of the first row and column"},
                [KEEP_TRIANGLE] = {"keep-triangle", NULL, "do not mirror a symmetric input"},
                [COMPRESS] = {"compress", "none|fast|small",
                              "how binary formats are packed; default: fast"},
                [MAX_CODEC] = MAX_CODEC_OPTION,
                [NO_FSYNC] = {"no-fsync", NULL, "do not wait for the disk"},
                [DENSE] = {"dense", NULL, "keep an array dense in .mtx, .petsc and .csp"},
                [READING] = READING_OPTIONS},
    .examples = "  csparse convert stiffness.mtx stiffness.csp\n"
                "  csparse convert graph.mtx.gz graph.csp --layout csc --type f32\n"
                "  csparse convert graph.npz graph.petsc --index-width 64\n"
                "  csparse convert west0067.tar.gz west0067.mat --format mat\n"
                "  csparse convert edges.csv graph.csp --from triplets --input-base 0\n"
                "  csparse convert stiffness.csp - --format mtx | less\n",
    .run = run};

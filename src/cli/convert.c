/* csparse convert: a load and a save. */
#include "command.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FORMAT,
    LAYOUT,
    TYPE,
    INDEX_WIDTH,
    BASE,
    KEEP_TRIANGLE,
    COMPRESS,
    NO_FSYNC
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
    static const csparse_format formats[] = {CSPARSE_FORMAT_CSP, CSPARSE_FORMAT_MTX,
                                             CSPARSE_FORMAT_MTX_GZ, CSPARSE_FORMAT_AUTO};
    static const csparse_layout layouts[] = {CSPARSE_CSR, CSPARSE_CSC, CSPARSE_SAME_LAYOUT};
    static const csparse_type widths[] = {CSPARSE_I32, CSPARSE_I64, CSPARSE_SAME_TYPE};
    static const csparse_base bases[] = {CSPARSE_BASE_ZERO, CSPARSE_BASE_ONE, CSPARSE_SAME_BASE};
    static const csparse_compression modes[] = {CSPARSE_COMPRESS_NONE, CSPARSE_COMPRESS_FAST,
                                                CSPARSE_COMPRESS_SMALL, CSPARSE_COMPRESS_FAST};
    int format = 3, layout = 2, width = 2, base = 2, compression = 3;
    if (!option_choice(&format, given, FORMAT) || !option_choice(&layout, given, LAYOUT) ||
        !option_choice(&width, given, INDEX_WIDTH) || !option_choice(&base, given, BASE) ||
        !option_choice(&compression, given, COMPRESS) ||
        !choose_value_type(&reading->value_type, given->values[TYPE]))
        return false;
    reading->layout = layouts[layout];
    reading->offset_type = reading->index_type = widths[width];
    reading->base = bases[base];
    reading->keep_triangle = given->values[KEEP_TRIANGLE] != NULL;
    writing->format = formats[format];
    writing->compression = modes[compression];
    writing->no_fsync = given->values[NO_FSYNC] != NULL;
    return true;
}

static bool is_terminal(const char *path)
{
    if (strcmp(path, "/dev/stdout") == 0)
        return isatty(STDOUT_FILENO);
    struct stat about;
    if (stat(path, &about) != 0 || !S_ISCHR(about.st_mode))
        return false;
    const int fd = open(path, O_WRONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return false;
    const bool answer = isatty(fd);
    close(fd);
    return answer;
}

static outcome run(const arguments *given)
{
    csparse_read_options reading = CSPARSE_READ_OPTIONS_INIT;
    csparse_write_options writing = CSPARSE_WRITE_OPTIONS_INIT;
    if (!choose_options(&reading, &writing, given))
        return OUTCOME_TROUBLE;
    const char *target = output_path(given->operands[1]);
    if (writing.format != CSPARSE_FORMAT_MTX && is_terminal(target)) {
        complain("will not write binary data to a terminal; redirect it, or add --format mtx");
        return OUTCOME_TROUBLE;
    }
    csparse_matrix *matrix;
    csparse_status status = csparse_load(&matrix, input_path(given->operands[0]), &reading);
    if (status == CSPARSE_OK)
        status = csparse_save(matrix, target, &writing);
    const outcome result = report(status);
    csparse_destroy(matrix);
    return result;
}

const command convert_command = {
    .name = "convert",
    .operands = "IN OUT",
    .operand_count = 2,
    .summary = "change a matrix's format, layout or types",
    .details = "Reads IN, whose format is known by its content, and writes OUT, whose format is\n"
               "known by its extension: .mtx, .mtx.gz, or else .csp. OUT is replaced atomically,\n"
               "and may be IN. A number that does not fit its new type is an error.\n\n"
               "Types: pattern bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128\n",
    .options = {[FORMAT] = {"format", "csp|mtx|mtx.gz", "OUT's format, whatever its name"},
                [LAYOUT] = {"layout", "csr|csc", "store by rows or by columns"},
                [TYPE] = {"type", "TYPE", "the type of the values"},
                [INDEX_WIDTH] = {"index-width", "32|64", "the bits of each offset and index"},
                [BASE] = {"base", "0|1", "the number of the first row and column"},
                [KEEP_TRIANGLE] = {"keep-triangle", NULL,
                                   "do not mirror a symmetric Matrix Market file"},
                [COMPRESS] = {"compress", "none|fast|small",
                              "how .csp stores its arrays; default: fast"},
                [NO_FSYNC] = {"no-fsync", NULL, "do not wait for the disk"}},
    .examples = "  csparse convert stiffness.mtx stiffness.csp\n"
                "  csparse convert graph.mtx.gz graph.csp --layout csc --type f32\n"
                "  csparse convert stiffness.csp - --format mtx | less\n",
    .run = run};

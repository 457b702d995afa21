#include "command.h"
#include "progress.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CODE = 256 /* getopt_long's code for the first option, clear of every letter */
};

static bool refuse_option(const command *chosen, int code, const char *word)
{
    if (code == ':')
        complain("%s needs a value", word);
    else if (optopt >= FIRST_CODE)
        complain("--%s takes no value", chosen->options[optopt - FIRST_CODE].name);
    else if (optopt != 0 && optopt != 'h')
        complain("unknown option -%c; see 'csparse %s --help'", optopt, chosen->name);
    else
        complain("unknown option %s; see 'csparse %s --help'", word, chosen->name);
    return false;
}

/* The options that came later do not make an abbreviation of an earlier one ambiguous. */
static int next_option(int count, char **argv, struct option *known)
{
    struct option *late = known;
    while (late->name && strcmp(late->name, FIRST_LATE_OPTION) != 0)
        late++;
    const char *name = late->name;
    late->name = NULL;
    const int code = getopt_long(count, argv, ":h", known, NULL);
    late->name = name;
    if (code != '?' || optopt != 0)
        return code;
    optind--;
    return getopt_long(count, argv, ":h", known, NULL);
}

bool parse_arguments(arguments *out, const command *chosen, int count, char **argv)
{
    struct option known[MAX_OPTIONS + 1] = {{"help", no_argument, NULL, 'h'}};
    for (int i = 0; chosen->options[i].name; i++)
        known[i + 1] = (struct option){chosen->options[i].name,
                                       chosen->options[i].value ? required_argument : no_argument,
                                       NULL, FIRST_CODE + i};
    *out = (arguments){chosen, .repeated = calloc((size_t)count, sizeof *out->repeated)};
    if (!out->repeated)
        return out_of_memory() == OUTCOME_FINE;
    char **repeated = out->repeated;
    for (int code; (code = next_option(count, argv, known)) != -1;) {
        if (code == 'h') {
            out->wants_help = true;
            return true;
        }
        if (code < FIRST_CODE)
            return refuse_option(chosen, code, argv[optind - 1]);
        out->values[code - FIRST_CODE] = optarg ? optarg : "";
        if (code == FIRST_CODE)
            *repeated++ = optarg;
    }
    out->operands = argv + optind;
    if (count - optind >= chosen->operand_count &&
        count - optind - chosen->operand_count <= chosen->optional_operands)
        return true;
    complain("%s takes %s, but got %d operand%s; see 'csparse %s --help'", chosen->name,
             chosen->operands, count - optind, count - optind == 1 ? "" : "s", chosen->name);
    return false;
}

static bool refuse_value(const arguments *given, int option, const char *expected)
{
    complain("--%s is '%s', expected %s", given->chosen->options[option].name,
             given->values[option], expected);
    return false;
}

bool option_choice(int *out, const arguments *given, int option)
{
    const char *text = given->values[option], *choices = given->chosen->options[option].value;
    if (!text)
        return true;
    int place = 0;
    for (const char *choice = choices; *choice; place++) {
        const size_t length = strcspn(choice, "|");
        if (strlen(text) == length && strncmp(text, choice, length) == 0) {
            *out = place;
            return true;
        }
        choice += length + (choice[length] == '|');
    }
    return refuse_value(given, option, choices);
}

bool option_count(int32_t *out, const arguments *given, int option, int32_t least, int32_t most)
{
    const char *text = given->values[option];
    if (!text)
        return true;
    char *end;
    const long long count = strtoll(text, &end, 10);
    if (end == text || *end || count < least || count > most) {
        char expected[64];
        (void)snprintf(expected, sizeof expected, "a whole number from %d to %d", least, most);
        return refuse_value(given, option, expected);
    }
    *out = (int32_t)count;
    return true;
}

bool option_number(double *out, const arguments *given, int option)
{
    const char *text = given->values[option];
    if (!text)
        return true;
    char *end;
    const double number = strtod(text, &end);
    if (end == text || *end || !isfinite(number) || number < 0)
        return refuse_value(given, option, "a finite number, 0 or more");
    *out = number;
    return true;
}

/* Passes the digits at *text and the character after them, which must be `last`. */
static bool take_count(int64_t *out, const char **text, char last)
{
    char *end;
    errno = 0;
    *out = strtoll(*text, &end, 10);
    const bool valid = isdigit((unsigned char)**text) && errno == 0 && *end == last;
    *text = end + 1;
    return valid;
}

bool option_range(int64_t *first, int64_t *end, const arguments *given, int option)
{
    const char *text = given->values[option];
    if (!text || (take_count(first, &text, ':') && take_count(end, &text, '\0') && *first <= *end))
        return true;
    return refuse_value(given, option, "A:B, two whole numbers with 0 <= A <= B");
}

static bool option_limits(csparse_read_options *out, const arguments *given, int option)
{
    int64_t nesting = 0;
    const struct {
        const char *name;
        int64_t *value;
    } limits[] = {{"max_bytes=", &out->max_bytes},
                  {"max_dimension=", &out->max_dimension},
                  {"max_entries=", &out->max_entries},
                  {"max_record_bytes=", &out->max_record_bytes},
                  {"max_nesting=", &nesting},
                  {"max_line_bytes=", &out->max_line_bytes},
                  {"max_inflated_bytes=", &out->max_inflated_bytes},
                  {"", NULL}};
    for (const char *text = given->values[option]; text;) {
        const bool last = !strchr(text, ',');
        int i = 0;
        while (strncmp(text, limits[i].name, strlen(limits[i].name)) != 0)
            i++;
        text += strlen(limits[i].name);
        if (!limits[i].value || !take_count(limits[i].value, &text, last ? '\0' : ','))
            return refuse_value(given, option,
                                "whole numbers for max_bytes, max_dimension, max_entries, "
                                "max_record_bytes, max_nesting, max_line_bytes or "
                                "max_inflated_bytes, such as max_bytes=1000,max_entries=5");
        text = last ? NULL : text;
    }
    out->max_nesting = nesting < INT32_MAX ? (int32_t)nesting : INT32_MAX;
    return true;
}

bool option_format(csparse_format *out, const arguments *given, int option)
{
    int choice = -1;
    if (!option_choice(&choice, given, option))
        return false;
    *out = CSPARSE_FORMAT_AUTO;
    for (csparse_format format = CSPARSE_FORMAT_CSP; choice >= 0 && !*out; format++)
        if (strcmp(csparse_format_name(format), given->values[option]) == 0)
            *out = format;
    return true;
}

/* --from, and the three after it. */
static bool option_input(csparse_read_options *out, const arguments *given, int option)
{
    int base = -1, layout = -1;
    if (!option_format(&out->format, given, option) || !option_choice(&base, given, option + 1) ||
        !option_choice(&layout, given, option + 2))
        return false;
    out->input_base = (csparse_base)(CSPARSE_BASE_ZERO + base);
    out->input_layout = (csparse_layout)(CSPARSE_CSR + layout);
    const char *shape = given->values[option + 3];
    if (!shape ||
        (take_count(&out->input_rows, &shape, 'x') && take_count(&out->input_cols, &shape, '\0') &&
         out->input_rows && out->input_cols))
        return true;
    return refuse_value(given, option + 3,
                        "ROWSxCOLS, two whole numbers from 1 up, such as 100x80");
}

bool option_reading(csparse_read_options *out, const arguments *given, int option)
{
    static const csparse_type types[] = {CSPARSE_F32, CSPARSE_F64, CSPARSE_C64, CSPARSE_C128,
                                         CSPARSE_SAME_TYPE};
    int choice = 4;
    const bool valid = option_choice(&choice, given, option);
    *out = (csparse_read_options){.size = sizeof *out,
                                  .petsc_scalar = types[choice],
                                  .mirror_all = given->values[option + 2] != NULL,
                                  .progress = progress_note};
    return valid && option_limits(out, given, option + 1) && option_input(out, given, option + 3);
}

bool option_compression(csparse_write_options *out, const arguments *given, int option)
{
    int choice = CSPARSE_COMPRESS_FAST - CSPARSE_COMPRESS_NONE, version = -1;
    const bool valid =
        option_choice(&choice, given, option) && option_choice(&version, given, option + 1);
    out->compression = (csparse_compression)(CSPARSE_COMPRESS_NONE + choice);
    out->codec_version = version + 1;
    return valid;
}

char read_formats[FORMAT_CHOICES_BYTES], written_formats[FORMAT_CHOICES_BYTES];

static void add_choice(char choices[FORMAT_CHOICES_BYTES], const char *name)
{
    const size_t used = strlen(choices);
    (void)snprintf(choices + used, FORMAT_CHOICES_BYTES - used, "%s%s", used ? "|" : "", name);
}

void learn_formats(void)
{
    for (csparse_format format = CSPARSE_FORMAT_CSP; csparse_format_name(format); format++) {
        add_choice(read_formats, csparse_format_name(format));
        if (csparse_format_traits(format) & CSPARSE_TRAIT_WRITTEN)
            add_choice(written_formats, csparse_format_name(format));
    }
}

const char *input_path(const char *operand)
{
    return strcmp(operand, "-") == 0 ? "/dev/stdin" : operand;
}

const char *output_path(const char *operand)
{
    return strcmp(operand, "-") == 0 ? "/dev/stdout" : operand;
}

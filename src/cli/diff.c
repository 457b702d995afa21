/* csparse diff: walks two canonical matrices side by side, where a missing entry is zero. */
#include "diff_numbers.h"
#include "pattern.h"
#include "progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    NAME,
    ATOL,
    RTOL,
    SHOW,
    READING
};

enum {
    SHOWN_BY_DEFAULT = 10
};

typedef struct comparison {
    tolerance allowed;
    int32_t to_show;
    csparse_layout layout;
    int64_t differences;
} comparison;

static void compare_line(comparison *state, const csparse_arrays *first,
                         const csparse_arrays *second, int64_t line)
{
    const bool by_rows = state->layout == CSPARSE_CSR;
    const number zero = {0, 0};
    cursor a = open_line(first, line), b = open_line(second, line);
    while (a.next < a.end || b.next < b.end) {
        const int64_t in_a = next_index(&a), in_b = next_index(&b);
        const int64_t index = in_a < in_b ? in_a : in_b;
        const number x = in_a == index ? number_at(first, a.next++) : zero;
        const number y = in_b == index ? number_at(second, b.next++) : zero;
        if (numbers_agree(x, y, state->allowed) || state->differences++ >= state->to_show)
            continue;
        printf("(%" PRId64 ", %" PRId64 "): ", by_rows ? line : index, by_rows ? index : line);
        put_number(x, first->value_type);
        printf(" != ");
        put_number(y, second->value_type);
        printf("\n");
    }
}

static outcome compare(comparison *state, csparse_matrix *pair[2], char *const names[2])
{
    const csparse_info a = csparse_get_info(pair[0]), b = csparse_get_info(pair[1]);
    if (a.rows != b.rows || a.cols != b.cols) {
        printf("the shapes differ: %" PRId64 " x %" PRId64 " != %" PRId64 " x %" PRId64 "\n",
               a.rows, a.cols, b.rows, b.cols);
        return OUTCOME_BAD_DATA;
    }
    int identical;
    const outcome result = report(csparse_equal(&identical, pair[0], pair[1], NULL));
    if (result != OUTCOME_FINE || identical)
        return result;

    /* Of two layouts, the one with fewer offsets. */
    state->layout = a.rows <= a.cols ? CSPARSE_CSR : CSPARSE_CSC;
    if (a.layout == b.layout)
        state->layout = a.layout;
    for (int i = 0; i < 2; i++) {
        const csparse_status status = make_comparable(&pair[i], state->layout);
        if (status != CSPARSE_OK)
            return report_about(names[i], status);
    }
    const csparse_arrays first = csparse_get_arrays(pair[0]), second = csparse_get_arrays(pair[1]);
    for (int64_t line = 0; line < (state->layout == CSPARSE_CSR ? a.rows : a.cols); line++)
        compare_line(state, &first, &second, line);
    if (state->differences == 0)
        return OUTCOME_FINE;
    printf("%" PRId64 " %s (rows and columns count from 0)\n", state->differences,
           state->differences == 1 ? "entry differs" : "entries differ");
    return OUTCOME_BAD_DATA;
}

static bool has_names(const input *in)
{
    return in->contents && (in->contents->entry_count != 1 || *in->contents->entries[0]->name);
}

/* Loading COO adds up duplicates, in the type that is asked for. */
static csparse_type type_for_sums(const input *in)
{
    if (!in->listed || in->listed->format != CSPARSE_FORMAT_NPZ)
        return CSPARSE_SAME_TYPE;
    const csparse_type type = input_info(in, NULL).value_type;
    return type >= CSPARSE_I8 && type <= CSPARSE_U64 ? widest_of(type) : CSPARSE_SAME_TYPE;
}

/* Sets *named if the file has names to choose from. */
static outcome load(csparse_matrix **out, bool *named, const char *operand, const char *name,
                    const csparse_read_options *reading)
{
    input in;
    const csparse_entry *entry = NULL;
    outcome result = input_open(&in, operand, reading, INPUT_LOADED);
    *named |= has_names(&in);
    if (result == OUTCOME_FINE)
        result = input_choose(&entry, &in, has_names(&in) ? name : NULL);
    csparse_read_options options = *reading;
    options.value_type = type_for_sums(&in);
    if (result == OUTCOME_FINE)
        result = input_load(out, &in, entry, options, (row_range){0});
    input_close(&in);
    return result;
}

static outcome run(const arguments *given)
{
    comparison state = {.to_show = SHOWN_BY_DEFAULT};
    csparse_read_options reading;
    if (!option_number(&state.allowed.absolute, given, ATOL) ||
        !option_number(&state.allowed.relative, given, RTOL) ||
        !option_count(&state.to_show, given, SHOW, 0, INT32_MAX) ||
        !option_reading(&reading, given, READING))
        return OUTCOME_TROUBLE;
    if (strcmp(given->operands[0], "-") == 0 && strcmp(given->operands[1], "-") == 0) {
        complain("only one of A and B can be standard input");
        return OUTCOME_TROUBLE;
    }
    csparse_matrix *pair[2] = {NULL, NULL};
    outcome result = OUTCOME_FINE;
    bool named = false;
    for (int i = 0; i < 2 && result == OUTCOME_FINE; i++)
        result = load(&pair[i], &named, given->operands[i], given->values[NAME], &reading);
    progress_stop();
    if (result == OUTCOME_FINE && given->values[NAME] && !named) {
        complain("--name is given, but neither file has named entries");
        result = OUTCOME_TROUBLE;
    }
    if (result == OUTCOME_FINE)
        result = compare(&state, pair, given->operands);
    csparse_destroy(pair[0]);
    csparse_destroy(pair[1]);
    return result;
}

const command diff_command = {
    .name = "diff",
    .operands = "A B",
    .operand_count = 2,
    .summary = "compare two matrices as mathematics",
    .details = "Compares the numbers that A and B stand for, whatever their formats, layouts,\n"
               "types and descriptors, and says nothing if they agree. Duplicates add up, a\n"
               "missing entry is zero, and NaN equals NaN. Two entries a and b agree if\n"
               "|a - b| <= atol + rtol * max(|a|, |b|).\n",
    .options = {[NAME] = {"name", "NAME", "compare this entry of each file that has names"},
                [ATOL] = {"atol", "X", "the absolute tolerance; 0 by default"},
                [RTOL] = {"rtol", "X", "the relative tolerance; 0 by default"},
                [SHOW] = {"show", "N", "list the first N differences; 10 by default"},
                [READING] = READING_OPTIONS},
    .examples = "  csparse diff stiffness.mtx stiffness.csp\n"
                "  csparse diff double.csp single.csp --rtol 1e-7\n",
    .run = run};

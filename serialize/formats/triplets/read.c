#include "serialize/formats/triplets/triplets.h"

#include "serialize/formats/common/triplet_list.h"
#include "serialize/formats/mtx/symmetry.h"
#include "serialize/formats/triplets/preamble.h"
#include "src/base/arithmetic.h"
#include "src/base/scalar.h"

enum {
    FEW_ENTRIES = 8 /* among which a coincidence is likely */
};

typedef enum likeness {
    UNLIKE,
    LIKE,
    JUST_LIKE
} likeness;

/* A text that was parsed. It waits as the catalog's state, between a listing and a read. */
typedef struct table {
    bool is_parsed;
    csparse_read_options asked;
    preamble before;
    triplet_list list;
    int64_t listed;     /* the lines of entries */
    int64_t rows, cols; /* of the matrix */
    int64_t base;       /* of the list */
    bool guesses_base;
    likeness size_line; /* of the first entry */
} table;

/* ---- What the entries mean ---- */

/* `stated` is the extent that an option or the file gives, or -1. */
static index_range range_for(csparse_base base, int64_t stated)
{
    const int64_t count = stated < 0 ? INT64_MAX - 1 : stated;
    return (index_range){base == CSPARSE_BASE_ONE, min_i64(count, INT64_MAX - 2) + !base};
}

static int64_t stated_extent(int64_t option, const preamble *before, int64_t in_file)
{
    return option > 0 ? option : before->is_ours ? in_file : -1;
}

static scalar value_of(const triplet_list *list, int64_t k)
{
    return scalar_at(list->values.data, list->value_type, k);
}

/* Such a line gives the shape and the entries, or in a graph the nodes and the edges. */
static likeness likeness_to_size_line(const triplet_list *list, int64_t first)
{
    const int64_t others = list->count - 1;
    if (others < 1)
        return UNLIKE;
    const bool is_graph = list->value_type == CSPARSE_PATTERN;
    const int64_t row = listed_row(list, 0), col = is_graph ? row : listed_col(list, 0);
    const double count = is_graph ? (double)(listed_col(list, 0) + first) : value_of(list, 0).real;
    const bool is_exact = count == (double)others;
    /* It may count mirror images too, or not. */
    const bool is_near = others > FEW_ENTRIES && count == floor(count) &&
                         2 * count >= (double)others && count <= 2 * (double)others;
    if (!is_exact && !is_near)
        return UNLIKE;
    for (int64_t k = 1; k <= others; k++)
        if (listed_row(list, k) > row || listed_col(list, k) > col)
            return UNLIKE;
    return is_exact && !is_graph && others > 1 ? JUST_LIKE : LIKE;
}

/* As MATLAB's spconvert has it. */
static bool ends_with_shape(const triplet_list *list)
{
    const int64_t last = list->count - 1;
    return last >= 0 && list->value_type != CSPARSE_PATTERN && value_of(list, last).real == 0 &&
           value_of(list, last).imaginary == 0 && listed_row(list, last) == list->row_end - 1 &&
           listed_col(list, last) == list->col_end - 1;
}

static csparse_status find_shape(table *t, int64_t rows, int64_t cols)
{
    const preamble *before = &t->before;
    if (t->listed == 0 && !before->is_konect && (rows < 0 || cols < 0))
        return fail_at_line(CSPARSE_TRUNCATED, before->lines + 1, "%s",
                            "the file ends with no entries; for an empty matrix, set the options "
                            "input_rows and input_cols (--shape ROWSxCOLS)");
    t->rows = max_i64(t->list.row_end - t->base, 0);
    t->cols = max_i64(t->list.col_end - t->base, 0);
    if ((rows >= 0 && t->rows > rows) || (cols >= 0 && t->cols > cols))
        return fail(CSPARSE_CORRUPT,
                    "an index 0 says that it counts from 0, and then its entries need %" PRId64
                    " x %" PRId64 ", which is more than input_rows and input_cols (--shape) give",
                    t->rows, t->cols);
    t->guesses_base &= t->rows != rows && t->cols != cols;
    t->rows = max_i64(t->rows, before->rows);
    t->cols = max_i64(t->cols, before->cols);
    if (before->is_square)
        t->rows = t->cols = max_i64(t->rows, t->cols);
    t->rows = rows < 0 ? t->rows : rows;
    t->cols = cols < 0 ? t->cols : cols;
    if (before->is_symmetric && t->rows != t->cols)
        return fail(CSPARSE_CORRUPT,
                    "line 1: a symmetric matrix must be square, but input_rows and input_cols "
                    "(--shape) make it %" PRId64 " x %" PRId64,
                    t->rows, t->cols);
    return CSPARSE_OK;
}

static csparse_status parse_text(table *t, text_reader *text, const csparse_read_options *options)
{
    const preamble *before = &t->before;
    TRY(preamble_read(&t->before, text, options));
    const csparse_base base =
        options->input_base && !before->is_ours ? options->input_base : before->base;
    const int64_t rows = stated_extent(options->input_rows, before, before->rows);
    const int64_t cols = stated_extent(options->input_cols, before, before->cols);
    line_form form = before->form;
    form.rows = range_for(base, rows);
    form.cols = range_for(base, cols);
    if (!before->is_ours)
        form.low_advice = "if the file counts from 0, set the option input_base (--input-base 0)";
    form.high_advice = "the options input_rows and input_cols (--shape) set the shape";
    TRY(triplet_list_read(&t->list, text, form, before->lines, options));

    t->listed = t->list.count;
    const bool is_bare = !before->is_ours && !before->is_konect;
    if (is_bare && (before->names.count == 0 || before->names.is_comment))
        t->size_line = likeness_to_size_line(&t->list, form.cols.first);
    if (t->size_line == JUST_LIKE && rows < 0 && cols < 0)
        return fail_at_line(CSPARSE_UNSUPPORTED, before->lines + 1, "%s",
                            "the first entry looks like a size line; the option format (--from "
                            "mtx) reads it as one, and input_rows and input_cols (--shape) as an "
                            "entry");
    const bool has_last_zero = is_bare && ends_with_shape(&t->list);
    t->list.count -= has_last_zero;
    t->base = !base && !t->list.has_zero;
    t->guesses_base = t->base && t->listed > 0 && !has_last_zero;
    TRY(find_shape(t, rows, cols));
    return check_dimensions(t->rows, t->cols, &text->in->limits);
}

static csparse_status parse(table *t, source *in, const csparse_read_options *options)
{
    triplet_list_free(&t->list);
    *t = (table){.asked = *options};
    text_reader text;
    csparse_status status = text_open(&text, in);
    if (status == CSPARSE_OK)
        status = parse_text(t, &text, options);
    text_close(&text);
    t->is_parsed = status == CSPARSE_OK;
    return status;
}

static void warn_of_doubts(const table *t, const csparse_read_options *options)
{
    const preamble *before = &t->before;
    if (before->has_odd_names)
        warn_caller(options,
                    "line %" PRId64 ": %s was taken for a heading, over a row, a column and any "
                    "value in that order",
                    before->names.line, before->names.shown.text);
    if (before->follows_comment)
        warn_caller(options,
                    "line %" PRId64 ": the comment %s was taken to give the columns' order",
                    before->names.line, before->names.shown.text);
    if (before->may_be_heading || t->size_line)
        warn_caller(options,
                    "line %" PRId64 " was read as an entry, but looks like %s; if it is one, put # "
                    "before it",
                    before->lines + 1, t->size_line ? "a size line" : "a heading of pandas");
    if (before->left_out > 0)
        warn_caller(options, "%d of its columns %s left out, as neither an index nor the value",
                    before->left_out, before->left_out == 1 ? "was" : "were");
    if (before->is_ours && before->entries != t->listed)
        warn_caller(options,
                    "it has %" PRId64 " entries, but its comment gives %" PRId64
                    ", so it was edited or cut off",
                    t->listed, before->entries);
    if (t->guesses_base)
        warn_caller(options, "no index is 0, so rows and columns were counted from 1; the option "
                             "input_base (--input-base 0 or 1) says which is meant");
}

/* ---- The format's calls ---- */

static csparse_status list(catalog *file, const csparse_read_options *options)
{
    table *t = file->state = memory_zeroed(1, sizeof *t);
    if (!t)
        return CSPARSE_OUT_OF_MEMORY;
    t->list.value_type = CSPARSE_F64;
    if (file->describes)
        TRY(parse(t, file->in, options));
    csparse_info info = triplet_list_describe(&t->list, t->rows, t->cols, CSPARSE_CSR);
    info.settings.kind = t->before.is_symmetric ? CSPARSE_SYMMETRIC : CSPARSE_GENERAL;
    return catalog_add(file, (catalog_item){"A", info, .is_main = true});
}

static bool serves(const table *t, const csparse_read_options *options)
{
    const csparse_read_options *asked = &t->asked;
    return t->is_parsed && asked->input_base == options->input_base &&
           asked->input_rows == options->input_rows && asked->input_cols == options->input_cols &&
           (!t->before.asks_type || asked->value_type == options->value_type);
}

static csparse_status read_item(loaded_entry *out, catalog *file, const catalog_item *item,
                                const read_request *how)
{
    (void)item;
    const csparse_read_options *options = how->options;
    table *t = file->state;
    if (!serves(t, options))
        TRY(parse(t, file->in, options));
    t->is_parsed = false;
    const csparse_info info = triplet_list_describe(&t->list, t->rows, t->cols, options->layout);
    TRY(triplet_list_assemble(&out->matrix, &t->list, &info, t->base, how->only_checks, options));
    if (t->before.is_symmetric && out->matrix)
        TRY(mtx_apply_symmetry(&out->matrix, MTX_SYMMETRIC, options));
    warn_of_doubts(t, options);
    return CSPARSE_OK;
}

static void close_table(void *state)
{
    triplet_list_free(&((table *)state)->list);
    free(state);
}

bool triplets_recognizes(const void *bytes, size_t size)
{
    return size >= strlen(TRIPLETS_MARK) &&
           memcmp(bytes, TRIPLETS_MARK, strlen(TRIPLETS_MARK)) == 0;
}

const format_calls triplets_calls = {list, read_item, triplets_write, close_table};

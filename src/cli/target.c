#include "target.h"
#include "output.h"
#include "pattern.h"
#include "progress.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void choose_format(csparse_write_options *writing, const char *target, bool has_option)
{
    const csparse_format usual = csparse_format_of_path(target);
    const char *name = csparse_format_name(writing->format);
    if (writing->format > CSPARSE_FORMAT_PETSC && usual == CSPARSE_FORMAT_ARCHIVE)
        complain("%s will be a plain %s file, whatever its name", target, name);
    if (writing->format)
        return;
    writing->format = usual && usual <= CSPARSE_FORMAT_PETSC ? usual : CSPARSE_FORMAT_CSP;
    const char *where = has_option ? "" : " of 'csparse convert'";
    if (usual > CSPARSE_FORMAT_PETSC && csparse_format_traits(usual) & CSPARSE_TRAIT_WRITTEN)
        complain("%s will be a .csp file, whatever its name; the option --format %s%s writes that "
                 "format",
                 target, csparse_format_name(usual), where);
    else if (usual > CSPARSE_FORMAT_PETSC)
        complain("%s will be a .csp file, whatever its name; the option --format%s chooses another",
                 target, where);
}

typedef struct export_job {
    const input *in;
    copying how;
    csparse_item *items;
    void **arrays; /* that the dense items are views of */
    int64_t count;
    double bytes;
} export_job;

static int traits_of(const export_job *e)
{
    return csparse_format_traits(e->how.writing.format);
}

/* The first release wrote one array as a sparse matrix, and scripts rely on that. */
static bool stays_dense(const export_job *e, const csparse_entry *entry, bool is_alone)
{
    const csparse_format format = e->how.writing.format;
    const bool is_new = !input_is_csp(e->in) && entry->kind == CSPARSE_ENTRY_DENSE;
    if (!entry->is_dense || !(traits_of(e) & CSPARSE_TRAIT_DENSE) ||
        e->how.reading.value_type == CSPARSE_PATTERN)
        return false;
    return e->how.wants_dense || !is_alone || format > CSPARSE_FORMAT_PETSC ||
           (format == CSPARSE_FORMAT_PETSC && is_new);
}

static double dense_bytes(int64_t rows, int64_t cols, csparse_type type)
{
    const size_t size = csparse_type_size(type == CSPARSE_PATTERN ? CSPARSE_F64 : type);
    return (double)rows * (double)cols * (double)size;
}

static outcome load_item(export_job *e, const csparse_entry *entry, bool is_alone)
{
    csparse_item *item = &e->items[e->count];
    csparse_read_options reading = e->how.reading;
    const csparse_format format = e->how.writing.format;
    outcome result;
    item->name = entry->name;
    if (stays_dense(e, entry, is_alone)) {
        csparse_dense whole;
        result =
            input_load_dense(&whole, &item->dense, e->in, entry, reading.value_type, e->how.rows);
        e->arrays[e->count] = whole.data;
        e->bytes += dense_bytes(whole.rows, whole.cols, whole.type);
    } else {
        /* The offsets of the layout that is written count against max_bytes. */
        if (format == CSPARSE_FORMAT_PETSC || format == CSPARSE_FORMAT_HYPRE)
            reading.layout = CSPARSE_CSR;
        if (format == CSPARSE_FORMAT_MAT || format == CSPARSE_FORMAT_RB)
            reading.layout = CSPARSE_CSC;
        csparse_matrix *matrix;
        result = input_load(&matrix, e->in, entry, reading, e->how.rows);
        const csparse_info info = csparse_get_info(item->matrix = matrix);
        e->bytes += format == CSPARSE_FORMAT_NPY
                        ? dense_bytes(info.rows, info.cols, info.value_type)
                        : array_bytes(info);
    }
    e->count++;
    const bool was_checked = is_alone && format != CSPARSE_FORMAT_NPY;
    return result != OUTCOME_FINE || was_checked
               ? result
               : input_check_bytes(e->in,
                                   is_alone ? "as a dense array the matrix takes"
                                            : "the entries together take",
                                   e->bytes);
}

static void drop_items(export_job *e, int64_t kept)
{
    while (e->count > kept) {
        e->count--;
        csparse_destroy((csparse_matrix *)e->items[e->count].matrix);
        csparse_dense_free((csparse_dense){.data = e->arrays[e->count]});
    }
}

static csparse_status save_items(export_job *e)
{
    copying *how = &e->how;
    /* Text may be going to the screen, at once or through a pager. */
    if (traits_of(e) & CSPARSE_TRAIT_TEXT && strncmp(how->target, "/dev/", strlen("/dev/")) == 0)
        progress_stop();
    progress_writing(how->target);
    watch_output(&how->writing, how->target);
    return csparse_save_items(e->items, e->count, csparse_path(how->target), &how->writing);
}

static void tell_losses(const export_job *e, const csparse_entry *first, bool is_chosen,
                        bool is_all_left)
{
    const csparse_format format = e->how.writing.format;
    const bool keeps_names = traits_of(e) & CSPARSE_TRAIT_NAMES;
    bool has_metadata = first->metadata[0] != NULL;
    for (int64_t i = 0; e->count > 1 && i < e->count; i++)
        has_metadata |= e->in->contents->entries[i]->metadata[0] != NULL;
    if (is_all_left)
        input_tell_left(e->in, first);
    if (e->count > 1 && !input_is_csp(e->in))
        input_tell_displaced(e->in, first, e->how.target);
    if (input_is_csp(e->in) && (has_metadata || (*first->name && !is_chosen && !keeps_names)))
        complain("%s lacks the %s %smetadata, which only .csp holds", e->how.target,
                 e->count > 1 ? "entries'" : "entry's", keeps_names ? "" : "name and ");
    if (format == CSPARSE_FORMAT_PETSC && e->items->matrix && first->is_dense &&
        first->info.cols == 1)
        complain("%s holds a matrix of one column; add --dense for a Vec", e->how.target);
}

/* The entry that the file is about comes first, where a solver will look for it. */
static const csparse_entry *first_matrix(const csparse_contents *contents)
{
    for (int64_t i = 0; i < contents->entry_count; i++)
        if (contents->entries[i]->kind == CSPARSE_ENTRY_MATRIX)
            return contents->entries[i];
    return contents->entries[0];
}

static outcome export_all(export_job *e)
{
    const csparse_contents *contents = e->in->contents;
    const csparse_entry *first = first_matrix(contents);
    outcome result = input_is_csp(e->in) ? OUTCOME_FINE : input_choose_matrix(&first, e->in, NULL);
    if (result == OUTCOME_FINE)
        result = load_item(e, first, false);
    for (int64_t i = 0; i < contents->entry_count && result == OUTCOME_FINE; i++) {
        const int64_t count = e->count;
        if (contents->entries[i] == first)
            continue;
        result = load_item(e, contents->entries[i], false);
        if (input_goes_on_without(e->in, contents->entries[i], result)) {
            drop_items(e, count);
            result = OUTCOME_FINE;
        }
    }
    if (result != OUTCOME_FINE)
        return result;
    csparse_status status = save_items(e);
    const bool is_alone =
        status == CSPARSE_UNSUPPORTED && e->how.writing.format == CSPARSE_FORMAT_RB;
    if (is_alone) {
        /* The others are not all right-hand sides. */
        if ((result = input_choose_matrix(&first, e->in, NULL)) != OUTCOME_FINE)
            return result;
        drop_items(e, 1);
        status = save_items(e);
    }
    if (status == CSPARSE_OK)
        tell_losses(e, first, false, is_alone);
    return report(status);
}

static outcome export_one(export_job *e, const char *name)
{
    const csparse_entry *entry = NULL;
    outcome result = input_choose_matrix(&entry, e->in, name);
    entry = entry ? entry : e->in->only;
    if (result == OUTCOME_FINE)
        result = load_item(e, entry, true);
    if (result == OUTCOME_FINE)
        result = report(save_items(e));
    if (result == OUTCOME_FINE)
        tell_losses(e, entry, name != NULL, !name);
    return result;
}

outcome export_entries(const input *in, const char *name, copying how)
{
    export_job e = {in, .how = how};
    const bool takes_all = traits_of(&e) & CSPARSE_TRAIT_SEVERAL && !name && !how.rows.wanted &&
                           in->contents && in->contents->entry_count > 1;
    const size_t most = takes_all ? (size_t)in->contents->entry_count : 1;
    e.items = calloc(most, sizeof *e.items);
    e.arrays = calloc(most, sizeof *e.arrays);
    outcome result = e.items && e.arrays ? OUTCOME_FINE : out_of_memory();
    if (e.items && e.arrays)
        result = takes_all ? export_all(&e) : export_one(&e, name);
    drop_items(&e, 0);
    free(e.items);
    free(e.arrays);
    return result;
}

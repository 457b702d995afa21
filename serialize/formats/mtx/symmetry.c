/* The format lists the lower triangle. Files in the wild list either triangle, some of each, or
 * both. An entry stands for its mirror image too, unless the file lists all the images itself. */
#include "serialize/formats/mtx/symmetry.h"

#include "serialize/formats/common/reading.h"
#include "src/base/scalar.h"
#include "src/matrix/retype.h"
#include "src/ops/structure/counting_sort.h"
#include "src/ops/structure/merge.h"

typedef struct mirroring {
    const csparse_matrix *listed;
    mtx_symmetry symmetry;
    bool folds; /* into the lower triangle */
} mirroring;

typedef struct census {
    int64_t lower, upper; /* entries off the diagonal */
    int64_t paired;       /* those whose image is listed too */
    int64_t agreeing;     /* and has the value that the symmetry gives it */
} census;

static bool is_lower(const csparse_matrix *m, int64_t line, int64_t index)
{
    return (index < line) == (m->layout == CSPARSE_CSR);
}

static bool same_number(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

static bool is_image(scalar x, scalar of, mtx_symmetry symmetry)
{
    return x.magnitude == of.magnitude &&
           same_number(x.real, symmetry == MTX_SKEW ? -of.real : of.real) &&
           same_number(x.imaginary, symmetry == MTX_SYMMETRIC ? of.imaginary : -of.imaginary);
}

static void count_sides(census *c, const csparse_matrix *m)
{
    int64_t before = 0, after = 0;
    for (int64_t line = 0; line < matrix_lines(m); line++)
        for (int64_t k = line_start(m, line), end = line_start(m, line + 1); k < end; k++) {
            before += index_at(m->indices, m->index_type, k) < line;
            after += index_at(m->indices, m->index_type, k) > line;
        }
    c->lower = m->layout == CSPARSE_CSR ? before : after;
    c->upper = before + after - c->lower;
}

static void count_pairs(census *c, const csparse_matrix *m, mtx_symmetry symmetry)
{
    for (int64_t line = 0; line < matrix_lines(m); line++)
        for (int64_t k = line_start(m, line), end = line_start(m, line + 1); k < end; k++) {
            const int64_t other = index_at(m->indices, m->index_type, k);
            const int64_t image = other < line ? find_entry(m, other, line) : -1;
            if (image < 0)
                continue;
            c->paired += 2;
            if (is_image(scalar_at(m->values, m->value_type, image),
                         scalar_at(m->values, m->value_type, k), symmetry))
                c->agreeing += 2;
        }
}

/* The parser has refused a listed -2^63, but duplicates can add up to it. */
static csparse_status check_negatives(const csparse_matrix *m)
{
    for (int64_t line = 0; m->value_type == CSPARSE_I64 && line < matrix_lines(m); line++)
        for (int64_t k = line_start(m, line), end = line_start(m, line + 1); k < end; k++) {
            const int64_t index = index_at(m->indices, m->index_type, k);
            if (((const int64_t *)m->values)[k] == INT64_MIN && index != line)
                return fail(CSPARSE_OVER_LIMIT,
                            "the entries at row %" PRId64 ", column %" PRId64
                            " add up to a number whose negative does not fit i64",
                            1 + (m->layout == CSPARSE_CSR ? line : index),
                            1 + (m->layout == CSPARSE_CSR ? index : line));
        }
    return CSPARSE_OK;
}

/* Turns values[k] into the value of its mirror image. */
static void reflect(uint8_t *values, int64_t k, csparse_type type, mtx_symmetry symmetry)
{
    const size_t size = type_size(type), part_size = type_size(component_type(type));
    if (type == CSPARSE_I64)
        index_set(values, type, k, -index_at(values, type, k));
    else if (symmetry == MTX_SKEW)
        values[(size_t)k * size + part_size - 1] ^= 0x80; /* the real part's sign */
    if (class_of(type) == CLASS_COMPLEX)
        value_conjugate(values, k, size);
}

SPECIALIZED void give_line(entry_queue *queue, const mirroring *job, int64_t line, size_t size)
{
    const csparse_matrix *m = job->listed;
    for (int64_t k = line_start(m, line), end = line_start(m, line + 1); k < end; k++) {
        const int64_t other = index_at(m->indices, m->index_type, k);
        const bool stays = !job->folds || other == line || is_lower(m, line, other);
        if (stays)
            queue_give(queue, line, other, m->values, k, size);
        if (other == line || (job->folds && stays))
            continue;
        queue_give(queue, other, line, m->values, k, size);
        if (size && job->symmetry != MTX_SYMMETRIC)
            reflect(queue->values, queue->batch.count - 1, m->value_type, job->symmetry);
    }
}

static void give_mirrored(const void *context, int part, int parts, const entry_sink *to)
{
    const mirroring *job = context;
    const size_t size = type_size(job->listed->value_type);
    entry_queue queue;
    queue_start(&queue, to);
    const int64_t end = part_first_line(job->listed, part + 1, parts);
    for (int64_t line = part_first_line(job->listed, part, parts); line < end; line++)
        WITH_VALUE_SIZE(size, give_line, &queue, job, line);
    sink_take(to, &queue.batch);
}

static csparse_status replace(csparse_matrix **matrix, csparse_matrix *const *made,
                              csparse_status status)
{
    TRY(status);
    csparse_destroy(*matrix);
    *matrix = *made;
    return CSPARSE_OK;
}

static csparse_status mirror(csparse_matrix **matrix, mirroring job, census c,
                             const csparse_read_options *options)
{
    csparse_matrix *made;
    csparse_info listed = csparse_get_info(*matrix);
    /* A pattern's repeated entries are counted, as they are where a line is repeated. */
    const bool counts = c.paired > 0 && listed.value_type == CSPARSE_PATTERN &&
                        options->value_type != CSPARSE_PATTERN;
    if (counts)
        listed.value_type = CSPARSE_F64;
    csparse_info info = listed;
    info.nnz += job.folds ? 0 : c.lower + c.upper;
    info_widen(&info);
    TRY(check_max_bytes(info_bytes(&info), options));
    if (counts)
        TRY(replace(matrix, &made, retype_host(&made, *matrix, &listed, options->threads)));
    if (job.symmetry == MTX_SKEW)
        TRY(check_negatives(*matrix));
    job.listed = *matrix;
    TRY(replace(matrix, &made, counting_sort(&made, &info, give_mirrored, &job, options->threads)));
    return sort_and_merge(*matrix, options->threads);
}

csparse_status mtx_apply_symmetry(csparse_matrix **matrix, mtx_symmetry symmetry,
                                  const csparse_read_options *options)
{
    if (symmetry == MTX_GENERAL)
        return CSPARSE_OK;
    const bool folds = options->keep_triangle && symmetry != MTX_SKEW;
    census c = {0};
    count_sides(&c, *matrix);
    if (c.lower > 0 && c.upper > 0)
        count_pairs(&c, *matrix, symmetry);
    const bool is_whole = c.agreeing == c.lower + c.upper && !options->mirror_all;
    if (c.paired > 0 && !is_whole && !options->mirror_all)
        warn_caller(options,
                    "%" PRId64 " of its %" PRId64 " entries off the diagonal have their mirror "
                    "image listed too%s, and each such pair was added up; the option mirror_all "
                    "(--mirror-all) says that this is meant",
                    c.paired, c.lower + c.upper,
                    c.agreeing < c.paired ? ", not always with the same value" : "");

    csparse_matrix *made;
    const window lower = {0, (*matrix)->rows, 0, (*matrix)->cols, INT64_MIN, 0};
    if (!is_whole && (!folds || c.upper > 0))
        TRY(mirror(matrix, (mirroring){.symmetry = symmetry, .folds = folds}, c, options));
    else if (folds && c.upper > 0)
        TRY(replace(matrix, &made, window_take(&made, *matrix, lower, NULL)));
    if (folds)
        descriptor_set((*matrix)->descr,
                       (csparse_settings){.kind = symmetry == MTX_HERMITIAN ? CSPARSE_HERMITIAN
                                                                            : CSPARSE_SYMMETRIC});
    return CSPARSE_OK;
}

/* What each reduction means, for host code and kernels alike. An entry becomes a partial result,
 * partials join in any order, and the line's last one is finished with its implicit zeros. With a
 * constant fold and type, each function shrinks to a few instructions. */
#ifndef CSPARSE_OPS_REDUCE_REDUCE_FOLD_H
#define CSPARSE_OPS_REDUCE_REDUCE_FOLD_H

#include "src/ops/reduce/reduce.h"

#include <math.h>

/* The ways to run over the values, and what each keeps in a partial. */
#define EACH_FOLD(X)                                                                               \
    X(FOLD_SUM)        /* re, im */                                                                \
    X(FOLD_PRODUCT)    /* re, im; tally counts the factors that are not finite */                  \
    X(FOLD_LEAST)      /* re, im, negated for a maximum; tally is the entry */                     \
    X(FOLD_NONZEROS)   /* tally */                                                                 \
    X(FOLD_MAGNITUDES) /* re is their sum */                                                       \
    X(FOLD_LARGEST)    /* re is the largest magnitude */                                           \
    X(FOLD_SQUARES)    /* sums: re of ordinary parts, im of huge and tiny of tiny ones, scaled */

typedef enum fold {
    FOLD_NOTHING, /* the offsets say it all */
#define FOLD_NAME(name) name,
    EACH_FOLD(FOLD_NAME)
#undef FOLD_NAME
} fold;

typedef struct partial {
    double re, im, tiny;
    int64_t tally;
} partial;

/* 2^63 squares of numbers within a factor ORDINARY of one add up without overflow or underflow, and
 * so do those of the others after a scaling by RESCALE, which is exact. */
#define ORDINARY 0x1p470
#define RESCALE 0x1p600

SHARED fold fold_of(csparse_reduction reduction)
{
    switch (reduction) {
    case CSPARSE_REDUCE_SUM:
        return FOLD_SUM;
    case CSPARSE_REDUCE_PRODUCT:
        return FOLD_PRODUCT;
    case CSPARSE_REDUCE_STORED:
        return FOLD_NOTHING;
    case CSPARSE_REDUCE_NONZERO:
    case CSPARSE_REDUCE_ANY:
    case CSPARSE_REDUCE_ALL:
        return FOLD_NONZEROS;
    case CSPARSE_REDUCE_NORM_1:
        return FOLD_MAGNITUDES;
    case CSPARSE_REDUCE_NORM_INF:
        return FOLD_LARGEST;
    case CSPARSE_REDUCE_FROBENIUS:
        return FOLD_SQUARES;
    default:
        return FOLD_LEAST;
    }
}

SHARED bool is_complex(csparse_type type)
{
    return component_type(type) != type;
}

/* Element i of an f32, f64, c64 or c128 array. */
SHARED partial value_at(const void *values, csparse_type type, int64_t i)
{
    const bool single = component_type(type) == CSPARSE_F32;
    const int64_t at = is_complex(type) ? 2 * i : i;
    partial value = {0, 0, 0, 0};
    value.re = single ? ((const float *)values)[at] : ((const double *)values)[at];
    if (is_complex(type))
        value.im = single ? ((const float *)values)[at + 1] : ((const double *)values)[at + 1];
    return value;
}

/* The partial of no entries, ready to take those from `first` on in ascending order. FOLD_LEAST
 * starts from the greatest number, so it stays at `first` only if every entry equals that. */
SHARED partial fold_start(fold how, int64_t first)
{
    const partial last = {INFINITY, INFINITY, 0, first};
    const partial neutral = {how == FOLD_PRODUCT ? 1.0 : 0.0, 0, 0, 0};
    return how == FOLD_LEAST ? last : neutral;
}

SHARED partial add_square(partial sums, double part)
{
    const bool huge = fabs(part) > ORDINARY, tiny = fabs(part) < 1 / ORDINARY;
    const double scaled = part * (huge ? 1 / RESCALE : tiny ? RESCALE : 1);
    if (huge)
        sums.im += scaled * scaled;
    else if (tiny)
        sums.tiny += scaled * scaled;
    else
        sums.re += scaled * scaled;
    return sums;
}

/* Whether `a` is strictly before `b` in FOLD_LEAST, where any NaN is in `re`. */
SHARED bool beats(csparse_type type, partial a, partial b)
{
    if (is_complex(type) && a.re == b.re)
        return a.im < b.im;
    return !(a.re >= b.re) && !isnan(b.re);
}

SHARED partial fold_join(fold how, csparse_type type, partial a, partial b)
{
    if (how == FOLD_LEAST)
        return (b.tally < a.tally ? !beats(type, a, b) : beats(type, b, a)) ? b : a;
    partial joined = {a.re + b.re, a.im + b.im, a.tiny + b.tiny, a.tally + b.tally};
    if (how == FOLD_PRODUCT) {
        joined.re = is_complex(type) ? a.re * b.re - a.im * b.im : a.re * b.re;
        joined.im = is_complex(type) ? a.re * b.im + a.im * b.re : 0;
    }
    if (how == FOLD_LARGEST)
        joined.re = a.re > b.re || isnan(a.re) ? a.re : b.re;
    return joined;
}

/* Takes in `value`, which is that of entry `entry`. */
SHARED partial fold_take(fold how, csparse_type type, const reduce_job *job, partial so_far,
                         partial value, int64_t entry)
{
    const bool spoiled = is_complex(type) && (isnan(value.re) || isnan(value.im));
    if (how == FOLD_SQUARES) {
        so_far = add_square(so_far, value.re);
        return is_complex(type) ? add_square(so_far, value.im) : so_far;
    }
    if (how == FOLD_PRODUCT)
        value.tally = !isfinite(value.re) || !isfinite(value.im);
    if (how == FOLD_NONZEROS)
        value.tally = value.re != 0 || value.im != 0;
    if (how == FOLD_MAGNITUDES || how == FOLD_LARGEST)
        value.re = spoiled ? NAN : is_complex(type) ? hypot(value.re, value.im) : fabs(value.re);
    if (how == FOLD_LEAST) {
        const double sign =
            job->reduction == CSPARSE_REDUCE_MAX || job->reduction == CSPARSE_REDUCE_ARGMAX ? -1
                                                                                            : 1;
        value.re = spoiled ? NAN : sign * value.re;
        value.im = is_complex(type) ? sign * value.im : 0;
        value.tally = entry;
        return beats(type, value, so_far) ? value : so_far;
    }
    return fold_join(how, type, so_far, value);
}

/* Where in its line an entry lies. */
SHARED int64_t entry_position(const reduce_job *job, int64_t entry)
{
    const csparse_matrix *m = &job->matrix;
    const int64_t index = index_at(m->indices, m->index_type, entry) - m->base;
    if (!job->whole)
        return index;
    return line_of_entry(m->offsets, m->offset_type, m->rows, m->base, entry) * m->cols + index;
}

/* Positions ascend, so the entries before the first implicit zero are those at their own rank. */
SHARED int64_t first_implicit_zero(const reduce_job *job, int64_t start, int64_t count)
{
    int64_t low = 0, high = count;
    for (int64_t probe = 0; low < high; probe = low + (high - low) / 2) {
        if (entry_position(job, start + probe) == probe)
            low = probe + 1;
        else
            high = probe;
    }
    return low;
}

/* The winner's value in `re` and `im`, or its position in `tally`. */
SHARED partial finish_least(csparse_type type, const reduce_job *job, partial best, int64_t start,
                            int64_t count)
{
    partial result = {0, 0, 0, 0};
    const bool has_zero = count < job->length;
    bool zero_wins = has_zero && beats(type, result, best);
    if (job->out.type != CSPARSE_I64)
        return zero_wins ? result : value_at(job->matrix.values, type, best.tally);
    /* A stored zero wins if no position before it is left out. */
    if (has_zero && best.re == 0 && (!is_complex(type) || best.im == 0))
        zero_wins = entry_position(job, best.tally) != best.tally - start;
    result.tally =
        zero_wins ? first_implicit_zero(job, start, count) : entry_position(job, best.tally);
    return result;
}

SHARED double finish_squares(partial sums)
{
    if (isnan(sums.re) || (sums.im == 0 && sums.tiny == 0))
        return sqrt(sums.re);
    if (sums.im != 0) /* the tiny ones are lost in the rounding */
        return sqrt(sums.im + sums.re / RESCALE / RESCALE) * RESCALE;
    return hypot(sqrt(sums.re), sqrt(sums.tiny) / RESCALE);
}

SHARED void store_result(csparse_dense out, int64_t line, partial result)
{
    const int64_t at = line * row_step(out) * (is_complex(out.type) ? 2 : 1);
    if (out.type == CSPARSE_I64) {
        ((int64_t *)out.data)[at] = result.tally;
    } else if (out.type == CSPARSE_BOOL) {
        ((uint8_t *)out.data)[at] = result.tally != 0;
    } else if (component_type(out.type) == CSPARSE_F32) {
        ((float *)out.data)[at] = (float)result.re;
        if (is_complex(out.type))
            ((float *)out.data)[at + 1] = (float)result.im;
    } else {
        ((double *)out.data)[at] = result.re;
        if (is_complex(out.type))
            ((double *)out.data)[at + 1] = result.im;
    }
}

/* Writes the result of a line, given the partial of all its `count` entries from `start`. */
SHARED void fold_finish(fold how, csparse_type type, const reduce_job *job, int64_t line,
                        int64_t start, int64_t count, partial all)
{
    partial result = {0, 0, 0, 0};
    if (how == FOLD_NOTHING) {
        result.tally = count;
    } else if (how == FOLD_NONZEROS) {
        result.tally = job->reduction == CSPARSE_REDUCE_ALL ? all.tally == job->length : all.tally;
    } else if (how == FOLD_LEAST) {
        result = finish_least(type, job, all, start, count);
    } else if (how == FOLD_PRODUCT && count < job->length) {
        result.re = result.im = all.tally ? NAN : 0;
    } else {
        result.re = how == FOLD_SQUARES ? finish_squares(all) : all.re;
        result.im = is_complex(type) && (how == FOLD_SUM || how == FOLD_PRODUCT) ? all.im : 0;
    }
    store_result(job->out, line, result);
}

#endif

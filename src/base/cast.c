#include "src/base/cast.h"

#include "src/base/float_mode.h"
#include "src/base/scalar.h"

/* Returns the first element that does not fit, or `count`. */
SPECIALIZED int64_t cast_run(void *to, csparse_type to_type, const void *from,
                             csparse_type from_type, int64_t count)
{
    int64_t i = 0;
    while (i < count && scalar_set(to, to_type, i, scalar_at(from, from_type, i)))
        i++;
    return i;
}

/* Casts from and to f64 get loops of their own; the other pairs are rare. */
static int64_t cast_any(void *to, csparse_type to_type, const void *from, csparse_type from_type,
                        int64_t count)
{
#define WITH_F64(tag, ...)                                                                         \
    if (from_type == CSPARSE_F64 && to_type == (tag))                                              \
        return cast_run(to, tag, from, CSPARSE_F64, count);                                        \
    if (from_type == (tag) && to_type == CSPARSE_F64)                                              \
        return cast_run(to, CSPARSE_F64, from, tag, count);
    EACH_TYPE(WITH_F64)
    return cast_run(to, to_type, from, from_type, count);
}

static csparse_status refuse(scalar x, int64_t position, csparse_type type)
{
    if (x.is_integer)
        message_set("values[%" PRId64 "] is %s%" PRIu64 ", which does not fit %s", position,
                    x.negative ? "-" : "", x.magnitude, csparse_type_name(type));
    else if (x.imaginary == 0)
        message_set("values[%" PRId64 "] is %.17g, which does not fit %s", position, x.real,
                    csparse_type_name(type));
    else
        message_set("values[%" PRId64 "] is %.17g%+.17gi, which does not fit %s", position, x.real,
                    x.imaginary, csparse_type_name(type));
    return CSPARSE_OVER_LIMIT;
}

csparse_status cast_values(void *to, csparse_type to_type, const void *from, csparse_type from_type,
                           int64_t count, int64_t first)
{
    if (count == 0 || to_type == CSPARSE_PATTERN)
        return CSPARSE_OK;
    if (to_type == from_type) {
        memcpy(to, from, (size_t)count * type_size(to_type));
        return CSPARSE_OK;
    }
    const fenv_t callers = float_mode_enter();
    const int64_t bad = cast_any(to, to_type, from, from_type, count);
    return float_mode_leave(
        &callers,
        bad == count ? CSPARSE_OK : refuse(scalar_at(from, from_type, bad), first + bad, to_type));
}

/* The sum wraps, so that a damaged index cannot overflow; it then fails the test of fit. */
SPECIALIZED uint64_t shifted(const void *from, csparse_type type, int64_t i, int64_t shift)
{
    return (uint64_t)index_at(from, type, i) + (uint64_t)shift;
}

/* Returns the bitwise or of all results. */
SPECIALIZED uint64_t shift_run(void *to, csparse_type to_type, const void *from,
                               csparse_type from_type, int64_t count, int64_t shift)
{
    uint64_t seen = 0;
    for (int64_t i = 0; i < count; i++) {
        const uint64_t index = shifted(from, from_type, i, shift);
        index_set(to, to_type, i, (int64_t)index);
        seen |= index;
    }
    return seen;
}

csparse_status cast_indices(void *to, csparse_type to_type, const void *from,
                            csparse_type from_type, int64_t count, int64_t shift, int64_t first,
                            const char *name)
{
    const csparse_type narrow = CSPARSE_I32, wide = CSPARSE_I64;
    uint64_t seen;
    if (to_type == narrow)
        seen = from_type == narrow ? shift_run(to, narrow, from, narrow, count, shift)
                                   : shift_run(to, narrow, from, wide, count, shift);
    else
        seen = from_type == narrow ? shift_run(to, wide, from, narrow, count, shift)
                                   : shift_run(to, wide, from, wide, count, shift);
    const uint64_t most = (uint64_t)index_max(to_type);
    for (int64_t i = 0; seen > most && i < count; i++)
        if (shifted(from, from_type, i, shift) > most)
            return fail(CSPARSE_OVER_LIMIT, "%s[%" PRId64 "] is %" PRId64 ", which does not fit %s",
                        name, first + i, (int64_t)shifted(from, from_type, i, shift),
                        csparse_type_name(to_type));
    return CSPARSE_OK;
}

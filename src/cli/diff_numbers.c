#include "diff_numbers.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

_Static_assert(LDBL_MANT_DIG >= 64, "a long double must hold every 64-bit integer");

csparse_type widest_of(csparse_type type)
{
    if (type >= CSPARSE_C64)
        return CSPARSE_C128;
    if (type >= CSPARSE_F16)
        return CSPARSE_F64;
    return type >= CSPARSE_U8 ? CSPARSE_U64 : CSPARSE_I64;
}

/* Puts the result of a call in the place of its input. */
static csparse_status replace(csparse_matrix **matrix, csparse_matrix **made, csparse_status status)
{
    if (status == CSPARSE_OK) {
        csparse_destroy(*matrix);
        *matrix = *made;
    }
    return status;
}

static csparse_status widen_values(csparse_matrix **matrix)
{
    const csparse_type type = csparse_get_info(*matrix).value_type;
    csparse_matrix *made;
    if (type == widest_of(type))
        return CSPARSE_OK;
    return replace(
        matrix, &made,
        csparse_cast(&made, *matrix, CSPARSE_SAME_TYPE, CSPARSE_SAME_TYPE, widest_of(type), NULL));
}

csparse_status make_comparable(csparse_matrix **matrix, csparse_layout layout)
{
    const csparse_info info = csparse_get_info(*matrix);
    csparse_matrix *made;
    csparse_status status = CSPARSE_OK;
    int canonical = 0;
    if (info.settings.kind != CSPARSE_GENERAL)
        status = replace(matrix, &made, csparse_expand(&made, *matrix, NULL));
    if (status == CSPARSE_OK && info.layout != layout)
        status = replace(matrix, &made, csparse_convert(&made, *matrix, layout, NULL));
    /* The duplicates of integers and of a pattern's ones may add up to more than their type holds.
     * Any other type's duplicates merge by that type's own rule, so it widens afterwards. */
    if (status == CSPARSE_OK && info.value_type != CSPARSE_BOOL && info.value_type <= CSPARSE_U64)
        status = widen_values(matrix);
    if (status == CSPARSE_OK)
        status = csparse_validate(&canonical, *matrix, NULL);
    if (status == CSPARSE_OK && !canonical)
        status = replace(matrix, &made, csparse_canonicalize(&made, *matrix, NULL));
    return status == CSPARSE_OK ? widen_values(matrix) : status;
}

number number_at(const csparse_arrays *arrays, int64_t k)
{
    const double *reals = arrays->values;
    switch (arrays->value_type) {
    case CSPARSE_I64:
        return (number){(long double)((const int64_t *)arrays->values)[k], 0};
    case CSPARSE_U64:
        return (number){(long double)((const uint64_t *)arrays->values)[k], 0};
    case CSPARSE_F64:
        return (number){reals[k], 0};
    default:
        return (number){reals[2 * k], reals[2 * k + 1]};
    }
}

/* Not finite if the parts differ and either is not finite. */
static long double part_distance(long double a, long double b)
{
    return a == b || (isnan(a) && isnan(b)) ? 0 : a - b;
}

static long double finite_size(number x)
{
    return hypotl(isfinite(x.real) ? x.real : 0, isfinite(x.imaginary) ? x.imaginary : 0);
}

bool numbers_agree(number a, number b, tolerance allowed)
{
    const long double real = part_distance(a.real, b.real);
    const long double imaginary = part_distance(a.imaginary, b.imaginary);
    if (real == 0 && imaginary == 0)
        return true;
    return hypotl(real, imaginary) <=
           allowed.absolute + allowed.relative * fmaxl(finite_size(a), finite_size(b));
}

static void put_double(double x)
{
    char text[32];
    int digits = DBL_DIG;
    do
        (void)snprintf(text, sizeof text, "%.*g", digits, x);
    while (strtod(text, NULL) != x && ++digits <= DBL_DECIMAL_DIG);
    printf("%s", text);
}

void put_number(number x, csparse_type type)
{
    if (type == CSPARSE_I64 || type == CSPARSE_U64) {
        printf("%.0Lf", x.real);
        return;
    }
    put_double((double)x.real);
    if (type == CSPARSE_C128) {
        printf("%c", signbit(x.imaginary) ? '-' : '+');
        put_double(fabs((double)x.imaginary));
        printf("i");
    }
}

#include "src/base/cast.h"

#include "tests/support/reference.h"

#include <math.h>

TEST_SUITE(cast);

static csparse_status cast_one(void *to, csparse_type to_type, const void *from,
                               csparse_type from_type)
{
    return cast_values(to, to_type, from, from_type, 1, 7);
}

static uint16_t to_half(double x, csparse_type type)
{
    uint16_t bits;
    assert_ok(cast_one(&bits, type, &x, CSPARSE_F64));
    return bits;
}

static double half_value(int bits, csparse_type type)
{
    return creal(get_value(&(uint16_t){(uint16_t)bits}, type, 0));
}

Test(cast, small_whole_numbers_survive_between_any_two_types)
{
    for (csparse_type from = CSPARSE_PATTERN; from <= CSPARSE_C128; from++)
        for (csparse_type to = CSPARSE_BOOL; to <= CSPARSE_C128; to++) {
            set_case("%s to %s", csparse_type_name(from), csparse_type_name(to));
            double complex in[128], out[128];
            for (int i = 0; i < 128; i++)
                put_value(in, from, i, i);
            assert_ok(cast_values(out, to, in, from, 128, 0));
            for (int i = 0; i < 128; i++) {
                const double complex value = get_value(in, from, i);
                assert_true(get_value(out, to, i) == (to == CSPARSE_BOOL ? value != 0 : value));
            }
        }
}

/* A double holds each half exactly, and the midpoint of two neighbours too. */
Test(cast, every_half_widens_exactly_and_every_midpoint_rounds_to_even)
{
    for (csparse_type type = CSPARSE_F16; type <= CSPARSE_BF16; type++) {
        const int infinity = type == CSPARSE_F16 ? 0x7c00 : 0x7f80;
        for (int bits = 0; bits <= 0xffff; bits++) {
            set_case("%s %#x", csparse_type_name(type), bits);
            const double x = half_value(bits, type);
            double wide;
            assert_ok(cast_one(&wide, CSPARSE_F64, &(uint16_t){(uint16_t)bits}, type));
            if (isnan(x)) {
                assert_true(isnan(wide) && isnan(half_value(to_half(x, type), type)));
                continue;
            }
            assert_bytes(&wide, &x, sizeof x);
            assert_equal(to_half(x, type), bits);
            if ((bits & 0x7fff) + 1 >= infinity)
                continue;
            const double next = half_value(bits + 1, type), middle = (x + next) / 2;
            assert_equal(to_half(nextafter(middle, x), type), bits);
            assert_equal(to_half(middle, type), bits + bits % 2);
            assert_equal(to_half(nextafter(middle, next), type), bits + 1);
        }
    }
}

Test(cast, integers_fit_up_to_their_limits_and_no_further)
{
    for (csparse_type type = CSPARSE_I8; type <= CSPARSE_U64; type++) {
        set_case("%s", csparse_type_name(type));
        const size_t size = csparse_type_size(type);
        const bool is_signed = type <= CSPARSE_I64;
        const uint64_t most = UINT64_MAX >> (64 - 8 * size + is_signed);
        const int64_t least = is_signed ? -(int64_t)most - 1 : 0;
        uint64_t out;
        assert_ok(cast_one(&out, type, &most, CSPARSE_U64));
        assert_bytes(&out, &most, size);
        assert_ok(cast_one(&out, type, &least, CSPARSE_I64));
        assert_bytes(&out, &least, size);
        assert_ok(cast_one(&out, type, &(double){(double)least}, CSPARSE_F64));
        assert_bytes(&out, &least, size);
        const double above = ldexp(1, 8 * (int)size - is_signed);
        assert_fails(cast_one(&out, type, &above, CSPARSE_F64), CSPARSE_OVER_LIMIT, "values[7]");
        if (most < UINT64_MAX)
            assert_fails(cast_one(&out, type, &(uint64_t){most + 1}, CSPARSE_U64),
                         CSPARSE_OVER_LIMIT, "values[7]");
        if (least > INT64_MIN)
            assert_fails(cast_one(&out, type, &(int64_t){least - 1}, CSPARSE_I64),
                         CSPARSE_OVER_LIMIT, "values[7]");
    }
}

Test(cast, a_number_that_would_change_is_refused)
{
    const struct {
        double parts[2];
        csparse_type type;
    } cases[] = {
        {{0.5, 0}, CSPARSE_I32},   {{NAN, 0}, CSPARSE_I64},         {{INFINITY, 0}, CSPARSE_U64},
        {{65520, 0}, CSPARSE_F16}, {{0x1.ffp127, 0}, CSPARSE_BF16}, {{-1e39, 0}, CSPARSE_F32},
        {{1, 1e39}, CSPARSE_C64},  {{1, 1e-300}, CSPARSE_F64},      {{1, 1}, CSPARSE_I8}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double complex out;
        assert_fails(cast_one(&out, cases[i].type, cases[i].parts, CSPARSE_C128),
                     CSPARSE_OVER_LIMIT, csparse_type_name(cases[i].type));
    }
    assert_equal(to_half(nextafter(65520, 0), CSPARSE_F16), 0x7bff);
}

Test(cast, a_large_integer_is_rounded_once)
{
    /* Just past a midpoint of f32, by less than a double can see. */
    const int64_t x = ((int64_t)1 << 60) + ((int64_t)1 << 36) + 1;
    float out;
    assert_ok(cast_one(&out, CSPARSE_F32, &x, CSPARSE_I64));
    assert_true(out == 0x1.000002p60F);
}

Test(cast, indices_shift_and_narrow_with_a_check)
{
    const int64_t wide[] = {1, 5, (int64_t)INT32_MAX + 1};
    int32_t narrow[3];
    assert_ok(cast_indices(narrow, CSPARSE_I32, wide, CSPARSE_I64, 3, -1, 10, "indices"));
    assert_bytes(narrow, ((int32_t[]){0, 4, INT32_MAX}), sizeof narrow);
    int64_t back[3];
    assert_ok(cast_indices(back, CSPARSE_I64, narrow, CSPARSE_I32, 3, 1, 10, "indices"));
    assert_bytes(back, wide, sizeof wide);
    assert_fails(cast_indices(narrow, CSPARSE_I32, wide, CSPARSE_I64, 3, 0, 10, "indices"),
                 CSPARSE_OVER_LIMIT, "indices[12] is 2147483648");
}

#include "serialize/formats/common/number.h"

#include <algorithm>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <type_traits>

namespace
{

constexpr uint64_t quiet_bit = uint64_t{1} << 51, fraction_mask = 2 * quiet_bit - 1;
constexpr int narrow_shift = 29; /* how many more fraction bits a double has than a float */
constexpr char payload_prefix[] = "(0x";
constexpr size_t payload_prefix_length = sizeof payload_prefix - 1;

template <class To, class From>
To same_bits(From from)
{
    To to;
    std::memcpy(&to, &from, sizeof to);
    return to;
}

bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

bool is_letter(char c, char lower)
{
    return (c | 0x20) == lower;
}

/* A number without its sign, as significand x 10^exponent. */
struct decimal {
    uint64_t significand = 0; /* ends in no zero; meaningless if `overflowed` */
    bool overflowed = false;
    int64_t digits = 0, exponent = 0;
    char *end = nullptr; /* stays so if there is no number */

    void push(unsigned digit)
    {
        overflowed |= __builtin_mul_overflow(significand, 10U, &significand);
        overflowed |= __builtin_add_overflow(significand, digit, &significand);
        digits++;
    }
};

/* Returns `text` if no exponent starts there. */
char *scan_exponent(char *text, int64_t *exponent)
{
    constexpr int64_t beyond_any_text = int64_t{1} << 40;
    if (!is_letter(*text, 'e') && !is_letter(*text, 'd'))
        return text;
    char *p = text + 1 + (text[1] == '+' || text[1] == '-');
    if (!is_digit(*p))
        return text;
    int64_t size = 0;
    for (; is_digit(*p); p++)
        size = std::min(size * 10 + (*p - '0'), beyond_any_text);
    *exponent += text[1] == '-' ? -size : size;
    return p;
}

decimal scan_decimal(char *p)
{
    decimal x;
    int64_t zeros = 0;
    bool after_point = false, any = false;
    for (; is_digit(*p) || (*p == '.' && !after_point); p++) {
        if (*p == '.') {
            after_point = true;
            continue;
        }
        any = true;
        x.exponent -= after_point;
        if (*p == '0') {
            zeros += x.digits > 0;
            continue;
        }
        for (; zeros > 0; zeros--)
            x.push(0);
        x.push(static_cast<unsigned>(*p - '0'));
    }
    x.exponent += zeros;
    if (any)
        x.end = scan_exponent(p, &x.exponent);
    return x;
}

void set_nan(double *out, bool negative, uint64_t fraction)
{
    *out = same_bits<double>(uint64_t{negative} << 63 | uint64_t{0x7ff} << 52 | fraction);
}

void set_nan(float *out, bool negative, uint64_t fraction)
{
    const uint64_t kept = (fraction >> narrow_shift ? fraction : quiet_bit) >> narrow_shift;
    *out = same_bits<float>(static_cast<uint32_t>(uint64_t{negative} << 31 | 0xffU << 23 | kept));
}

/* The fraction that the text after "nan" gives. */
uint64_t nan_fraction(const char *text, const char *end)
{
    uint64_t fraction = 0;
    if (end - text > static_cast<ptrdiff_t>(payload_prefix_length) &&
        std::memcmp(text, payload_prefix, payload_prefix_length) == 0)
        std::from_chars(text + payload_prefix_length, end, fraction, 16);
    return fraction == 0 || fraction > fraction_mask ? quiet_bit : fraction;
}

/* Out of range, from_chars gives no value, and GCC 11's counts subnormal numbers as out of range.
 */
template <class Real>
std::from_chars_result parse(const char *start, const char *end, Real *out)
{
    const auto result = std::from_chars(start, end, *out);
    if (result.ec != std::errc::result_out_of_range)
        return result;
    locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr); /* glibc's is static: this cannot fail */
    if constexpr (std::is_same_v<Real, float>)
        *out = strtof_l(start, nullptr, plain);
    else
        *out = strtod_l(start, nullptr, plain);
    freelocale(plain);
    return result;
}

template <class Real>
number_fault read_real(char **cursor, const char *end, Real *out)
{
    char *start = *cursor;
    if (*start == '+' && start[1] != '-')
        start++;
    auto result = parse(start, end, out);
    if (result.ec == std::errc::invalid_argument)
        return NUMBER_MALFORMED;
    char *stop = start + (result.ptr - start);
    if (is_letter(*stop, 'd')) {
        const char letter = *stop;
        *stop = 'e';
        result = parse(start, end, out);
        *stop = letter;
    }
    *cursor = start + (result.ptr - start);
    if (result.ec == std::errc::result_out_of_range && std::isinf(*out))
        return NUMBER_TOO_LARGE;
    const bool negative = *start == '-';
    if (std::isnan(*out))
        set_nan(out, negative, nan_fraction(start + negative + std::strlen("nan"), result.ptr));
    return NUMBER_FINE;
}

char *write_nan(char *to, bool negative, uint64_t fraction)
{
    if (negative)
        *to++ = '-';
    to = std::copy_n("nan", 3, to);
    if (fraction == quiet_bit)
        return to;
    to = std::copy_n(payload_prefix, payload_prefix_length, to);
    to = std::to_chars(to, to + 16, fraction, 16).ptr;
    *to++ = ')';
    return to;
}

} // namespace

number_fault number_read_f64(char **cursor, const char *end, double *out)
{
    return read_real(cursor, end, out);
}

number_fault number_read_f32(char **cursor, const char *end, float *out)
{
    return read_real(cursor, end, out);
}

number_fault number_read_whole(char **cursor, const char *end, bool *negative, uint64_t *magnitude)
{
    const char sign = **cursor;
    decimal x = scan_decimal(*cursor + (*cursor < end && (sign == '+' || sign == '-')));
    if (!x.end)
        return NUMBER_MALFORMED;
    *cursor = x.end;
    if (x.digits > 0 && x.exponent < 0)
        return NUMBER_FRACTION;
    for (; x.digits > 0 && x.exponent > 0 && !x.overflowed; x.exponent--)
        x.push(0);
    *negative = sign == '-' && x.digits > 0;
    *magnitude = x.significand;
    return x.overflowed ? NUMBER_TOO_LARGE : NUMBER_FINE;
}

char *number_write_whole(char *to, uint64_t x)
{
    return x >> 32 ? std::to_chars(to, to + NUMBER_BYTES, x).ptr
                   : std::to_chars(to, to + NUMBER_BYTES, static_cast<uint32_t>(x)).ptr;
}

char *number_write_f64(char *to, double x)
{
    /* No exponent form is shorter than a whole number below this. */
    constexpr double plain_limit = 1e5;
    const double size = std::fabs(x);
    if (size < plain_limit && size == static_cast<int32_t>(size)) {
        *to = '-';
        return number_write_whole(to + std::signbit(x), static_cast<uint32_t>(size));
    }
    if (std::isnan(x))
        return write_nan(to, std::signbit(x), same_bits<uint64_t>(x) & fraction_mask);
    return std::to_chars(to, to + NUMBER_BYTES, x).ptr;
}

char *number_write_f32(char *to, float x)
{
    /* Widening would make a signalling NaN quiet. */
    if (std::isnan(x))
        return write_nan(to, std::signbit(x),
                         uint64_t{same_bits<uint32_t>(x)} << narrow_shift & fraction_mask);
    return number_write_f64(to, static_cast<double>(x));
}

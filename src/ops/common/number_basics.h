/* The arithmetic of one NUMBER; see number.h. */

#if NUMBER_IS_COMPLEX
/* re + im * I would turn an infinite im into a NaN real part. */
SPECIALIZED NUMBER TYPED(from_parts)(REAL re, REAL im)
{
    return __builtin_complex(re, im);
}

SPECIALIZED NUMBER TYPED(times)(NUMBER a, NUMBER b)
{
    return TYPED(from_parts)(__real__ a * __real__ b - __imag__ a * __imag__ b,
                             __real__ a * __imag__ b + __imag__ a * __real__ b);
}

SPECIALIZED NUMBER TYPED(conjugate)(NUMBER x)
{
    return TYPED(from_parts)(__real__ x, -__imag__ x);
}
#else
SPECIALIZED NUMBER TYPED(times)(NUMBER a, NUMBER b)
{
    return a * b;
}

SPECIALIZED NUMBER TYPED(conjugate)(NUMBER x)
{
    return x;
}
#endif

SPECIALIZED NUMBER TYPED(maybe_conjugate)(NUMBER value, bool conjugated)
{
    return conjugated ? conjugate(value) : value;
}

SPECIALIZED NUMBER TYPED(number_at)(const void *pointer)
{
    NUMBER number;
    memcpy(&number, pointer, sizeof number);
    return number;
}

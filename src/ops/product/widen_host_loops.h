/* Reading a matrix's values as one NUMBER, as csparse_cast would convert them; see number.h. Their
 * type is NUMBER_TYPE, or for a real NUMBER any narrower one. A constant type costs nothing, and
 * any other costs one well-predicted jump a call. */

SPECIALIZED NUMBER TYPED(widened)(const void *values, csparse_type type, int64_t k)
{
#if NUMBER_IS_COMPLEX
    (void)type;
#else
#define ONE_IF(tag, stored_type, convert)                                                          \
    case tag:                                                                                      \
        return (NUMBER)convert(((const stored_type *)values)[k]);
    switch (type) {
        EACH_NARROW_TYPE(ONE_IF)
    default:
        break;
    }
#undef ONE_IF
#endif
    return ((const NUMBER *)values)[k];
}

SPECIALIZED NUMBER TYPED(value_at)(const csparse_matrix *A, int64_t k)
{
    return TYPED(widened)(A->values, A->value_type, k);
}

#if !NUMBER_IS_COMPLEX
typedef REAL TYPED(lanes) __attribute__((vector_size(LANES * sizeof(REAL))));

/* Values k to k + LANES - 1. */
SPECIALIZED void TYPED(values_from)(TYPED(lanes) * out, const csparse_matrix *A, int64_t k)
{
#define LANE(tag, n) TYPED(widened)(A->values, tag, k + (n))
#define ALL_IF(tag, ...)                                                                           \
    case tag:                                                                                      \
        *out = (TYPED(lanes)){LANE(tag, 0), LANE(tag, 1), LANE(tag, 2), LANE(tag, 3)};             \
        break;
    switch (A->value_type) {
        EACH_NARROW_TYPE(ALL_IF)
    default:
        memcpy(out, (const NUMBER *)A->values + k, sizeof *out);
    }
#undef ALL_IF
#undef LANE
}
#endif

/* Parsing, printing and converting give the same under any floating-point mode of the caller's. */
#include "tests/support/transports.h"

#include <fenv.h>
#include <math.h>
#include <stdio.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

TEST_SUITE(float_mode);

enum {
    TRAPPING = 3,
    FLUSHING,
    MODES
};

static void enter_mode(int mode)
{
    static const int roundings[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    set_case("mode %d", mode);
    (void)feclearexcept(FE_ALL_EXCEPT);
    if (mode < TRAPPING)
        (void)fesetround(roundings[mode]);
    if (mode == TRAPPING)
        (void)feenableexcept(FE_ALL_EXCEPT);
#ifdef __x86_64__
    if (mode == FLUSHING) /* as the start-up code of -Ofast does */
        _mm_setcsr(_mm_getcsr() | 0x8040);
#endif
}

static uint64_t present_mode(void)
{
    uint64_t mode = (uint64_t)fegetround() << 48 | (uint64_t)fegetexcept() << 32;
#ifdef __x86_64__
    mode |= _mm_getcsr();
#endif
    return mode | (uint64_t)fetestexcept(FE_ALL_EXCEPT) << 16;
}

/* Makes a call in a mode, which must be as it was afterwards. */
#define IN_MODE(mode, check)                                                                       \
    do {                                                                                           \
        enter_mode(mode);                                                                          \
        const uint64_t before = present_mode();                                                    \
        check;                                                                                     \
        assert_equal(present_mode(), before);                                                      \
        (void)fesetenv(FE_DFL_ENV);                                                                \
    } while (0)

/* The compiler's own reading of the same numbers. */
static const double doubles[] = {0.1, -0.3, 1e-310, 1e22, 1.0 / 3, INFINITY, NAN, 0.1 + 0.2};
static const float floats[] = {0.1F, -0.3F, 0, 1e22F, 1.0F / 3, INFINITY, NAN, 0.1F + 0.2F};
#define NUMBERS "0.1", "-0.3", "1e-310", "1e22", "0.33333333333333333", "inf", "nan", "0.1", "0.2"

enum {
    ROWS = 4000 /* enough for several threads */
};

static const char *write_text(void)
{
    static const char *const numbers[] = {NUMBERS};
    FILE *file = fopen(temp_path("a.mtx"), "w");
    assert_true(file);
    (void)fprintf(file, "%%%%MatrixMarket matrix coordinate real general\n%d 8 %d\n", ROWS,
                  9 * ROWS);
    for (int i = 0; i < 9 * ROWS; i++)
        (void)fprintf(file, "%d %d %s\n", i / 9 + 1, i % 9 + (i % 9 < 8), numbers[i % 9]);
    assert_equal(fclose(file), 0);
    return temp_path("a.mtx");
}

static void assert_rows(csparse_matrix *matrix, const void *row, size_t bytes)
{
    for (size_t i = 0; i < ROWS; i++)
        assert_bytes((const char *)csparse_get_arrays(matrix).values + i * bytes, row, bytes);
    csparse_destroy(matrix);
}

Test(float_mode, text_is_read_and_written_exactly)
{
    const char *path = write_text();
    csparse_read_options narrow = CSPARSE_READ_OPTIONS_INIT;
    narrow.value_type = CSPARSE_F32;
    for (int mode = 0; mode < MODES; mode++) {
        csparse_matrix *matrix;
        IN_MODE(mode, assert_ok(csparse_load(&matrix, path, &narrow)));
        assert_rows(matrix, floats, sizeof floats);
        IN_MODE(mode, assert_ok(csparse_load(&matrix, path, NULL)));
        IN_MODE(mode, assert_ok(csparse_save(matrix, temp_path("b.mtx"), NULL)));
        assert_rows(matrix, doubles, sizeof doubles);
        assert_ok(csparse_load(&matrix, temp_path("b.mtx"), NULL));
        assert_rows(matrix, doubles, sizeof doubles);
    }
}

Test(float_mode, compressing_never_traps)
{
    reference r =
        reference_random((recipe){.rows = 99, .cols = 1 << 30, .nnz = 9999, .any_bits = true});
    csparse_matrix *matrix = matrix_from(&r, csparse_host(NULL)), *loaded;
    IN_MODE(TRAPPING, assert_ok(csparse_save(matrix, temp_path("a.csp"), NULL)));
    IN_MODE(TRAPPING, assert_ok(csparse_load(&loaded, temp_path("a.csp"), NULL)));
    assert_matches(loaded, &r);
    csparse_destroy(loaded);
    csparse_destroy(matrix);
    reference_free(&r);
}

Test(float_mode, conversions_round_to_nearest_and_never_trap)
{
    double values[] = {0.1, -0.3, 1e-40, 1e-310, NAN, 1e300};
    const float narrowed[] = {0.1F, -0.3F, 1e-40F, 0, NAN};
    for (int mode = 0; mode < MODES; mode++) {
        csparse_matrix *all, *most, *cast;
        const csparse_dense dense = csparse_host_vector(CSPARSE_F64, values, COUNT_OF(values));
        IN_MODE(mode,
                assert_ok(csparse_from_dense(&all, dense, CSPARSE_CSR, CSPARSE_I32, 0, NULL)));
        assert_equal(csparse_get_info(all).nnz, COUNT_OF(values));
        assert_ok(csparse_slice(&most, all, 0, 5, 0, 1, NULL));
        IN_MODE(mode, assert_ok(csparse_cast(&cast, most, 0, 0, CSPARSE_F32, NULL)));
        assert_bytes(csparse_get_arrays(cast).values, narrowed, sizeof narrowed);
        csparse_destroy(cast);
        IN_MODE(mode, assert_fails(csparse_cast(&cast, all, 0, 0, CSPARSE_F32, NULL),
                                   CSPARSE_OVER_LIMIT, "1.0000000000000001e+300"));

        csparse_read_options narrow = CSPARSE_READ_OPTIONS_INIT;
        narrow.value_type = CSPARSE_F32;
        assert_ok(csparse_save(all, temp_path("a.csp"), NULL));
        IN_MODE(mode, assert_fails(csparse_load(&cast, temp_path("a.csp"), &narrow),
                                   CSPARSE_OVER_LIMIT, "does not fit f32"));
        csparse_destroy(all);
        csparse_destroy(most);
    }
}

#include "tests/support/gpu.h"
#include "tests/support/reference.h"

#include <math.h>

TEST_SUITE(reduce);
TEST_SUITE(gpu_reduce);

enum {
    REDUCTION_COUNT = CSPARSE_REDUCE_FROBENIUS + 1,
    AXIS_COUNT = CSPARSE_WHOLE_MATRIX + 1,
    TYPE_COUNT = 4,
    POISON = 0x5a
};

static const csparse_type types[TYPE_COUNT] = {CSPARSE_F32, CSPARSE_F64, CSPARSE_C64, CSPARSE_C128};

static bool is_single(csparse_type type)
{
    return type == CSPARSE_F32 || type == CSPARSE_C64;
}

static csparse_type type_of_results(csparse_reduction what, csparse_type value_type)
{
    if (what <= CSPARSE_REDUCE_MAX)
        return value_type;
    if (what <= CSPARSE_REDUCE_ALL)
        return what <= CSPARSE_REDUCE_NONZERO ? CSPARSE_I64 : CSPARSE_BOOL;
    return is_single(value_type) ? CSPARSE_F32 : CSPARSE_F64;
}

static int64_t count_results(const csparse_info *info, csparse_axis axis)
{
    return axis == CSPARSE_EACH_ROW ? info->rows : axis == CSPARSE_EACH_COLUMN ? info->cols : 1;
}

static bool has_nan(double complex x)
{
    return isnan(creal(x)) || isnan(cimag(x));
}

static bool is_finite(double complex x)
{
    return isfinite(creal(x)) && isfinite(cimag(x));
}

/* A row, a column or all of a dense matrix. */
typedef struct elements {
    const double complex *first;
    int64_t count, step;
} elements;

static elements elements_of(const double complex *dense, const csparse_info *info,
                            csparse_axis axis, int64_t i)
{
    if (axis == CSPARSE_EACH_ROW)
        return (elements){dense + i * info->cols, info->cols, 1};
    if (axis == CSPARSE_EACH_COLUMN)
        return (elements){info->rows ? dense + i : dense, info->rows, info->cols};
    return (elements){dense, info->rows * info->cols, 1};
}

/* Of the minimum, or with a sign of -1 the maximum. */
static int64_t dense_position(elements line, double sign)
{
    int64_t best = 0;
    for (int64_t i = 0; i < line.count; i++) {
        const double complex x = line.first[i * line.step], y = line.first[best * line.step];
        if (has_nan(x))
            return i;
        if (creal(x) == creal(y) ? sign * cimag(x) < sign * cimag(y)
                                 : sign * creal(x) < sign * creal(y))
            best = i;
    }
    return best;
}

static double larger(double a, double b)
{
    return isnan(a) || isnan(b) ? NAN : fmax(a, b);
}

static double complex dense_result(csparse_reduction what, elements line)
{
    const double sign = what == CSPARSE_REDUCE_MIN || what == CSPARSE_REDUCE_ARGMIN ? 1 : -1;
    if (what == CSPARSE_REDUCE_MIN || what == CSPARSE_REDUCE_MAX)
        return line.first[dense_position(line, sign) * line.step];
    if (what == CSPARSE_REDUCE_ARGMIN || what == CSPARSE_REDUCE_ARGMAX)
        return (double)dense_position(line, sign);
    double complex sum = 0, product = 1;
    double nonzeros = 0, magnitudes = 0, largest = 0, squares = 0;
    bool finite = true;
    for (int64_t i = 0; i < line.count; i++) {
        const double complex x = line.first[i * line.step];
        if (x == 0)
            continue;
        const double magnitude = has_nan(x) ? NAN : cabs(x);
        sum += x;
        product *= what == CSPARSE_REDUCE_PRODUCT ? x : 1;
        finite &= is_finite(x);
        nonzeros++;
        magnitudes += magnitude;
        largest = larger(largest, magnitude);
        squares += magnitude * magnitude;
    }
    const bool full = nonzeros == (double)line.count;
    const double complex results[REDUCTION_COUNT] = {
        [CSPARSE_REDUCE_SUM] = sum,
        [CSPARSE_REDUCE_STORED] = sum, /* over a matrix of counts */
        [CSPARSE_REDUCE_PRODUCT] = finite ? (full ? product : 0) : NAN,
        [CSPARSE_REDUCE_NONZERO] = nonzeros,
        [CSPARSE_REDUCE_ANY] = nonzeros > 0,
        [CSPARSE_REDUCE_ALL] = full,
        [CSPARSE_REDUCE_NORM_1] = magnitudes,
        [CSPARSE_REDUCE_NORM_INF] = largest,
        [CSPARSE_REDUCE_FROBENIUS] = sqrt(squares)};
    return results[what];
}

static double complex expected_result(csparse_reduction what, csparse_axis axis,
                                      const double complex *dense, const csparse_info *info,
                                      int64_t i)
{
    const bool is_matrix_norm = what == CSPARSE_REDUCE_NORM_1 || what == CSPARSE_REDUCE_NORM_INF;
    if (axis != CSPARSE_WHOLE_MATRIX || !is_matrix_norm)
        return dense_result(what, elements_of(dense, info, axis, i));
    const csparse_axis along =
        what == CSPARSE_REDUCE_NORM_1 ? CSPARSE_EACH_COLUMN : CSPARSE_EACH_ROW;
    double norm = 0;
    for (int64_t line = 0; line < count_results(info, along); line++)
        norm = larger(norm, creal(dense_result(CSPARSE_REDUCE_NORM_1,
                                               elements_of(dense, info, along, line))));
    return norm;
}

/* The tests' values add up exactly, so only products and norms may round. */
static void assert_close(csparse_reduction what, csparse_axis axis, csparse_type type, int64_t i,
                         double complex found, double complex expected)
{
    const bool rounds = what == CSPARSE_REDUCE_PRODUCT || what >= CSPARSE_REDUCE_NORM_1;
    const double tolerance = !rounds ? 0 : is_single(type) ? 2e-7 : 1e-11;
    if (is_single(type))
        expected = (float complex)expected;
    if (found == expected || (has_nan(found) && has_nan(expected)) ||
        (what == CSPARSE_REDUCE_PRODUCT && !is_finite(found) && !is_finite(expected)) ||
        (is_finite(expected) && cabs(found - expected) <= tolerance * cabs(expected)))
        return;
    fail_test(__FILE__, __LINE__,
              "reduction %d, axis %d: result %" PRId64 " is %.17g%+.17gi, expected %.17g%+.17gi",
              what, axis, i, creal(found), cimag(found), creal(expected), cimag(expected));
}

/* The results, for the caller to free. They are written over poison, and before more of it. */
static void *reduced(csparse_reduction what, csparse_axis axis, const csparse_matrix *matrix,
                     csparse_place place)
{
    const csparse_info info = csparse_get_info(matrix);
    const csparse_type type = type_of_results(what, info.value_type);
    const int64_t count = count_results(&info, axis);
    const size_t size = (size_t)count * csparse_type_size(type);
    uint8_t *bytes = memset(test_new(size + 1, 1), POISON, size + 1);
    void *out = place_upload(place, bytes, size + 1);
    free(bytes);
    assert_ok(
        csparse_reduce(csparse_vector(type, out, count, place), matrix, what, axis, place.stream));
    bytes = place_download(place, out, size + 1);
    place_free(place, out);
    assert_equal(bytes[size], POISON);
    return bytes;
}

static bool is_defined(csparse_reduction what, csparse_axis axis, const csparse_info *info)
{
    const bool empty = (axis != CSPARSE_EACH_ROW && info->rows == 0) ||
                       (axis != CSPARSE_EACH_COLUMN && info->cols == 0);
    return !empty || what < CSPARSE_REDUCE_MIN || what > CSPARSE_REDUCE_ARGMAX;
}

/* The host is held to dense arithmetic, and a GPU to the host. */
static void check_reductions(const reference *r, csparse_place place)
{
    const csparse_place host = csparse_host(NULL);
    const bool on_gpu = place.memory != host.memory;
    reference pattern = *r;
    pattern.info.value_type = CSPARSE_PATTERN;
    double complex *dense = on_gpu ? NULL : reference_dense(r);
    double complex *counts = on_gpu ? NULL : reference_dense(&pattern);
    csparse_matrix *matrix = matrix_from(r, place), *on_host = matrix_from(r, host);
    for (int number = 0; number < REDUCTION_COUNT * AXIS_COUNT; number++) {
        const csparse_reduction what = (csparse_reduction)(number / AXIS_COUNT);
        const csparse_axis axis = (csparse_axis)(number % AXIS_COUNT);
        if (!is_defined(what, axis, &r->info))
            continue;
        const csparse_type type = type_of_results(what, r->info.value_type);
        const double complex *source = what == CSPARSE_REDUCE_STORED ? counts : dense;
        void *found = reduced(what, axis, matrix, place);
        void *hosts = on_gpu ? reduced(what, axis, on_host, host) : NULL;
        for (int64_t i = 0; i < count_results(&r->info, axis); i++)
            assert_close(what, axis, type, i, get_value(found, type, i),
                         on_gpu ? get_value(hosts, type, i)
                                : expected_result(what, axis, source, &r->info, i));
        if (what == CSPARSE_REDUCE_PRODUCT) { /* whose bits show the order of the arithmetic */
            void *again = reduced(what, axis, matrix, place);
            assert_bytes(again, found,
                         (size_t)count_results(&r->info, axis) * csparse_type_size(type));
            free(again);
        }
        free(found);
        free(hosts);
    }
    assert_matches(matrix, r);
    csparse_destroy(matrix);
    csparse_destroy(on_host);
    free(dense);
    free(counts);
}

static void check_recipe(recipe how, csparse_place place)
{
    set_recipe_case("random", how);
    reference r = reference_random(how);
    check_reductions(&r, place);
    reference_free(&r);
}

static void check_storage(csparse_place place)
{
    static const recipe shapes[] = {{.rows = 0, .cols = 0},
                                    {.rows = 0, .cols = 3},
                                    {.rows = 3, .cols = 0},
                                    {.rows = 4, .cols = 5},
                                    {.rows = 1, .cols = 1, .nnz = 3},
                                    {.rows = 9, .cols = 4, .nnz = 20, .canonical = true},
                                    {.rows = 5, .cols = 6, .nnz = 30, .canonical = true},
                                    {.rows = 23, .cols = 37, .nnz = 150}};
    for (size_t shape = 0; shape < sizeof shapes / sizeof *shapes; shape++)
        for (int i = 0; i < STRUCTURE_COUNT * (shapes[shape].nnz > 3 ? TYPE_COUNT : 1); i++) {
            recipe how = with_structure(shapes[shape], i % STRUCTURE_COUNT);
            how.value_type = types[(i + i / STRUCTURE_COUNT) % TYPE_COUNT];
            how.seed = (uint64_t)i;
            check_recipe(how, place);
        }
}

static void check_descriptors(csparse_place place)
{
    for (int i = 0; i < SETTINGS_COUNT * TYPE_COUNT; i++) {
        recipe how = {
            .rows = 7, .cols = 7, .nnz = 40, .canonical = i % 5 == 0, .seed = (uint64_t)i};
        how = with_structure(with_settings(how, i / TYPE_COUNT), i * 7 / 3 % STRUCTURE_COUNT);
        how.value_type = types[i % TYPE_COUNT];
        if (how.settings.kind == CSPARSE_TRIANGULAR)
            how.cols += i % 3 - 1;
        check_recipe(how, place);
    }
}

/* Near 1 or -1, so that long products stay in range. Some lines keep to one sign, for their
 * implicit zeros to win. */
static double complex line_value(int64_t line, bool special, uint64_t *state)
{
    static const double specials[] = {0.0, -0.0, 0.0, INFINITY, -INFINITY, NAN};
    double parts[2] = {1 + (double)(random_below(state, 512) - 256) / 65536,
                       (double)random_below(state, 3) / 256};
    if (line % 3 == 2 ? random_below(state, 2) : line % 3)
        parts[0] = -parts[0];
    if (special) {
        parts[0] = parts[1] = 0;
        parts[random_below(state, 3) / 2] = specials[random_below(state, line % 2 ? 3 : 6)];
    }
    return __builtin_complex(parts[0], parts[1]);
}

/* Canonical lines of these lengths, each with its implicit zeros in one run. */
static void check_lines(recipe how, const int64_t *lengths, int64_t lines, bool specials,
                        csparse_place place)
{
    int64_t across = 0;
    for (int64_t line = 0; line < lines; line++) {
        how.nnz += lengths[line];
        across = lengths[line] > across ? lengths[line] : across;
    }
    how.rows = how.layout == CSPARSE_CSC ? across : lines;
    how.cols = how.layout == CSPARSE_CSC ? lines : across;
    set_recipe_case(specials ? "lines with special values" : "lines", how);
    reference r = reference_random(how);
    for (int64_t line = 0, k = 0; line < lines; line++) {
        const int64_t length = lengths[line], gap = random_below(&how.seed, length + 1);
        for (int64_t i = 0; i < length; i++, k++) {
            const bool special = specials && random_below(&how.seed, length + 1) < 2;
            put_index(r.indices, r.info.index_type, k,
                      i + (i < gap ? 0 : across - length) + how.settings.base);
            put_value(r.values, r.info.value_type, k, line_value(line, special, &how.seed));
        }
        put_index(r.offsets, r.info.offset_type, line + 1, k + how.settings.base);
    }
    check_reductions(&r, place);
    reference_free(&r);
}

static void check_lengths(csparse_place place)
{
    static const int64_t edges[] = {0,    31, 32,   33,   0, 0, 1023, 1024, 1025, 3000, 1,
                                    3000, 2,  2999, 3000, 3, 4, 5,    127,  128,  129,  0};
    for (int i = 0; i < 2 * TYPE_COUNT; i++) {
        recipe how = with_structure((recipe){.seed = (uint64_t)i}, i * 5 % STRUCTURE_COUNT);
        how.value_type = types[i / 2];
        check_lines(how, edges, sizeof edges / sizeof *edges, false, place);
        check_lines(how, edges, sizeof edges / sizeof *edges, true, place);
    }
    static const int64_t alone[] = {31, 32, 33, 1023, 1024, 1025, 3000};
    for (size_t i = 0; i < sizeof alone / sizeof *alone; i++)
        check_lines((recipe){.seed = i}, &alone[i], 1, false, place);
}

static void check_large(csparse_place place)
{
    check_lines((recipe){.seed = 1}, (int64_t[]){0, 140000, 70001}, 3, false, place);
    check_recipe((recipe){.rows = 3000, .cols = 70, .nnz = 140000}, place);
}

static double whole_result(csparse_reduction what, csparse_layout layout, double a, double b,
                           csparse_place place)
{
    /* A 2 x 2 diagonal, or as CSC the first of two columns in a tall matrix. */
    const bool tall = layout == CSPARSE_CSC;
    const recipe how = {.rows = tall ? INT32_MAX : 2, .cols = 2, .nnz = 2, .layout = layout};
    reference r = reference_literal(how, (int64_t[]){0, tall ? 2 : 1, 2}, (int64_t[]){0, 1},
                                    (double[]){a, b});
    csparse_matrix *matrix = matrix_from(&r, place);
    double result = -1;
    assert_ok(csparse_reduce(csparse_host_vector(CSPARSE_F64, &result, 1), matrix, what,
                             CSPARSE_WHOLE_MATRIX, place.stream));
    csparse_destroy(matrix);
    reference_free(&r);
    return result;
}

static void check_extremes(csparse_place place)
{
    for (int exponent = -1074; exponent <= 1021; exponent += 5) {
        set_case("3 and 4 times 2^%d", exponent);
        const double unit = ldexp(1, exponent);
        assert_true(whole_result(CSPARSE_REDUCE_FROBENIUS, CSPARSE_CSR, 3 * unit, -4 * unit,
                                 place) == 5 * unit);
    }
    for (int exponent = -470; exponent <= 470; exponent += 940) {
        set_case("one on each side of 2^%d", exponent);
        const double unit = ldexp(0.3125, exponent);
        assert_true(whole_result(CSPARSE_REDUCE_FROBENIUS, CSPARSE_CSR, 3 * unit, 4 * unit,
                                 place) == 5 * unit);
    }
    set_case("nothing but infinities");
    reference r = reference_literal((recipe){.rows = 2, .cols = 2, .nnz = 4}, (int64_t[]){0, 2, 4},
                                    (int64_t[]){0, 1, 0, 1},
                                    (double[]){INFINITY, INFINITY, -INFINITY, -INFINITY});
    check_reductions(&r, place);
    reference_free(&r);
    set_case("implicit zeros");
    assert_true(whole_result(CSPARSE_REDUCE_PRODUCT, CSPARSE_CSR, 1e300, 1e300, place) == 0);
    assert_true(isnan(whole_result(CSPARSE_REDUCE_PRODUCT, CSPARSE_CSR, 1, INFINITY, place)));
    assert_true(whole_result(CSPARSE_REDUCE_MIN, CSPARSE_CSC, 7, 0, place) == 0);
}

#define IN_BOTH_PLACES(name, check)                                                                \
    Test(reduce, name)                                                                             \
    {                                                                                              \
        check(csparse_host(NULL));                                                                 \
    }                                                                                              \
    Test(gpu_reduce, name)                                                                         \
    {                                                                                              \
        check(require_gpu());                                                                      \
    }

IN_BOTH_PLACES(takes_every_storage_and_empty_shapes, check_storage)
IN_BOTH_PLACES(honours_descriptors, check_descriptors)
IN_BOTH_PLACES(takes_lines_around_warp_and_block_edges, check_lengths)
IN_BOTH_PLACES(joins_the_parts_of_large_matrices, check_large)
IN_BOTH_PLACES(keeps_extreme_values_in_range, check_extremes)

Test(gpu_reduce, takes_millions_of_mostly_empty_rows)
{
    check_recipe((recipe){.rows = 2000000, .cols = 9, .nnz = 300000}, require_gpu());
}

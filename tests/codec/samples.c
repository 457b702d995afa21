#include "tests/codec/samples.h"

#include <stdio.h>

static uint64_t scrambled(uint64_t number)
{
    return next_random(&number);
}

static uint64_t printed(uint64_t noise, uint64_t seed)
{
    static const int spans[] = {1, 9, 70}; /* of the exponents; the last leaves the exact powers */
    char text[40];
    snprintf(text, sizeof text, "%s%" PRIu64 "e%d", noise % 2 ? "-" : "", noise / 2 % 100000,
             -(int)(noise >> 40) % spans[seed % COUNT_OF(spans)]);
    const double number = strtod(text, NULL);
    memcpy(&noise, &number, sizeof noise);
    return noise;
}

static uint64_t word_of(distribution which, uint64_t i, size_t size, uint64_t seed)
{
    const uint64_t noise = scrambled(seed << 32 | i), top = (uint64_t)1 << (8 * size - 1);
    const uint64_t extremes[] = {0, 1, top - 1, top, top + 1, UINT64_MAX, ~(noise >> 60)};
    const bool rare = noise % 301 == 0;
    switch (which) {
    case VALUES_CONSTANT:
        return scrambled(seed);
    case VALUES_FEW:
        return scrambled(noise % 5);
    case VALUES_MANY:
        return scrambled(noise % 3000);
    case VALUES_PERIODIC:
        return rare ? noise : scrambled(i % (2 + seed % 97));
    case VALUES_RISING:
        return top - 1000 + 3 * i + noise % 3;
    case VALUES_SMALL:
        return rare ? noise : noise % 200 - 100;
    case VALUES_EXTREME:
        return extremes[noise % COUNT_OF(extremes)];
    case VALUES_PRINTED:
        return rare ? (noise & 8 ? noise : extremes[noise % 5] ^ (uint64_t)0x7ff << 52)
                    : printed(noise, seed);
    case VALUES_ALIKE:
        return (scrambled(noise % 700) + noise / 700 % 40) ^ (noise >> 63) * top;
    case VALUES_CHANGING:
        return word_of((distribution)(i / 1777 % VALUES_CHANGING), i, size, seed);
    default:
        return noise;
    }
}

void distribute(reference *r, distribution which, uint64_t seed)
{
    const csparse_type type = r->info.value_type;
    const size_t size = csparse_type_size(type) / (type >= CSPARSE_C64 ? 2 : 1);
    const size_t bytes = reference_sizes(r).values;
    for (size_t i = 0; i * size < bytes; i++) {
        const uint64_t word = word_of(which, i, size, seed);
        memcpy((uint8_t *)r->values + i * size, &word, size);
    }
}

reference reference_stencil(recipe how, int64_t side)
{
    how.rows = how.cols = side * side;
    how.nnz = 5 * how.rows - 4 * side;
    int64_t *offsets = test_new((size_t)how.rows + 1, sizeof *offsets);
    int64_t *indices = test_new((size_t)how.nnz, sizeof *indices);
    double *values = test_new((size_t)how.nnz, sizeof *values);
    int64_t k = 0;
    offsets[0] = how.settings.base;
    for (int64_t row = 0; row < how.rows; row++) {
        const int64_t steps[] = {-side, -1, 0, 1, side};
        const bool inside[] = {row >= side, row % side > 0, true, row % side < side - 1,
                               row + side < how.rows};
        for (size_t i = 0; i < COUNT_OF(steps); i++)
            if (inside[i]) {
                indices[k] = row + steps[i] + how.settings.base;
                values[k++] = steps[i] ? 1 : 4;
            }
        offsets[row + 1] = k + how.settings.base;
    }
    const reference r = reference_literal(how, offsets, indices, values);
    free(offsets);
    free(indices);
    free(values);
    return r;
}

reference reference_mesh(recipe how, int64_t rows)
{
    enum {
        LONGEST = 24
    };
    uint64_t state = how.seed;
    int64_t *offsets = test_new((size_t)rows + 1, sizeof *offsets);
    int64_t *indices = test_new((size_t)rows * LONGEST, sizeof *indices), *row = indices;
    offsets[0] = how.settings.base;
    for (int64_t i = 0, length = 0; i < rows; i++, row += length) {
        const int64_t kind = i % 64 ? random_below(&state, 6) : 0;
        length = kind ? length : 1 + random_below(&state, LONGEST);
        for (int64_t k = 0; k < length; k++)
            row[k] = kind ? row[k - length] + (kind < 3 ? 1 : random_below(&state, 4))
                          : (k ? row[k - 1] : i + 1) + 1 + random_below(&state, 3000);
        offsets[i + 1] = offsets[i] + length;
    }
    how.rows = how.cols = rows + (int64_t)4000 * LONGEST;
    *(how.layout == CSPARSE_CSC ? &how.cols : &how.rows) = rows;
    how.nnz = row - indices;
    double *zeros = test_new((size_t)how.nnz, sizeof *zeros);
    const reference r = reference_literal(how, offsets, indices, zeros);
    free(offsets);
    free(indices);
    free(zeros);
    return r;
}

reference reference_sample(int number)
{
    uint64_t state = (uint64_t)number;
    recipe how = with_storage((recipe){.seed = state}, number * 13 % STORAGE_COUNT);
    const int64_t most = number % 23 == 0 ? 150000 : (int64_t)16 << random_below(&state, 11);
    const int64_t widest = how.index_type == CSPARSE_I64 ? INT64_MAX - 1 : INT32_MAX - 1;
    const int64_t lines = 1 + random_below(&state, random_below(&state, 4) ? most / 4 : 3);
    const int64_t across = random_below(&state, 4) ? 1 + random_below(&state, most) : widest;
    how.rows = how.layout == CSPARSE_CSR ? lines : across;
    how.cols = how.layout == CSPARSE_CSR ? across : lines;
    how.nnz = most / 2 + random_below(&state, most / 2);
    how.canonical = how.nnz / lines < across && random_below(&state, 2);
    const int64_t shape = random_below(&state, 5);
    reference r = shape == 0   ? reference_stencil(how, 2 + most % 1000 / 12 + most / 1500)
                  : shape == 1 ? reference_mesh(how, most / 16)
                               : reference_random(how);
    distribute(&r, (distribution)(number % DISTRIBUTION_COUNT), (uint64_t)number);
    set_case("sample %d", number);
    return r;
}

csparse_write_options compressing(csparse_compression mode, csparse_place place)
{
    csparse_write_options options = writing_from(place);
    options.compression = mode;
    return options;
}

blob compressed_message(const reference *r, csparse_compression mode)
{
    csparse_matrix *matrix = matrix_from(r, csparse_host(NULL));
    const csparse_write_options options = compressing(mode, csparse_host(NULL));
    const blob message = message_of(matrix, &options);
    csparse_destroy(matrix);
    return message;
}

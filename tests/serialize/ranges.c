/* Ranges of rows and columns of a file. */
#include "tests/support/forge.h"
#include "tests/support/gpu.h"
#include "tests/support/transports.h"

#include <stdio.h>
#include <unistd.h>

TEST_SUITE(ranges);
TEST_SUITE(gpu_ranges);

enum {
    CHUNK = 65536
};

static csparse_status load_along(csparse_matrix **out, csparse_layout along, const char *path,
                                 int64_t first, int64_t end, const csparse_read_options *options)
{
    return (along == CSPARSE_CSR ? csparse_load_rows : csparse_load_cols)(out, path, first, end,
                                                                          options);
}

static void check_lines(const char *path, const reference *r, int64_t first, int64_t end,
                        const csparse_read_options *options)
{
    reference expected = reference_lines(r, first, end);
    csparse_matrix *part;
    assert_ok(load_along(&part, r->info.layout, path, first, end, options));
    assert_matches(part, &expected);
    csparse_destroy(part);
    reference_free(&expected);
}

static const char *forged(const reference *r, forgery how)
{
    const char *path = temp_path("forged.csp");
    const blob message = forge(r, how);
    write_file(path, message.data, message.size);
    free(message.data);
    return path;
}

static void check_every_range(csparse_place place)
{
    const csparse_read_options options = reading_into(place);
    for (int number = 0; number < 16; number++) {
        recipe how =
            with_structure((recipe){.rows = 9, .cols = 8, .nnz = 30, .any_bits = true}, number);
        how.value_type = (csparse_type)(CSPARSE_PATTERN + number);
        set_recipe_case("tiny chunks", how);
        reference r = reference_random(how);
        const char *path =
            forged(&r, (forgery){.chunk = 1 + number % 4,
                                 .chunks_per_segment = 1 + number % 3,
                                 .interleave = number % 2,
                                 .filler = number % 5 ? "{is:filler optional:true}" : NULL});
        for (int64_t first = 0; first <= reference_major(&r); first++)
            for (int64_t end = first; end <= reference_major(&r); end++)
                check_lines(path, &r, first, end, &options);
        reference_free(&r);
    }
}

/* One entry in each row, so that the edges of all three arrays' chunks fall on known rows. */
static reference long_diagonal(int64_t rows)
{
    reference r = reference_random((recipe){.rows = rows, .cols = 1000, .nnz = rows});
    for (int64_t i = 0; i <= rows; i++)
        put_index(r.offsets, CSPARSE_I32, i, i);
    return r;
}

static void check_edges(csparse_place place)
{
    const int64_t chunk = CHUNK, rows = 9 * chunk + 5;
    const int64_t ranges[][2] = {{0, rows},
                                 {0, chunk + 1},
                                 {chunk - 1, chunk},
                                 {chunk, 3 * chunk},
                                 {chunk + 1, 4 * chunk - 1},
                                 {8 * chunk - 1, 8 * chunk + 1},
                                 {8 * chunk, rows},
                                 {rows, rows}};
    reference r = long_diagonal(rows);
    csparse_read_options options = reading_into(place);
    options.threads = 3;
    for (csparse_compression mode = CSPARSE_COMPRESS_NONE; mode <= CSPARSE_COMPRESS_SMALL; mode++) {
        const char *path = file_of_reference(&r, mode);
        for (size_t i = 0; i < COUNT_OF(ranges); i++) {
            set_case("mode %d, range %zu", (int)mode, i);
            check_lines(path, &r, ranges[i][0], ranges[i][1], &options);
        }
    }
    reference_free(&r);
}

static void check_conversions(csparse_place place)
{
    for (int number = 0; number < STRUCTURE_COUNT * STRUCTURE_COUNT; number++) {
        recipe from = with_structure((recipe){.rows = 20, .cols = 20, .nnz = 150}, number);
        recipe to = with_structure(from, number / STRUCTURE_COUNT);
        to.layout = from.layout;
        to.value_type = CSPARSE_C64;
        from.value_type = number % 5 ? CSPARSE_F32 : CSPARSE_PATTERN;
        set_recipe_case("converted", to);
        reference stored = reference_random(from), expected = reference_random(to);
        for (int64_t k = 0; k < from.nnz; k++)
            put_value(expected.values, to.value_type, k,
                      get_value(stored.values, from.value_type, k));
        csparse_read_options options = reading_into(place);
        options.offset_type = to.offset_type;
        options.index_type = to.index_type;
        options.value_type = to.value_type;
        options.base = to.settings.base ? CSPARSE_BASE_ONE : CSPARSE_BASE_ZERO;
        check_lines(forged(&stored, (forgery){.chunk = 7}), &expected, 5, 17, &options);
        reference_free(&stored);
        reference_free(&expected);
    }
}

static void check_like_slice(const char *path, const reference *r, csparse_layout along,
                             int64_t first, int64_t end, csparse_place place)
{
    const csparse_read_options options = reading_into(place);
    csparse_matrix *whole = matrix_from(r, csparse_host(NULL)), *slice, *part;
    assert_ok(along == CSPARSE_CSR
                  ? csparse_slice(&slice, whole, first, end, 0, r->info.cols, NULL)
                  : csparse_slice(&slice, whole, 0, r->info.rows, first, end, NULL));
    reference expected = reference_of(slice);
    assert_ok(load_along(&part, along, path, first, end, &options));
    assert_matches(part, &expected);
    assert_equal(csparse_get_arrays(part).place.memory, place.memory);
    reference_free(&expected);
    csparse_destroy(whole);
    csparse_destroy(slice);
    csparse_destroy(part);
}

static void check_settings(csparse_place place)
{
    const csparse_type types[] = {CSPARSE_C128, CSPARSE_PATTERN, CSPARSE_I16, CSPARSE_C64,
                                  CSPARSE_F64};
    for (int number = 0; number < SETTINGS_COUNT * STRUCTURE_COUNT; number++) {
        recipe how = with_settings((recipe){.rows = 13, .cols = 13, .nnz = 70}, number);
        how = with_structure(how, number / SETTINGS_COUNT);
        how.value_type = types[number % 5];
        if (how.settings.kind == CSPARSE_GENERAL || how.settings.kind == CSPARSE_TRIANGULAR)
            how.cols += 2 * (number % 3 - 1);
        set_recipe_case("scanned", how);
        reference r = reference_random(how);
        const char *path = forged(&r, (forgery){.chunk = 5, .interleave = true});
        for (csparse_layout along = CSPARSE_CSR; along <= CSPARSE_CSC; along++) {
            check_like_slice(path, &r, along, 3, 9, place);
            check_like_slice(path, &r, along, 4, 4, place);
            check_like_slice(path, &r, along, 0, along == CSPARSE_CSR ? how.rows : how.cols, place);
        }
        reference_free(&r);
    }
}

Test(ranges, every_range_of_any_chunks_and_segments)
{
    check_every_range(csparse_host(NULL));
}

Test(ranges, are_clipped_at_chunk_and_segment_edges)
{
    check_edges(csparse_host(NULL));
}

Test(ranges, are_converted)
{
    check_conversions(csparse_host(NULL));
}

Test(ranges, mean_what_a_slice_does)
{
    check_settings(csparse_host(NULL));
}

Test(gpu_ranges, load_onto_the_device)
{
    const csparse_place gpu = require_gpu();
    check_every_range(gpu);
    check_edges(gpu);
    check_conversions(gpu);
    check_settings(gpu);
}

Test(ranges, a_scan_goes_on_past_what_it_holds_in_memory)
{
    reference r = reference_random((recipe){.rows = 1100000,
                                            .cols = 1100000,
                                            .nnz = 1200000,
                                            .value_type = CSPARSE_I8,
                                            .settings.kind = CSPARSE_SYMMETRIC});
    check_like_slice(file_of_reference(&r, CSPARSE_COMPRESS_FAST), &r, CSPARSE_CSR, 1000000,
                     1090000, csparse_host(NULL));
    reference_free(&r);
}

Test(ranges, bad_ones_are_refused_and_the_limit_is_the_parts)
{
    reference r = long_diagonal(1000);
    const char *path = file_of_reference(&r, CSPARSE_COMPRESS_NONE);
    csparse_matrix *part;
    assert_fails(csparse_load_rows(&part, path, -1, 2, NULL), CSPARSE_BAD_ARGUMENT, "rows [-1, 2)");
    assert_fails(csparse_load_rows(&part, path, 3, 2, NULL), CSPARSE_BAD_ARGUMENT, "rows [3, 2)");
    assert_fails(csparse_load_cols(&part, path, 0, 1001, NULL), CSPARSE_BAD_ARGUMENT, "columns");
    assert_fails(csparse_load_rows(NULL, path, 0, 1, NULL), CSPARSE_BAD_ARGUMENT, "out");
    csparse_read_options options = CSPARSE_READ_OPTIONS_INIT;
    options.max_bytes = 11 * 4 + 10 * 12;
    check_lines(path, &r, 500, 510, &options);
    assert_fails(csparse_load_rows(&part, path, 500, 511, &options), CSPARSE_OVER_LIMIT,
                 "max_bytes");
    options.max_bytes = 5000;
    assert_fails(csparse_load_cols(&part, path, 0, 900, &options), CSPARSE_OVER_LIMIT, "max_bytes");
    assert_true(part == NULL);
    reference_free(&r);
}

Test(ranges, come_from_named_entries_blocks_and_pipes)
{
    reference first = reference_example(CSPARSE_CSC), r = long_diagonal(50);
    csparse_matrix *other = matrix_from(&first, csparse_host(NULL)),
                   *matrix = matrix_from(&r, csparse_host(NULL));
    const char *path = temp_path("two.csp");
    csparse_write_options named = CSPARSE_WRITE_OPTIONS_INIT;
    named.name = "grown";
    csparse_writer *file;
    assert_ok(csparse_writer_open(&file, path, NULL));
    assert_ok(csparse_writer_add(file, other, NULL));
    assert_ok(csparse_writer_begin(file, &r.info, &named));
    assert_ok(csparse_writer_append(file, matrix, NULL));
    assert_ok(csparse_writer_commit(file));
    csparse_writer_destroy(file);
    csparse_read_options options = CSPARSE_READ_OPTIONS_INIT;
    check_lines(path, &first, 1, 3, &options);
    options.name = "grown";
    check_lines(path, &r, 7, 30, &options);

    int ends[2];
    char name[32];
    open_ends(BY_PIPE, ends);
    assert_ok(csparse_send(matrix, ends[1], &named));
    (void)snprintf(name, sizeof name, "/dev/fd/%d", ends[0]);
    check_lines(name, &r, 7, 30, &options);
    close(ends[0]);
    close(ends[1]);

    csparse_matrix *part;
    options.name = "absent";
    assert_fails(csparse_load_rows(&part, path, 0, 1, &options), CSPARSE_NOT_FOUND, "absent");
    csparse_destroy(other);
    csparse_destroy(matrix);
    reference_free(&first);
    reference_free(&r);
}

Test(ranges, damage_is_caught_or_lies_outside)
{
    reference r = long_diagonal(12);
    const blob message = forge(&r, (forgery){.chunk = 2, .chunks_per_segment = 2, .align = 8});
    const char *path = temp_path("damaged.csp");
    size_t unread = 0;
    for (size_t at = 0; at < message.size; at += (size_t)case_step()) {
        set_case("byte %zu", at);
        csparse_matrix *part;
        message.data[at] ^= (uint8_t)(1 << at % 8);
        write_file(path, message.data, message.size);
        message.data[at] ^= (uint8_t)(1 << at % 8);
        assert_true(csparse_load_rows(&part, path, 0, 12, NULL) != CSPARSE_OK);
        assert_true(csparse_map(&part, path, NULL) != CSPARSE_OK);
        if (csparse_load_rows(&part, path, 5, 7, NULL) == CSPARSE_OK) {
            check_lines(path, &r, 5, 7, NULL);
            csparse_destroy(part);
            unread++;
        }
        write_file(path, message.data, at);
        assert_fails(csparse_load_rows(&part, path, 5, 7, NULL), CSPARSE_TRUNCATED, "");
    }
    assert_true(unread * (size_t)case_step() > message.size / 3);
    free(message.data);
    reference_free(&r);
}

Test(ranges, segments_must_be_the_ones_listed)
{
    reference r = long_diagonal(12);
    csparse_matrix *part;
    for (int i = 1; i <= 10; i++) {
        set_case("segment %d", i);
        assert_fails(csparse_load_rows(&part,
                                       forged(&r, (forgery){.chunk = 4, .dropped_segment = i}), 0,
                                       1, NULL),
                     CSPARSE_CORRUPT, "");
        assert_fails(csparse_load_rows(&part,
                                       forged(&r, (forgery){.chunk = 4, .repeated_segment = i}), 0,
                                       1, NULL),
                     CSPARSE_CORRUPT, "");
    }
    for (int i = 1; i <= 12 * 24; i++) {
        set_case("table byte %d", i);
        assert_true(csparse_load_rows(&part,
                                      forged(&r, (forgery){.chunk = 4, .spoiled_table_byte = i}), 0,
                                      12, NULL) != CSPARSE_OK);
    }

    set_case("a stale segment, valid in itself");
    const blob old = forge(&r, (forgery){.chunk = 4});
    put_value(r.values, CSPARSE_F64, 5, 77);
    const blob fresh = forge(&r, (forgery){.chunk = 4});
    const uint8_t *value = memmem(fresh.data, fresh.size, (double *)r.values + 5, sizeof(double));
    assert_true(value != NULL);
    memcpy(fresh.data, old.data, (size_t)(value - fresh.data) + sizeof(double));
    const char *path = temp_path("stale.csp");
    write_file(path, fresh.data, fresh.size);
    assert_fails(csparse_load_rows(&part, path, 5, 6, NULL), CSPARSE_CORRUPT, "directory");
    free(old.data);
    free(fresh.data);
    reference_free(&r);
}

Test(ranges, bad_structure_under_good_checksums_is_caught)
{
    for (int64_t at = 4; at <= 8; at++)
        for (int64_t wrong = 0; wrong <= 12; wrong += 12) {
            if ((at == 4 && wrong == 0) || (at == 8 && wrong == 12))
                continue; /* the range is then valid in itself */
            set_case("offsets[%" PRId64 "] = %" PRId64, at, wrong);
            reference r = long_diagonal(12);
            csparse_matrix *part;
            put_index(r.offsets, CSPARSE_I32, at, wrong);
            const char *path = forged(&r, (forgery){.chunk = 1});
            assert_fails(csparse_load_rows(&part, path, 4, 8, NULL), CSPARSE_CORRUPT, "never fall");
            assert_fails(csparse_load_cols(&part, path, 4, 8, NULL), CSPARSE_CORRUPT, "never fall");
            put_index(r.offsets, CSPARSE_I32, at, at);
            put_index(r.indices, CSPARSE_I32, 5, 1000);
            path = forged(&r, (forgery){.chunk = 3});
            assert_fails(csparse_load_rows(&part, path, 4, 8, NULL), CSPARSE_CORRUPT, "indices[5]");
            assert_fails(csparse_map(&part, path, NULL), CSPARSE_CORRUPT, "indices[5]");
            reference_free(&r);
        }
}

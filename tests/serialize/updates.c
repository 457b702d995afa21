/* New values for a matrix that exists. */
#include "tests/support/gpu.h"
#include "tests/support/transports.h"

#include <unistd.h>

TEST_SUITE(updates);
TEST_SUITE(gpu_updates);

static const recipe large = {.rows = 70000, .cols = 70000, .nnz = 600000};

static csparse_write_options values_from(csparse_place place)
{
    csparse_write_options options = writing_from(place);
    options.values_only = 1;
    return options;
}

static void step(reference *r, int number)
{
    for (int64_t k = 0; k < r->info.nnz; k++)
        put_value(r->values, r->info.value_type, k, (double)((k + number) % 97));
}

static void update_by(transport way, csparse_matrix *to, const csparse_matrix *from,
                      csparse_place place)
{
    csparse_write_options write = values_from(place);
    write.compression = (csparse_compression)(1 + way % 2);
    const csparse_read_options read = reading_into(place);
    if (way == BY_FILE) {
        assert_ok(csparse_save(from, temp_path("values.csp"), &write));
        assert_ok(csparse_load_values(to, temp_path("values.csp"), &read));
    } else if (way < BY_PIPE) {
        const blob message = message_of(from, &write);
        assert_ok(
            way == BY_CALLBACKS
                ? csparse_read_values(to, read_from_blob, &(blob_reader){message, 0, 4099}, &read)
                : csparse_deserialize_values(to, message.data, message.size, &read));
        free(message.data);
    } else {
        int ends[2];
        open_ends(way, ends);
        sender job = {.matrix = from, .fd = ends[1], .repeats = 1, .options = &write};
        start_sender(&job);
        assert_ok(csparse_recv_values(to, ends[0], &read));
        assert_ok(finish_sender(&job));
        close(ends[0]);
    }
}

static void check_transports(csparse_place place)
{
    reference r = reference_random(large);
    csparse_matrix *to = matrix_from(&r, place);
    const void *values = csparse_get_arrays(to).values;
    for (transport way = 0; way < TRANSPORT_COUNT; way++) {
        set_case("%s", transport_name(way));
        step(&r, (int)way);
        csparse_matrix *from = matrix_from(&r, way % 3 ? place : csparse_host(NULL));
        update_by(way, to, from, place);
        assert_matches(to, &r);
        assert_true(csparse_get_arrays(to).values == values);
        csparse_destroy(from);
    }
    csparse_destroy(to);
    reference_free(&r);
}

static reference literal(recipe how, const int64_t offsets[3], const int64_t indices[3],
                         const double values[3])
{
    const int64_t base = how.settings.base;
    how.rows = how.rows ? how.rows : 2;
    how.cols = how.cols ? how.cols : 2;
    how.nnz = 3;
    return reference_literal(how, (int64_t[]){base, offsets[1] + base, offsets[2] + base},
                             (int64_t[]){indices[0] + base, indices[1] + base, indices[2] + base},
                             values);
}

static const int64_t offsets[] = {0, 2, 3}, indices[] = {0, 1, 1};
static const double old_values[] = {1, 2, 3}, new_values[] = {4, 5, 300};

static blob update_for(reference r, csparse_place place)
{
    const csparse_write_options write = values_from(place);
    csparse_matrix *matrix = matrix_from(&r, place);
    const blob message = message_of(matrix, &write);
    csparse_destroy(matrix);
    reference_free(&r);
    return message;
}

static void check_storages(csparse_place place)
{
    const csparse_read_options read = reading_into(place);
    for (int number = 0; number < STRUCTURE_COUNT; number++) {
        recipe how = with_structure((recipe){0}, number);
        const blob message = update_for(
            literal((recipe){.layout = how.layout}, offsets, indices, new_values), place);
        const csparse_type types[] = {CSPARSE_F64, CSPARSE_F32, CSPARSE_I8};
        for (size_t i = 0; i < COUNT_OF(types); i++) {
            how.value_type = types[i];
            how.settings.kind = CSPARSE_SYMMETRIC;
            set_recipe_case("target", how);
            const bool fits = types[i] != CSPARSE_I8;
            reference before = literal(how, offsets, indices, old_values);
            reference after = literal(how, offsets, indices, fits ? new_values : old_values);
            csparse_matrix *to = matrix_from(&before, place);
            assert_fails(csparse_deserialize_values(to, message.data, message.size, &read),
                         fits ? CSPARSE_OK : CSPARSE_OVER_LIMIT, "");
            assert_matches(to, &after);
            csparse_destroy(to);
            reference_free(&before);
            reference_free(&after);
        }
        free(message.data);
    }
}

static void check_wrong_patterns(csparse_place place)
{
    const reference sent[] = {
        literal((recipe){0}, (int64_t[]){0, 1, 3}, indices, new_values),
        literal((recipe){0}, offsets, (int64_t[]){1, 0, 1}, new_values),
        literal((recipe){.cols = 3}, offsets, indices, new_values),
        literal((recipe){.layout = CSPARSE_CSC}, offsets, indices, new_values),
        reference_random((recipe){.rows = 2, .cols = 2, .nnz = 9}),
        literal((recipe){0}, offsets, indices, new_values)};
    reference before = literal((recipe){0}, offsets, indices, old_values);
    reference after = literal((recipe){0}, offsets, indices, new_values);
    blob stream = message_of_reference(&after);
    for (size_t i = 0; i < COUNT_OF(sent); i++) {
        const blob message = update_for(sent[i], place);
        blob_append(&stream, message.data, message.size);
        free(message.data);
    }
    csparse_matrix *to = matrix_from(&before, place);
    const csparse_read_options read = reading_into(place);
    blob_reader in = {stream, 0, 100};
    assert_fails(csparse_read_values(to, read_from_blob, &in, &read), CSPARSE_NOT_FOUND, "update");
    for (size_t i = 0; i + 1 < COUNT_OF(sent); i++) {
        set_case("sent[%zu]", i);
        assert_fails(csparse_read_values(to, read_from_blob, &in, &read), CSPARSE_BAD_ARGUMENT,
                     "another pattern");
        assert_matches(to, &before);
    }
    assert_ok(csparse_read_values(to, read_from_blob, &in, &read));
    assert_fails(csparse_read_values(to, read_from_blob, &in, &read), CSPARSE_END_OF_STREAM, "");
    assert_matches(to, &after);
    assert_fails(csparse_deserialize_values(NULL, stream.data, stream.size, &read),
                 CSPARSE_BAD_ARGUMENT, "");
    csparse_destroy(to);
    free(stream.data);
    reference_free(&before);
    reference_free(&after);
}

static void check_damage(csparse_place place)
{
    reference r = reference_random(large), next = reference_random(large);
    step(&next, 1);
    const blob message = update_for(next, place);
    csparse_matrix *to = matrix_from(&r, place);
    const csparse_read_options read = reading_into(place);
    for (size_t eighth = 1; eighth <= 8; eighth++) {
        const size_t at = message.size * eighth / 8 - 1;
        set_case("byte %zu", at);
        assert_fails(csparse_deserialize_values(to, message.data, at, &read), CSPARSE_TRUNCATED,
                     "");
        message.data[at] ^= 1;
        assert_fails(csparse_deserialize_values(to, message.data, message.size, &read),
                     CSPARSE_CORRUPT, "");
        message.data[at] ^= 1;
        assert_matches(to, &r);
    }
    csparse_destroy(to);
    free(message.data);
    reference_free(&r);
}

Test(updates, arrive_by_every_transport)
{
    check_transports(csparse_host(NULL));
}

Test(gpu_updates, arrive_by_every_transport)
{
    check_transports(require_gpu());
}

Test(updates, fit_any_width_and_base_and_convert_or_change_nothing)
{
    check_storages(csparse_host(NULL));
}

Test(gpu_updates, fit_any_width_and_base_and_convert_or_change_nothing)
{
    check_storages(require_gpu());
}

Test(updates, the_wrong_pattern_is_refused_and_the_stream_stays_in_step)
{
    check_wrong_patterns(csparse_host(NULL));
}

Test(gpu_updates, the_wrong_pattern_is_refused_and_the_stream_stays_in_step)
{
    check_wrong_patterns(require_gpu());
}

Test(updates, damage_leaves_the_old_values)
{
    check_damage(csparse_host(NULL));
}

Test(gpu_updates, damage_leaves_the_old_values)
{
    check_damage(require_gpu());
}

/* Messages from another writer, whose hashes are all valid. */
#include "tests/support/forge.h"
#include "tests/support/gpu.h"
#include "tests/support/transports.h"

#include <stdio.h>

TEST_SUITE(forged);
TEST_SUITE(gpu_forged);

/* Every reader gives the status, on one thread and on several, and if it is CSPARSE_OK the matrix.
 */
static void check(const reference *r, forgery how, csparse_place place, csparse_status status,
                  const char *words)
{
    const blob message = forge(r, how);
    csparse_read_options options = reading_into(place);
    for (transport way = BY_ODD_MEMORY; way <= BY_CALLBACKS; way++)
        for (options.threads = 1; options.threads <= 4; options.threads += 3) {
            csparse_matrix *matrix;
            assert_fails(read_message(&matrix, message, way, &options), status, words);
            if (matrix)
                assert_matches(matrix, r);
            csparse_destroy(matrix);
        }
    assert_fails(csparse_verify(temp_path("message.csp"), NULL), status, words);
    free(message.data);
}

static void check_legal_cuts(csparse_place place)
{
    const forgery cuts[] = {{.chunk = 1},
                            {.chunk = 7, .chunks_per_segment = 3, .interleave = true, .align = 1},
                            {.chunk = 3, .chunks_per_segment = 4096, .align = 65536},
                            {.chunk = 13, .filler = "{is:note optional:true text:[a {b:#00}]}"}};
    for (int number = 0; number < STORAGE_COUNT; number += 5 * case_step()) {
        const recipe small = {.rows = 17, .cols = 17, .nnz = 50, .any_bits = true};
        const recipe how = with_settings(with_storage(small, number), number);
        set_recipe_case("small", how);
        reference r = reference_random(how);
        check(&r, cuts[number % 4], place, CSPARSE_OK, "");
        reference_free(&r);
    }
    const forgery long_cuts[] = {
        {.chunk = 10007, .chunks_per_segment = 5, .interleave = true, .align = 2},
        {.chunk = 131072, .chunks_per_segment = 64},
        {.chunk = 251, .chunks_per_segment = 4096}};
    reference r = reference_random((recipe){.rows = 300000, .cols = 99, .nnz = 1100000});
    for (size_t i = 0; i < COUNT_OF(long_cuts); i += (size_t)case_step()) {
        set_case("long_cuts[%zu]", i);
        check(&r, long_cuts[i], place, CSPARSE_OK, "");
    }
    reference_free(&r);
}

static void check_bad_element(reference *r, bool offsets, int64_t at, int64_t value, forgery how,
                              csparse_place place)
{
    void *array = offsets ? r->offsets : r->indices;
    const csparse_type type = offsets ? r->info.offset_type : r->info.index_type;
    const int64_t kept = get_index(array, type, at);
    char name[40];
    snprintf(name, sizeof name, "%s[%" PRId64 "]", offsets ? "offsets" : "indices", at);
    set_case("%s = %" PRId64 " as %s, in chunks of %" PRId64, name, value, csparse_type_name(type),
             how.chunk);
    put_index(array, type, at, value);
    const bool is_an_end = offsets && (at == 0 || at == reference_major(r));
    check(r, how, place, CSPARSE_CORRUPT, is_an_end ? "offsets" : name);
    put_index(array, type, at, kept);
}

/* A fall between two chunks or two segments is seen by neither alone. */
static void check_bad_structure(recipe shape, int structure, forgery how, csparse_place place)
{
    reference r = reference_random(with_structure(shape, structure));
    const int64_t base = r.info.settings.base, lines = reference_major(&r), nnz = r.info.nnz;
    const int64_t across = r.info.rows + r.info.cols - lines;
    const int64_t places[] = {how.chunk - 1, how.chunk, how.chunk * how.chunks_per_segment};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const int64_t before = get_index(r.offsets, r.info.offset_type, places[i] - 1);
        check_bad_element(&r, true, places[i], before - 1, how, place);
    }
    check_bad_element(&r, true, 0, 1 - base, how, place);
    check_bad_element(&r, true, lines, nnz + base + 1, how, place);
    check_bad_element(&r, true, lines, nnz + base - 1, how, place);
    check_bad_element(&r, false, 0, base - 1, how, place);
    check_bad_element(&r, false, nnz - 1, across + base, how, place);
    const int64_t far = r.info.index_type == CSPARSE_I64 ? ((int64_t)1 << 32) + 1 : INT32_MIN;
    check_bad_element(&r, false, how.chunk, far, how, place);
    reference_free(&r);
}

static void check_bad_structures(csparse_place place)
{
    for (int number = 0; number < STRUCTURE_COUNT; number++)
        check_bad_structure(
            (recipe){.rows = 12, .cols = 15, .nnz = 60}, number,
            (forgery){.chunk = 4, .chunks_per_segment = 2, .interleave = number % 3}, place);
    check_bad_structure((recipe){.rows = 140000, .cols = 9, .nnz = 400000}, 2,
                        (forgery){.chunk = 65536, .chunks_per_segment = 2}, place);
}

Test(forged, segments_may_be_cut_aligned_and_interleaved_in_any_legal_way)
{
    check_legal_cuts(csparse_host(NULL));
}

Test(forged, falling_offsets_and_indices_out_of_range_are_named)
{
    check_bad_structures(csparse_host(NULL));
}

Test(gpu_forged, the_gpu_takes_and_refuses_what_the_host_does)
{
    check_bad_structures(require_gpu());
    check_legal_cuts(require_gpu());
}

Test(forged, a_narrowing_load_does_not_wrap_a_bad_index_into_range)
{
    reference r = reference_random(with_structure((recipe){.rows = 4, .cols = 4, .nnz = 9}, 8));
    put_index(r.indices, CSPARSE_I64, 5, ((int64_t)1 << 32) + 1);
    const blob message = forge(&r, (forgery){0});
    csparse_read_options options = CSPARSE_READ_OPTIONS_INIT;
    options.index_type = CSPARSE_I32;
    csparse_matrix *none;
    assert_fails(read_message(&none, message, BY_MEMORY, &options), CSPARSE_CORRUPT, "indices[5]");
    free(message.data);
    reference_free(&r);
}

typedef struct edit {
    const char *from, *to, *words;
} edit;

static void check_edits(const edit *edits, size_t count, csparse_status status)
{
    reference r = reference_example(CSPARSE_CSR);
    for (size_t i = 0; i < count; i++) {
        set_case("\"%s\" to \"%s\"", edits[i].from, edits[i].to);
        check(&r, (forgery){.from = edits[i].from, .to = edits[i].to}, csparse_host(NULL), status,
              edits[i].words);
    }
    reference_free(&r);
}

Test(forged, unknown_keys_and_every_integer_width_are_accepted)
{
    const edit edits[] = {{"is:matrix", "is:matrix later:{a:[1 -2 #00 !c0 !ca00000000]}", ""},
                          {"base:0", "base:0 later:1", ""},
                          {"is:segment", "later:x is:segment", ""},
                          {"is:end", "is:end later:true", ""},
                          {"is:directory", "is:directory later:[]", ""},
                          {"is:matrix", "is:matrix requires:[]", ""},
                          {"is:matrix", "is:matrix deep:[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]", ""},
                          {"nnz:3", "nnz:!03", ""},
                          {"nnz:3", "nnz:!d003", ""}};
    check_edits(edits, COUNT_OF(edits), CSPARSE_OK);
}

Test(forged, what_a_later_version_may_add_is_refused_by_name)
{
    const edit edits[] = {{"[raw", "[squash", "squash"},
                          {"is:matrix", "is:matrix requires:[wings]", "wings"},
                          {"is:segment", "is:segment requires:[wings]", "wings"},
                          {"is:end", "is:end requires:[wings]", "wings"},
                          {"is:directory", "is:directory requires:[wings]", "wings"},
                          {"is:matrix", "is:tensor", "tensor"},
                          {"is:segment", "is:patch", "patch"},
                          {"is:end", "is:patch optional:!c2", "patch"},
                          {"values:f64", "values:f128", "f128"},
                          {"layout:csr", "layout:bsr", "bsr"}};
    check_edits(edits, COUNT_OF(edits), CSPARSE_UNSUPPORTED);
}

Test(forged, a_record_that_breaks_a_rule_is_corrupt)
{
    const edit edits[] = {{"nnz:3 ", "", "nnz"},
                          {"nnz:3", "nnz:3 nnz:3", "nnz"},
                          {"nnz:3", "nnz:-3", "nnz"},
                          {"nnz:3", "nnz:three", "nnz"},
                          {"nnz:3", "nnz:9223372036854775808", "nnz"},
                          {"nnz:3", "nnz:2", ""},
                          {"nnz:3", "nnz:4", ""},
                          {"[2 3]", "[2]", "shape"},
                          {"[2 3]", "[2 3 1]", "shape"},
                          {"[2 3]", "[1 3]", ""},
                          {"[2 3]", "[3 3]", ""},
                          {"[2 3]", "[2 2]", "indices[1]"},
                          {"[2 3]", "[2 3000000000]", ""},
                          {"base:0", "base:2", "base"},
                          {"base:0", "base:4294967296", "base"},
                          {"base:0", "base:1", "offsets"},
                          {"type:general", "type:symmetric", "square"},
                          {"indices:i32", "indices:i64", ""},
                          {"indices:i32", "indices:f32", ""},
                          {"values:f64", "values:f32", ""},
                          {"values:f64", "values:pattern", ""},
                          {" is:matrix", "", ""},
                          {"is:matrix", "is:matrix 7:seven", ""},
                          {"is:matrix", "is:matrix requires:wings", "requires"},
                          {"is:matrix}", "is:matrix} 0", ""},
                          {"{descriptor", "[descriptor", ""},
                          {"is:matrix", "is:matrix later:!c1", ""},
                          {"is:matrix", "is:matrix later:!dbffffffff", ""},
                          {"is:matrix", "is:end", ""},
                          {"is:segment", "is:matrix", ""},
                          {"is:segment", "is:segment align:0", "align"},
                          {"is:segment", "is:segment align:48", "align"},
                          {"is:segment", "is:segment align:131072", "align"},
                          {"is:segment", "is:segment align:1", ""},
                          {"first:0", "first:1", ""},
                          {"first:0", "first:9223372036854775807", ""},
                          {"array:indices", "array:offsets", ""},
                          {"chunks:[", "chunks:[] old:[", ""},
                          {"chunks:[", "chunks:[[raw 0 0 #2d06800538d394c2]", ""},
                          {"[raw 3 12", "[raw 3 8", ""},
                          {"[raw 3 12", "[raw 4 16", ""},
                          {"[raw 3 12 #", "[raw 3 12 #00", ""},
                          {"is:end nnz:3", "is:end nnz:4", ""},
                          {"digest:#", "digest:#0000000000000000 old:#", "digest"},
                          {"table:#", "table:# old:#", ""},
                          {"table:#", "table:#00", ""}};
    check_edits(edits, COUNT_OF(edits), CSPARSE_CORRUPT);
}

Test(forged, a_dropped_or_repeated_segment_and_any_wrong_directory_byte_are_corrupt)
{
    enum {
        SEGMENTS = 6
    };
    reference r = reference_example(CSPARSE_CSR);
    const csparse_place host = csparse_host(NULL);
    for (int i = 1; i <= SEGMENTS; i++) {
        set_case("segment %d", i);
        check(&r, (forgery){.chunk = 2, .dropped_segment = i}, host, CSPARSE_CORRUPT, "");
        check(&r, (forgery){.chunk = 2, .repeated_segment = i}, host, CSPARSE_CORRUPT, "");
    }
    for (int i = 1; i <= 24 * (SEGMENTS + 2); i++) {
        set_case("table byte %d", i);
        check(&r, (forgery){.chunk = 2, .spoiled_table_byte = i}, host, CSPARSE_CORRUPT,
              "directory");
    }
    reference_free(&r);
}

Test(forged, the_limits_of_the_format_hold)
{
    const edit edits[] = {{"is:matrix", "is:matrix later:!ddffffffff", "objects"},
                          {"is:matrix", "is:matrix later:!dfffffffff", "objects"},
                          {"is:matrix", "is:matrix deep:[[[[[[[[[[[[[[[[0]]]]]]]]]]]]]]]]", "16"},
                          {"[raw 3 12", "[raw 4611686018427387907 12", "chunk"}};
    check_edits(edits, COUNT_OF(edits), CSPARSE_OVER_LIMIT);

    set_case("just past a limit");
    const csparse_place host = csparse_host(NULL);
    reference r = reference_random((recipe){.rows = 4, .cols = 4, .nnz = 131073});
    check(&r, (forgery){.chunk = 131073}, host, CSPARSE_OVER_LIMIT, "chunk");
    check(&r, (forgery){.chunk = 31, .chunks_per_segment = 4097}, host, CSPARSE_OVER_LIMIT, "4096");
    reference_free(&r);
}

/* A reader that knows the input's length may see that it is too short instead. */
Test(forged, a_huge_shape_is_refused_before_memory_is_taken)
{
    const forgery claims[] = {{.from = "nnz:9", .to = "nnz:1000000000000000"},
                              {.from = "nnz:9", .to = "nnz:9223372036854775807"},
                              {.from = "[4 4]", .to = "[9223372036854775807 4]"}};
    reference r = reference_random(with_structure((recipe){.rows = 4, .cols = 4, .nnz = 9}, 8));
    for (size_t i = 0; i < COUNT_OF(claims); i++) {
        const blob message = forge(&r, claims[i]);
        for (transport way = BY_ODD_MEMORY; way <= BY_CALLBACKS; way++) {
            set_case("%s, %s", transport_name(way), claims[i].to);
            csparse_matrix *none;
            const csparse_status status = read_message(&none, message, way, NULL);
            if (status != CSPARSE_CORRUPT && status != CSPARSE_TRUNCATED)
                assert_fails(status, CSPARSE_OVER_LIMIT, "");
        }
        free(message.data);
    }
    reference_free(&r);
}

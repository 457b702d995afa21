/* Files of many entries, and dense arrays. */
#include "tests/support/forge.h"
#include "tests/support/gpu.h"
#include "tests/support/transports.h"

#include <stdio.h>
#include <unistd.h>

TEST_SUITE(entries);
TEST_SUITE(gpu_entries);

static csparse_write_options labelled(csparse_place place, const char *name)
{
    csparse_write_options options = writing_from(place);
    options.name = name;
    return options;
}

static void finish(csparse_writer *file)
{
    assert_ok(csparse_writer_commit(file));
    csparse_writer_destroy(file);
}

static reference numbered(int number)
{
    const recipe how = {.rows = 9, .cols = 9, .nnz = number, .any_bits = true};
    return reference_random(with_settings(with_storage(how, 5 * number), number % SETTINGS_COUNT));
}

static void check_many(csparse_place place)
{
    enum {
        COUNT = 38
    };
    const char *path = temp_path("many.csp");
    char name[16];
    const char *const metadata[] = {"\xc2\xb5", name, "", "", NULL};
    csparse_write_options write = labelled(place, name);
    csparse_writer *file;
    assert_ok(
        csparse_writer_open(&file, path, &(csparse_write_options){sizeof write, .no_fsync = 1}));
    for (int i = 0; i < COUNT; i++) {
        snprintf(name, sizeof name, "A%d", i);
        write.metadata = i % 2 ? metadata : NULL;
        write.compression = (csparse_compression)(i % 4);
        reference r = numbered(i);
        csparse_matrix *matrix = matrix_from(&r, place);
        assert_ok(csparse_writer_add(file, matrix, &write));
        assert_fails(csparse_writer_add(file, matrix, &write), CSPARSE_BAD_ARGUMENT, "already");
        assert_fails(csparse_writer_add(file, matrix, NULL), CSPARSE_BAD_ARGUMENT, "needs a name");
        csparse_destroy(matrix);
        reference_free(&r);
    }
    finish(file);

    csparse_contents *contents;
    csparse_matrix *matrix;
    csparse_read_options read = reading_into(place);
    assert_ok(csparse_verify(path, NULL));
    assert_ok(csparse_list(&contents, path, NULL));
    assert_equal(contents->entry_count, COUNT);
    for (int i = 0; i < COUNT; i++) {
        snprintf(name, sizeof name, "A%d", i);
        set_case("%s", name);
        const csparse_entry *entry = contents->entries[i];
        reference r = numbered(i);
        assert_bytes(&entry->info, &r.info, sizeof r.info);
        assert_equal(strcmp(entry->name, name), 0);
        for (int k = 0; k < 4 * (i % 2); k++)
            assert_equal(strcmp(entry->metadata[k], metadata[k]), 0);
        assert_true(!entry->metadata[i % 2 ? 4 : 0]);
        read.name = i ? name : NULL;
        assert_ok(csparse_load(&matrix, path, &read));
        assert_matches(matrix, &r);
        csparse_destroy(matrix);
        reference_free(&r);
    }
    csparse_free(contents);
    csparse_dense dense;
    assert_fails(csparse_load_dense(&dense, path, &read), CSPARSE_NOT_FOUND, "is no dense array");
    read.name = "A";
    assert_fails(csparse_load(&matrix, path, &read), CSPARSE_NOT_FOUND, "\"A\"");
}

Test(entries, many_are_listed_and_loaded_by_name)
{
    check_many(csparse_host(NULL));
}

Test(gpu_entries, many_are_listed_and_loaded_by_name)
{
    check_many(require_gpu());
}

/* The lines of `dense` are `across` long. It is loaded as `type`. */
static void check_dense(csparse_dense dense, int64_t across, csparse_type type,
                        csparse_compression mode)
{
    const int64_t lines = dense.order == CSPARSE_ROW_MAJOR ? dense.rows : dense.cols;
    const size_t span = lines && across ? (size_t)((lines - 1) * dense.leading + across) : 0;
    const size_t size = csparse_type_size(dense.type), count = (size_t)(lines * across);
    void *given = test_new(span, size), *expected = test_new(count, csparse_type_size(type));
    for (int64_t k = 0; k < (int64_t)span; k++) {
        put_value(given, dense.type, k, (double)(k % 101));
        if (k % dense.leading < across)
            put_value(expected, type, k / dense.leading * across + k % dense.leading,
                      (double)(k % 101));
    }
    dense.data = span ? place_upload(dense.place, given, span * size) : NULL;
    const char *path = temp_path("dense.csp");
    csparse_write_options write = writing_from(dense.place);
    write.compression = mode;
    csparse_writer *file;
    assert_ok(csparse_writer_open(&file, path, &write));
    assert_ok(csparse_writer_add_dense(file, dense, &write));
    finish(file);

    csparse_read_options read = reading_into(dense.place);
    read.value_type = type == dense.type ? CSPARSE_SAME_TYPE : type;
    csparse_dense found;
    assert_ok(csparse_load_dense(&found, path, &read));
    assert_true(found.rows == dense.rows && found.cols == dense.cols && found.type == type);
    assert_true(found.order == dense.order && found.place.memory == dense.place.memory);
    if (count > 0) {
        assert_equal(found.leading, across);
        void *bytes = place_download(dense.place, found.data, count * csparse_type_size(type));
        assert_bytes(bytes, expected, count * csparse_type_size(type));
        free(bytes);
        place_free(dense.place, dense.data);
    }
    csparse_dense_free(found);
    read.max_bytes = 1;
    if (count > 1)
        assert_fails(csparse_load_dense(&found, path, &read), CSPARSE_OVER_LIMIT, "max_bytes");
    unlink(path);
    free(given);
    free(expected);
}

static void check_dense_arrays(csparse_place place)
{
    const int64_t shapes[][2] = {{0, 0}, {0, 3}, {3, 0}, {1, 1}, {7, 1}, {5, 4}, {1100, 500}};
    for (int number = 0; number < 4 * (int)COUNT_OF(shapes); number++) {
        set_case("case %d", number);
        const int64_t *shape = shapes[number / 4];
        const csparse_order order = (csparse_order)(number % 2);
        const csparse_type type = (csparse_type)(CSPARSE_I8 + number % 14);
        csparse_dense dense = csparse_block(type, NULL, shape[0], shape[1], order, place);
        dense.leading += number & 2;
        check_dense(dense, shape[order], number % 3 ? type : CSPARSE_F64,
                    (csparse_compression)(1 + number / 2 % 3));
    }
}

Test(entries, dense_arrays_keep_their_order_and_lose_their_gaps)
{
    check_dense_arrays(csparse_host(NULL));
}

Test(gpu_entries, dense_arrays_keep_their_order_and_lose_their_gaps)
{
    check_dense_arrays(require_gpu());
}

Test(entries, matrix_market_loads_as_a_dense_array)
{
    const char text[] = "%%MatrixMarket matrix coordinate real symmetric\n2 2 2\n1 1 4\n2 1 7\n";
    const double expected[] = {4, 7, 7, 0};
    csparse_dense found;
    write_file(temp_path("b.mtx"), text, strlen(text));
    assert_ok(csparse_load_dense(&found, temp_path("b.mtx"), NULL));
    assert_bytes(found.data, expected, sizeof expected);
    csparse_dense_free(found);
}

Test(entries, a_position_finds_its_entry_and_no_other)
{
    const char *path = temp_path("a.csp"), *const names[] = {"A", "B", "C"};
    reference stored[] = {numbered(16), numbered(32), numbered(48)};
    csparse_writer *file;
    assert_ok(csparse_writer_open(&file, path, NULL));
    for (int i = 0; i < 3; i++) {
        const csparse_write_options write = labelled(csparse_host(NULL), names[i]);
        csparse_matrix *matrix = matrix_from(&stored[i], csparse_host(NULL));
        assert_ok(csparse_writer_add(file, matrix, &write));
        csparse_destroy(matrix);
    }
    finish(file);
    csparse_contents *list;
    assert_ok(csparse_list(&list, path, NULL));
    const blob bytes = read_file(path);
    csparse_read_options read = CSPARSE_READ_OPTIONS_INIT;
    for (int i = 0; read.position < (int64_t)bytes.size + 9;) {
        set_case("position %" PRId64, ++read.position);
        const bool starts = i < 3 && read.position == list->entries[i]->position;
        csparse_matrix *found[3];
        csparse_info info;
        assert_equal(csparse_load(&found[0], path, &read) == CSPARSE_OK, starts);
        assert_equal(csparse_map(&found[1], path, &read) == CSPARSE_OK, starts);
        assert_equal(csparse_deserialize(&found[2], bytes.data, bytes.size, &read) == 0, starts);
        assert_equal(csparse_peek(&info, path, &read) == CSPARSE_OK, starts);
        for (int way = 0; way < 3 && starts; way++) {
            assert_matches(found[way], &stored[i]);
            csparse_destroy(found[way]);
        }
        i += starts;
    }
    csparse_matrix *none;
    read = (csparse_read_options){sizeof read, .name = "A", .position = list->entries[2]->position};
    assert_fails(csparse_load(&none, path, &read), CSPARSE_NOT_FOUND, "of that name");
    assert_fails(csparse_map(&none, path, &read), CSPARSE_NOT_FOUND, "of that name");
    assert_fails(read_message(&none, bytes, BY_CALLBACKS, &read), CSPARSE_BAD_ARGUMENT, "position");
    for (int i = 0; i < 3; i++)
        reference_free(&stored[i]);
    csparse_free(list);
    free(bytes.data);
}

Test(entries, bad_arguments_leave_the_writer_as_it_was)
{
    const csparse_place host = csparse_host(NULL);
    double x = 1;
    const csparse_dense one = csparse_host_vector(CSPARSE_F64, &x, 1);
    csparse_write_options write = labelled(host, "\xc0\x80");
    csparse_writer *file;
    assert_fails(csparse_writer_open(&file, temp_path("a.mtx"), NULL), CSPARSE_BAD_ARGUMENT,
                 ".csp");
    assert_ok(csparse_writer_open(&file, temp_path("a.csp"), NULL));
    assert_fails(csparse_writer_add_dense(file, one, &write), CSPARSE_BAD_ARGUMENT, "UTF-8");
    write.name = "x";
    write.metadata = (const char *[]){"k", "1", "k", "2", NULL};
    assert_fails(csparse_writer_add_dense(file, one, &write), CSPARSE_BAD_ARGUMENT, "repeats");
    write.metadata = (const char *[]){"k", NULL};
    assert_fails(csparse_writer_add_dense(file, one, &write), CSPARSE_BAD_ARGUMENT, "no value");
    char *half_a_record = calloc((32 << 20) + 1, 1);
    assert_true(half_a_record != NULL);
    memset(half_a_record, 'a', 32 << 20);
    write.metadata = (const char *[]){"k", half_a_record, "l", half_a_record, NULL};
    assert_fails(csparse_writer_add_dense(file, one, &write), CSPARSE_OVER_LIMIT, "metadata");
    free(half_a_record);
    write.metadata = NULL;
    assert_fails(csparse_writer_add_dense(file, csparse_host_vector(CSPARSE_F64, NULL, 1), &write),
                 CSPARSE_BAD_ARGUMENT, "");
    assert_fails(csparse_writer_add(file, NULL, &write), CSPARSE_BAD_ARGUMENT, "");
    assert_ok(csparse_writer_add_dense(file, one, &write));
    assert_ok(csparse_writer_commit(file));
    assert_fails(csparse_writer_commit(file), CSPARSE_BAD_ARGUMENT, "committed");
    csparse_writer_destroy(file);
    assert_ok(csparse_verify(temp_path("a.csp"), NULL));
}

/* With no name given, each call checks the whole file. */
static void assert_all_refuse(blob message, csparse_matrix *matrix, const reference *r)
{
    csparse_matrix *none;
    csparse_dense dense;
    const csparse_status status = read_message(&none, message, BY_FILE, NULL);
    assert_true(status >= CSPARSE_WRONG_FORMAT && status <= CSPARSE_CORRUPT);
    assert_fails(csparse_load_dense(&dense, temp_path("message.csp"), NULL), status, "");
    assert_true(!dense.data);
    assert_fails(csparse_deserialize_values(matrix, message.data, message.size, NULL), status, "");
    assert_matches(matrix, r);
}

Test(entries, every_flip_and_cut_of_a_file_of_all_kinds_is_refused)
{
    const char *path = temp_path("all.csp");
    reference r = reference_example(CSPARSE_CSR);
    csparse_matrix *matrix = matrix_from(&r, csparse_host(NULL));
    csparse_write_options write = labelled(csparse_host(NULL), NULL);
    csparse_writer *file;
    assert_ok(csparse_writer_open(&file, path, &write));
    write.metadata = (const char *[]){"key", "value", NULL};
    write.values_only = 1;
    assert_ok(csparse_writer_add(file, matrix, &write));
    write.values_only = 0;
    assert_ok(
        csparse_writer_add_dense(file, csparse_host_vector(CSPARSE_F64, r.values, 3), &write));
    write.name = "A";
    assert_ok(csparse_writer_add(file, matrix, &write));
    finish(file);
    assert_ok(csparse_load_values(matrix, path, NULL));
    put_value(r.values, CSPARSE_F64, 0, 99);
    put_value(csparse_mutable_values(matrix), CSPARSE_F64, 0, 99);

    const blob message = read_file(path);
    for (size_t byte = 0; byte < message.size; byte++) {
        set_case("byte %zu", byte);
        assert_all_refuse((blob){message.data, byte}, matrix, &r);
        message.data[byte] ^= (uint8_t)(1 << byte % 8);
        assert_all_refuse(message, matrix, &r);
        message.data[byte] ^= (uint8_t)(1 << byte % 8);
    }
    free(message.data);
    csparse_destroy(matrix);
    reference_free(&r);
}

Test(entries, forged_heads_and_labels_are_refused_by_name)
{
    char long_name[1100];
    snprintf(long_name, sizeof long_name, "is:matrix name:n%01024d", 0);
    const char *const is = "is:matrix", *const tail = "shape:[2 3] layout:csr is:matrix";
    const struct {
        const char *from, *to;
        csparse_status status;
        const char *words;
    } cases[] = {{is, "is:matrix name:A metadata:{a:b}", CSPARSE_OK, ""},
                 {is, "is:matrix name:!a0 metadata:{}", CSPARSE_OK, ""},
                 {is, "is:matrix name:7", CSPARSE_CORRUPT, "name"},
                 {is, "is:matrix name:A name:B", CSPARSE_CORRUPT, "name"},
                 {is, "is:matrix name:!a24100", CSPARSE_CORRUPT, "UTF-8"},
                 {is, "is:matrix name:!a3eda080", CSPARSE_CORRUPT, "UTF-8"},
                 {is, "is:matrix name:!a2e282", CSPARSE_CORRUPT, "UTF-8"},
                 {is, long_name, CSPARSE_OVER_LIMIT, "1024"},
                 {is, "is:matrix metadata:[a b]", CSPARSE_CORRUPT, "metadata"},
                 {is, "is:matrix metadata:{a:1}", CSPARSE_CORRUPT, "metadata"},
                 {is, "is:matrix metadata:{!a1ff:b}", CSPARSE_CORRUPT, "UTF-8"},
                 {is, "is:values", CSPARSE_CORRUPT, "pattern"},
                 {is, "is:values pattern:#00", CSPARSE_CORRUPT, "pattern"},
                 {is, "is:values pattern:#0000000000000000", CSPARSE_CORRUPT, "offsets"},
                 {is, "is:dense", CSPARSE_UNSUPPORTED, "csr"},
                 {tail, "shape:[1 3] layout:row-major is:dense", CSPARSE_CORRUPT, "offsets"},
                 {tail, "shape:[3] layout:row-major is:dense", CSPARSE_CORRUPT, "shape"},
                 {tail, "shape:[4294967296 4294967296] layout:row-major is:dense",
                  CSPARSE_OVER_LIMIT, "2^63"}};
    reference r = reference_example(CSPARSE_CSR);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        set_case("%.60s", cases[i].to);
        const blob message = forge(&r, (forgery){.from = cases[i].from, .to = cases[i].to});
        csparse_matrix *matrix;
        csparse_contents *contents;
        assert_fails(read_message(&matrix, message, BY_FILE, NULL), cases[i].status,
                     cases[i].words);
        assert_fails(csparse_list(&contents, temp_path("message.csp"), NULL), cases[i].status,
                     cases[i].words);
        csparse_destroy(matrix);
        csparse_free(contents);
        free(message.data);
    }
    reference_free(&r);
}

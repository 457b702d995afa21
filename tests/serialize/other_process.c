/* Senders and receivers here are newly executed programs. One program takes a whole batch of
 * matrices, since each pays for a CUDA context. */
#include "tests/support/gpu.h"
#include "tests/support/transports.h"

#include <glob.h>
#include <stdio.h>
#include <unistd.h>

TEST_SUITE(other_process);
TEST_SUITE(gpu_other_process);

enum {
    MOST = 200
};

typedef struct batch {
    size_t count;
    const char *inputs[MOST], *saved[MOST];
    reference expected[MOST];
} batch;

static const char *numbered_path(const char *stem, size_t number)
{
    char name[40];
    snprintf(name, sizeof name, "%s-%zu.csp", stem, number);
    return temp_path(name);
}

static void add(batch *b, const char *input, reference expected)
{
    assert_true(b->count < MOST);
    b->inputs[b->count] = input;
    b->saved[b->count] = numbered_path("saved", b->count);
    b->expected[b->count++] = expected;
}

static void add_made(batch *b, recipe how)
{
    const reference r = reference_random(how);
    const blob message = message_of_reference(&r);
    const char *path = numbered_path("made", b->count);
    write_file(path, message.data, message.size);
    free(message.data);
    add(b, path, r);
}

static void add_every_setting(batch *b)
{
    const recipe how = {.rows = 30, .cols = 30, .nnz = 99, .any_bits = true};
    for (int number = 0; number < 4 * SETTINGS_COUNT; number++)
        add_made(b, with_settings(with_storage(how, 13 * number + number / 16), number));
}

/* The Python tests hold what Matrix Market gives against SciPy. */
static void add_real_matrices(batch *b, glob_t *found)
{
    assert_equal(glob(data_path("real/*.mtx*"), 0, NULL, found), 0);
    csparse_read_options options = CSPARSE_READ_OPTIONS_INIT;
    options.keep_triangle = 1;
    for (size_t i = 0; i < found->gl_pathc; i++) {
        csparse_matrix *matrix;
        assert_ok(csparse_load(&matrix, found->gl_pathv[i], &options));
        add(b, found->gl_pathv[i], reference_of(matrix));
        csparse_destroy(matrix);
    }
}

static void free_batch(batch *b)
{
    for (size_t i = 0; i < b->count; i++)
        reference_free(&b->expected[i]);
}

static void save_in_a_program_that_exits(const batch *b, const char *place)
{
    const char *arguments[2 * MOST + 3] = {program_path("csparse_sender"), place};
    for (size_t i = 0; i < b->count; i++) {
        arguments[2 * i + 2] = b->inputs[i];
        arguments[2 * i + 3] = b->saved[i];
    }
    assert_equal(wait_for(start_program(arguments, -1, -1)), 0);
}

static void check_receiver(const batch *b, const char *const arguments[], int input)
{
    int ends[2];
    open_ends(BY_PIPE, ends);
    const pid_t receiver = start_program(arguments, input, ends[1]);
    close(ends[1]);
    const blob report = read_to_end(ends[0]);
    close(ends[0]);
    assert_equal(wait_for(receiver), 0);
    size_t at = 0;
    for (size_t i = 0; i < b->count; i++) {
        set_case("%s from %s: %s", arguments[1], input < 0 ? "a file" : "a socket", b->inputs[i]);
        const array_sizes sizes = reference_sizes(&b->expected[i]);
        reference found;
        const size_t start = at + sizeof found.info;
        const size_t end = start + sizes.offsets + sizes.indices + sizes.values;
        assert_true(end <= report.size);
        memcpy(&found.info, report.data + at, sizeof found.info);
        found.offsets = report.data + start;
        found.indices = report.data + start + sizes.offsets;
        found.values = report.data + end - sizes.values;
        assert_same(&found, &b->expected[i]);
        at = end;
    }
    assert_equal(at, report.size);
    free(report.data);
}

static void check_files(const batch *b, const char *mode)
{
    const char *arguments[MOST + 3] = {program_path("csparse_receiver"), mode};
    for (size_t i = 0; i < b->count; i++)
        arguments[i + 2] = b->saved[i];
    check_receiver(b, arguments, -1);
}

static void check_socket(const batch *b, const char *place, transport way)
{
    const char *arguments[2 * MOST + 3] = {program_path("csparse_sender"), place};
    for (size_t i = 0; i < b->count; i++) {
        arguments[2 * i + 2] = b->saved[i];
        arguments[2 * i + 3] = "-";
    }
    int ends[2];
    open_ends(way, ends);
    const pid_t sending = start_program(arguments, -1, ends[1]);
    close(ends[1]);
    check_receiver(b, (const char *[]){program_path("csparse_receiver"), place, "-", NULL},
                   ends[0]);
    close(ends[0]);
    assert_equal(wait_for(sending), 0);
}

static void check_real_matrices(const char *place)
{
    batch b = {0};
    glob_t found;
    add_real_matrices(&b, &found);
    save_in_a_program_that_exits(&b, "host");
    check_files(&b, place);
    check_socket(&b, place, BY_TCP_SOCKET);
    free_batch(&b);
    globfree(&found);
}

Test(other_process, every_setting_reaches_a_new_program)
{
    batch b = {0};
    add_every_setting(&b);
    save_in_a_program_that_exits(&b, "host");
    check_files(&b, "host");
    check_socket(&b, "host", BY_UNIX_SOCKET);
    free_batch(&b);
}

Test(other_process, real_matrices_arrive_through_a_file_and_a_socket)
{
    check_real_matrices("host");
}

Test(gpu_other_process, real_matrices_arrive_through_a_file_and_a_socket)
{
    require_gpu();
    check_real_matrices("gpu");
}

Test(gpu_other_process, every_setting_reaches_a_new_program_and_cusparse_computes_with_it)
{
    require_gpu();
    batch b = {0};
    add_every_setting(&b);
    save_in_a_program_that_exits(&b, "gpu");
    check_files(&b, "gpu");
    free_batch(&b);

    /* With the wrong base in the descriptor, csrgeam2 would read other arrays than these. */
    b.count = 0;
    for (int base = 0; base < 2; base++) {
        add_made(
            &b,
            (recipe){
                .rows = 1025, .cols = 777, .nnz = 9999, .canonical = true, .settings.base = base});
        b.saved[base] = b.inputs[base];
        for (int k = 0; k < 9999; k++)
            ((double *)b.expected[base].values)[k] *= 3;
    }
    check_files(&b, "sum");
    free_batch(&b);
}

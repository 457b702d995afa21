/* Saves, sends and commits in the background. A gate holds a task up, so no test depends on time.
 */
#include "tests/support/gpu.h"
#include "tests/support/steps.h"

#include <errno.h>
#include <fcntl.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

TEST_SUITE(background);
TEST_SUITE(gpu_background);

static sem_t gate, arrivals;

static int pass_gate(void *context, int64_t done, int64_t total)
{
    (void)context, (void)done, (void)total;
    (void)sem_post(&arrivals);
    while (sem_wait(&gate) != 0)
        continue;
    return sem_post(&gate);
}

static csparse_write_options behind_gate(csparse_place place)
{
    assert_equal(sem_init(&gate, 0, 0), 0);
    assert_equal(sem_init(&arrivals, 0, 0), 0);
    csparse_write_options options = writing_from(place);
    options.progress = pass_gate;
    options.no_fsync = 1;
    return options;
}

static void open_gate(void)
{
    assert_equal(sem_post(&gate), 0);
}

static void assert_saved(const char *path, const char *name, const reference *r)
{
    const csparse_read_options options = {sizeof options, .name = name};
    csparse_matrix *found;
    assert_ok(csparse_load(&found, path, &options));
    assert_matches(found, r);
    csparse_destroy(found);
}

static reference large(uint64_t seed)
{
    return reference_random(
        (recipe){.rows = 3000, .cols = 3000, .nnz = 700000, .any_bits = true, .seed = seed});
}

static void wipe(csparse_place place, const void *memory, size_t size)
{
    void *zeros = test_new(size, 1);
    place_write(place, (void *)memory, zeros, size);
    free(zeros);
}

static void save_what_was_there(csparse_place place)
{
    reference r = large(1);
    const array_sizes sizes = reference_sizes(&r);
    for (int borrows = 0; borrows < 2; borrows++) {
        char *path = strdup(temp_path("a.csp")), name[] = "first";
        csparse_matrix *owner = matrix_from(&r, place), *matrix = owner;
        const csparse_arrays arrays = csparse_get_arrays(owner);
        if (borrows)
            assert_ok(csparse_csr_borrow(&matrix, &arrays, NULL, NULL));
        csparse_write_options options = behind_gate(place);
        options.name = name;
        csparse_task *task;
        assert_ok(csparse_save_async(&task, matrix, path, &options));
        wipe(place, arrays.values, sizes.values);
        assert_ok(csparse_set_settings(matrix, (csparse_settings){.kind = CSPARSE_SYMMETRIC}));
        csparse_destroy(matrix);
        if (borrows) {
            wipe(place, arrays.indices, sizes.indices);
            csparse_destroy(owner);
        }
        name[0] = path[1] = '?';
        free(path);
        assert_equal(csparse_task_is_done(task), 0);
        open_gate();
        while (!csparse_task_is_done(task))
            usleep(100);
        assert_saved(temp_path("a.csp"), "first", &r);
        assert_ok(csparse_task_wait(task));
    }
    reference_free(&r);
}

Test(background, a_save_holds_what_was_there_whatever_the_caller_does_next)
{
    save_what_was_there(csparse_host(NULL));
}

Test(gpu_background, a_save_holds_what_was_there_whatever_the_caller_does_next)
{
    save_what_was_there(require_gpu());
}

Test(gpu_background, the_snapshot_is_taken_in_stream_order_and_the_call_does_not_wait)
{
    const csparse_place place = require_gpu();
    reference r = large(1), other = large(2);
    csparse_matrix *matrix = matrix_from(&r, place);
    const size_t size = reference_sizes(&r).values;
    void *old = place_upload(place, r.values, size),
         *fresh = place_upload(place, other.values, size);
    const csparse_write_options options = writing_from(place);
    csparse_task *task;
    stall_stream(place, 1000);
    assert_ok(csparse_set_values_async(matrix, fresh, place));
    assert_ok(csparse_save_async(&task, matrix, temp_path("a.csp"), &options));
    assert_ok(csparse_set_values_async(matrix, old, place));
    assert_true(stream_is_busy(place));
    assert_ok(csparse_task_wait(task));
    memcpy(r.values, other.values, size);
    assert_saved(temp_path("a.csp"), NULL, &r);
    place_free(place, old);
    place_free(place, fresh);
    csparse_destroy(matrix);
    reference_free(&r);
    reference_free(&other);
}

static void save_every_kind(csparse_place place)
{
    for (int number = 0; number < STORAGE_COUNT; number += 7) {
        const recipe how =
            with_storage((recipe){.rows = 9, .cols = 7, .nnz = number % 5 * 4}, number);
        set_recipe_case("", how);
        reference r = reference_random(how);
        csparse_matrix *matrix = matrix_from(&r, place);
        csparse_task *task;
        assert_ok(csparse_save_async(&task, matrix, temp_path("a.csp"), NULL));
        assert_ok(csparse_task_wait(task));
        assert_saved(temp_path("a.csp"), NULL, &r);
        csparse_destroy(matrix);
        reference_free(&r);
    }
    reference r = reference_example(CSPARSE_CSR);
    csparse_matrix *matrix = matrix_from(&r, place);
    csparse_task *task;
    assert_ok(csparse_save_async(&task, matrix, temp_path("a.npz"), NULL));
    assert_ok(csparse_task_wait(task));
    const blob bytes = read_file(temp_path("a.npz"));
    assert_bytes(bytes.data, "PK", 2);
    assert_saved(temp_path("a.npz"), NULL, &r);
    free(bytes.data);
    csparse_destroy(matrix);
    reference_free(&r);
}

Test(background, the_defaults_save_every_kind_of_matrix)
{
    save_every_kind(csparse_host(NULL));
}

Test(gpu_background, the_defaults_save_every_kind_of_matrix)
{
    save_every_kind(require_gpu());
}

static void *open_gate_soon(void *opened)
{
    usleep(100000);
    *(atomic_bool *)opened = true;
    open_gate();
    return NULL;
}

Test(background, saves_to_one_file_keep_their_order_under_any_name_and_the_third_waits)
{
    reference r[4];
    csparse_matrix *matrices[4];
    for (int i = 0; i < 4; i++) {
        r[i] = reference_random((recipe){.rows = 9, .cols = 9, .nnz = 10 + i});
        matrices[i] = matrix_from(&r[i], csparse_host(NULL));
    }
    assert_equal(symlink("a.csp", temp_path("link.csp")), 0);
    for (int is_sync = 0; is_sync < 2; is_sync++) {
        const csparse_write_options held = behind_gate(csparse_host(NULL));
        csparse_task *tasks[4] = {0};
        assert_ok(csparse_save_async(&tasks[0], matrices[0], temp_path("a.csp"), &held));
        assert_equal(chdir(temp_path(".")), 0);
        assert_ok(csparse_save_async(&tasks[1], matrices[1], "link.csp", NULL));
        assert_ok(csparse_save_async(&tasks[2], matrices[2], "other.csp", NULL));
        assert_equal(chdir("/"), 0);
        assert_ok(csparse_task_wait(tasks[2]));
        assert_equal(csparse_task_is_done(tasks[1]), 0);

        pthread_t opener;
        atomic_bool opened = false;
        assert_equal(pthread_create(&opener, NULL, open_gate_soon, &opened), 0);
        assert_ok(is_sync ? csparse_save(matrices[3], temp_path("a.csp"), NULL)
                          : csparse_save_async(&tasks[3], matrices[3], temp_path("a.csp"), NULL));
        assert_true(opened);
        assert_equal(pthread_join(opener, NULL), 0);
        assert_ok(csparse_task_wait(tasks[3]));
        assert_ok(csparse_task_wait(tasks[0]));
        assert_ok(csparse_task_wait(tasks[1]));
        assert_saved(temp_path("a.csp"), NULL, &r[3]);
        assert_saved(temp_path("other.csp"), NULL, &r[2]);
    }
    for (int i = 0; i < 4; i++) {
        csparse_destroy(matrices[i]);
        reference_free(&r[i]);
    }
}

static void send_in_order(csparse_place place)
{
    int ends[2];
    assert_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    reference r = large(1), next = large(2);
    csparse_matrix *matrix = matrix_from(&r, place), *found;
    csparse_write_options update = writing_from(place);
    update.values_only = 1;
    csparse_task *first, *second;
    assert_ok(csparse_send_async(&first, matrix, ends[0],
                                 &(csparse_write_options){sizeof update, .stream = place.stream}));
    place_write(place, csparse_mutable_values(matrix), next.values, reference_sizes(&r).values);
    assert_ok(csparse_send_async(&second, matrix, ends[0], &update));
    close(ends[0]);
    csparse_destroy(matrix);
    assert_ok(csparse_recv(&found, ends[1], NULL));
    assert_matches(found, &r);
    assert_ok(csparse_recv_values(found, ends[1], NULL));
    assert_bytes(csparse_get_arrays(found).values, next.values, reference_sizes(&r).values);
    assert_fails(csparse_recv_values(found, ends[1], NULL), CSPARSE_END_OF_STREAM, "");
    assert_ok(csparse_task_wait(second));
    assert_ok(csparse_task_wait(first));
    close(ends[1]);
    csparse_destroy(found);
    reference_free(&r);
    reference_free(&next);
}

Test(background, sends_keep_their_order_and_outlive_the_descriptor)
{
    send_in_order(csparse_host(NULL));
}

Test(gpu_background, sends_keep_their_order_and_outlive_the_descriptor)
{
    send_in_order(require_gpu());
}

Test(background, the_handle_carries_the_failure)
{
    reference r = reference_example(CSPARSE_CSR);
    csparse_matrix *matrix = matrix_from(&r, csparse_host(NULL));
    csparse_task *task;
    int ends[2];
    assert_ok(csparse_save_async(&task, matrix, "/dev/full", NULL));
    assert_fails(csparse_task_wait(task), CSPARSE_IO_ERROR, "/dev/full: cannot write");
    assert_equal(csparse_last_errno(), ENOSPC);
    assert_equal(pipe(ends), 0);
    close(ends[0]);
    assert_ok(csparse_send_async(&task, matrix, ends[1], NULL));
    assert_fails(csparse_task_wait(task), CSPARSE_IO_ERROR, "Broken pipe");
    close(ends[1]);

    assert_fails(csparse_send_async(&task, matrix, ends[1], NULL), CSPARSE_BAD_ARGUMENT,
                 "not open");
    assert_fails(csparse_save_async(&task, matrix, temp_path("no/a.csp"), NULL), CSPARSE_IO_ERROR,
                 "no/a.csp");
    assert_fails(csparse_save_async(&task, matrix, NULL, NULL), CSPARSE_BAD_ARGUMENT, "path");
    assert_fails(csparse_save_async(&task, NULL, "a", NULL), CSPARSE_BAD_ARGUMENT, "matrix");
    assert_fails(csparse_save_async(NULL, matrix, "a", NULL), CSPARSE_BAD_ARGUMENT, "out");
    assert_true(!task && csparse_task_is_done(task));
    assert_ok(csparse_task_wait(task));
    csparse_destroy(matrix);
    reference_free(&r);
}

static void commit_while_changing(csparse_place place)
{
    const char *path = temp_path("a.csp");
    reference r = large(1);
    csparse_matrix *matrix = matrix_from(&r, place);
    double numbers[] = {1, 2, 3, -1, 4, 5, 6, -1};
    csparse_dense block = {
        place_upload(place, numbers, sizeof numbers), 3, 2, 4, CSPARSE_F64, .place = place};
    csparse_write_options options = behind_gate(place), label = writing_from(place);
    options.append = options.background = 1;
    csparse_writer *file;
    csparse_task *tasks[2];
    assert_ok(csparse_writer_open(&file, path, &options));
    for (int step = 0; step < 2; step++) {
        label.name = step ? "A 1" : "A 0";
        label.values_only = step;
        assert_ok(csparse_writer_add(file, matrix, &label));
        assert_fails(csparse_writer_add(file, matrix, &label), CSPARSE_BAD_ARGUMENT, "already");
        label.name = step ? "x 1" : "x 0";
        assert_ok(csparse_writer_add_dense(file, block, &label));
        assert_ok(csparse_writer_commit_async(&tasks[step], file));
        wipe(place, csparse_mutable_values(matrix), reference_sizes(&r).values);
        wipe(place, block.data, sizeof numbers);
    }
    csparse_destroy(matrix);
    assert_equal(count_steps(path), 0);
    open_gate();
    csparse_writer_destroy(file);
    assert_true(csparse_task_is_done(tasks[1]));
    assert_ok(csparse_task_wait(tasks[0]));
    assert_ok(csparse_task_wait(tasks[1]));

    csparse_dense x;
    assert_ok(csparse_load_dense(&x, path, NULL));
    assert_bytes(x.data, ((double[]){1, 2, 3, 4, 5, 6}), 6 * sizeof(double));
    assert_ok(csparse_load(&matrix, path, NULL));
    assert_matches(matrix, &r);
    assert_ok(csparse_load_values(matrix, path, NULL));
    memset(r.values, 0, reference_sizes(&r).values);
    assert_matches(matrix, &r);
    csparse_dense_free(x);
    csparse_destroy(matrix);
    place_free(place, block.data);
    reference_free(&r);
}

Test(background, a_writer_takes_the_next_step_while_it_commits)
{
    commit_while_changing(csparse_host(NULL));
}

Test(gpu_background, a_writer_takes_the_next_step_while_it_commits)
{
    commit_while_changing(require_gpu());
}

Test(background, a_writer_serves_any_endpoint_and_blocks_and_many_steps)
{
    const char *path = temp_path("a.csp");
    csparse_write_options options = {sizeof options, .no_fsync = 1, .background = 1};
    blob bytes;
    csparse_writer *file;
    csparse_task *task;
    assert_ok(csparse_writer_open_to(&file, csparse_new_buffer((void **)&bytes.data, &bytes.size),
                                     &options));
    for (int step = 0; step < 1500; step++)
        assert_ok(add_step(file, step));
    assert_ok(csparse_writer_commit_async(&task, file));
    assert_fails(add_step(file, 1500), CSPARSE_BAD_ARGUMENT, "committed");
    assert_ok(csparse_task_wait(task));
    csparse_writer_destroy(file);
    write_file(path, bytes.data, bytes.size);
    assert_equal(count_steps(path), 1500);

    reference r = reference_example(CSPARSE_CSR);
    csparse_matrix *matrix = matrix_from(&r, csparse_host(NULL));
    options.append = 1;
    options.name = "blocks";
    assert_ok(csparse_writer_open(&file, path, &options));
    assert_ok(add_step(file, 1500));
    assert_ok(csparse_writer_begin(file, &r.info, &options));
    assert_ok(csparse_writer_append(file, matrix, NULL));
    assert_ok(csparse_writer_commit(file));
    assert_saved(path, "blocks", &r);
    csparse_writer_destroy(file);

    assert_ok(csparse_writer_open(&file, path, NULL));
    assert_fails(csparse_writer_commit_async(&task, file), CSPARSE_BAD_ARGUMENT, "background");
    csparse_writer_destroy(file);
    csparse_destroy(matrix);
    reference_free(&r);
    csparse_free(bytes.data);
}

Test(background, a_failed_entry_fails_its_commit_and_all_that_follows)
{
    const char *path = temp_path("a.csp");
    reference r = reference_example(CSPARSE_CSR);
    csparse_matrix *bad = matrix_from(&r, csparse_host(NULL));
    ((int32_t *)csparse_get_arrays(bad).indices)[1] = 99;
    csparse_write_options options = behind_gate(csparse_host(NULL));
    options.append = options.background = 1;
    options.name = "bad";
    csparse_writer *file;
    csparse_task *good, *failed;
    assert_ok(csparse_writer_open(&file, path, &options));
    assert_ok(add_step(file, 0));
    assert_ok(csparse_writer_commit_async(&good, file));
    assert_ok(csparse_writer_add(file, bad, &options));
    assert_ok(add_step(file, 1));
    assert_ok(csparse_writer_commit_async(&failed, file));
    open_gate();
    assert_fails(csparse_task_wait(failed), CSPARSE_BAD_ARGUMENT, "a.csp: indices[1] is 99");
    assert_ok(csparse_task_wait(good));
    assert_fails(add_step(file, 2), CSPARSE_BAD_ARGUMENT, "a.csp: indices[1] is 99");
    assert_ok(append_steps(path, 1, 2, false, NULL));
    csparse_writer_destroy(file);
    assert_equal(count_steps(path), 2);
    csparse_destroy(bad);
    reference_free(&r);
}

Test(background, a_forked_child_changes_nothing_of_its_parents_and_can_save_by_itself)
{
    const char *path = temp_path("a.csp"), *own = temp_path("child.csp");
    csparse_write_options options = behind_gate(csparse_host(NULL));
    options.append = options.background = 1;
    csparse_writer *file;
    csparse_task *task;
    assert_ok(csparse_writer_open(&file, path, &options));
    assert_ok(add_step(file, 0));
    assert_ok(csparse_writer_commit_async(&task, file));
    /* Unlike libc's allocator, ASan's stays locked in a child if another thread was in it. */
    assert_equal(sem_wait(&arrivals), 0);
    const pid_t child = fork();
    if (child == 0) {
        bool fine = csparse_task_is_done(task) && csparse_task_wait(task) == CSPARSE_BAD_ARGUMENT &&
                    csparse_writer_commit(file) == CSPARSE_BAD_ARGUMENT;
        csparse_writer_destroy(file);
        options.progress = NULL;
        fine = fine && !csparse_writer_open(&file, own, &options) && !add_step(file, 0) &&
               !csparse_writer_commit(file);
        _exit(!fine);
    }
    assert_equal(wait_for(child), 0);
    open_gate();
    assert_ok(csparse_task_wait(task));
    csparse_writer_destroy(file);
    assert_equal(count_steps(path), 1);
    assert_equal(count_steps(own), 1);
}

static void leave_without_waiting(csparse_place place)
{
    const char *input = temp_path("input.csp"), *output = temp_path("a.csp");
    reference r = large(1);
    csparse_matrix *matrix = matrix_from(&r, csparse_host(NULL));
    assert_ok(csparse_save(matrix, input, NULL));
    int ends[2];
    assert_equal(pipe2(ends, O_CLOEXEC), 0);
    const pid_t child =
        start_program((const char *[]){program_path("csparse_forgetful"), input, output,
                                       place.memory == CSPARSE_CUDA ? "gpu" : "host", NULL},
                      -1, ends[1]);
    close(ends[1]);
    const blob said = read_to_end(ends[0]);
    assert_equal(wait_for(child), 0);
    assert_saved(output, NULL, &r);
    assert_saved(output, "again", &r);
    const char *line =
        "libcsparse: a task that was never waited for failed: /dev/full: cannot write";
    assert_bytes(said.data, line, strlen(line));
    assert_true(strchr((char *)said.data, '\n') == (char *)said.data + said.size - 1);
    close(ends[0]);
    free(said.data);
    csparse_destroy(matrix);
    reference_free(&r);
}

Test(background, an_exit_waits_for_the_tasks_and_tells_of_a_failure)
{
    leave_without_waiting(csparse_host(NULL));
}

Test(gpu_background, an_exit_waits_for_the_tasks_and_tells_of_a_failure)
{
    leave_without_waiting(require_gpu());
}

/* Appending, with a kill at each system call, and with power cuts that keep any mixture of what was
 * written since the last sync. */
#include "tests/faults/inject.h"
#include "tests/support/steps.h"

#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

TEST_SUITE(crash);

enum {
    SECTOR = 512,
    POINTERS_START = 4096,
    POINTERS_END = 3 * 4096
};

static void expect_steps_and_one_more(const char *path, int finished)
{
    const int found = access(path, F_OK) == 0 ? count_steps(path) : 0;
    assert_true(found == finished || found == finished + 1);
    assert_ok(append_steps(path, found, found + 1, false, NULL));
    assert_equal(count_steps(path), found + 1);
    assert_ok(csparse_verify(path, NULL));
}

/* With no steps there is no file. */
static void put_steps(const char *path, int steps, bool appendable)
{
    (void)unlink(path);
    if (steps == 0)
        return;
    const csparse_write_options options = {sizeof options, .no_fsync = 1, .append = appendable};
    csparse_writer *file;
    assert_ok(csparse_writer_open(&file, path, &options));
    for (int step = 0; step < steps; step++)
        assert_ok(add_step(file, step));
    assert_ok(csparse_writer_commit(file));
    csparse_writer_destroy(file);
}

Test(crash, a_kill_at_any_system_call_keeps_every_finished_commit)
{
    const char *path = temp_path("a.csp");
    int *finished =
        mmap(NULL, sizeof *finished, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_true(finished != MAP_FAILED);
    for (int start = 0; start < 3; start++) {
        long request = 0;
        for (int ending = 128 + SIGKILL; ending != 0;) {
            set_case("start %d, request %ld", start, ++request);
            put_steps(path, *finished = start, start == 2);
            const pid_t child = fork();
            if (child == 0) {
                watch_begin((fault){.kind = SYSTEM_ERROR, .kills = true}, request);
                _exit((int)FAULTY(append_steps(path, start, start + 2, true, finished)));
            }
            ending = wait_for(child);
            assert_true(ending == 0 || ending == 128 + SIGKILL);
            expect_steps_and_one_more(path, *finished);
        }
        assert_true(request > 30);
    }
    munmap(finished, sizeof *finished);
}

/* What the file has held since it was last synced; the first is what the disk is sure to have. */
static struct {
    const char *path, *after_cut;
    blob versions[64];
    int count, finished, cuts;
    uint64_t random;
} model;

static bool is_same(const blob *a, const blob *b, size_t at, size_t size)
{
    return a->size >= at + size && b->size >= at + size &&
           !memcmp(a->data + at, b->data + at, size);
}

static const blob *any_version(void)
{
    return &model.versions[random_below(&model.random, model.count)];
}

/* Each sector is as in any version. One that was being written may hold noise, unless it also has
 * bytes that were durable and have not changed. */
static blob cut_power(void)
{
    const blob *durable = model.versions, *latest = &model.versions[model.count - 1];
    blob left = {test_new(1 << 16, 1), any_version()->size};
    for (size_t at = 0; at < left.size; at += SECTOR) {
        const blob *from = any_version();
        if (from->size > at)
            memcpy(left.data + at, from->data + at,
                   from->size - at < SECTOR ? from->size - at : SECTOR);
        const bool may_tear = at >= durable->size || (at >= POINTERS_START && at < POINTERS_END &&
                                                      !is_same(durable, latest, at, SECTOR));
        for (size_t i = random_below(&model.random, 3) ? SECTOR : 0; may_tear && i < SECTOR; i++)
            left.data[at + i] = (uint8_t)next_random(&model.random);
    }
    return left;
}

static void forget_versions(void)
{
    while (model.count > 0)
        free(model.versions[--model.count].data);
}

static void observe(bool synced)
{
    const blob now = read_file(model.path);
    if (synced)
        forget_versions();
    const blob *latest = model.count ? &model.versions[model.count - 1] : NULL;
    if (latest && latest->size == now.size && is_same(latest, &now, 0, now.size)) {
        free(now.data);
        return;
    }
    assert_true(model.count < (int)COUNT_OF(model.versions) && now.size < (1 << 16) - SECTOR);
    model.versions[model.count++] = now;
    for (int i = 0; i < (model.count > 1 ? 20 / case_step() : 1); i++, model.cuts++) {
        const blob left = cut_power();
        write_file(model.after_cut, left.data, left.size);
        free(left.data);
        const int found = count_steps(model.after_cut);
        assert_true(found >= model.finished);
        expect_steps_and_one_more(model.after_cut, found);
    }
}

/* The first appender also stops at each of its system calls, so that the second finds all that a
 * kill can leave in the cache. */
Test(crash, a_power_cut_that_drops_reorders_and_tears_writes_keeps_them_too)
{
    model.path = temp_path("a.csp");
    model.after_cut = temp_path("cut.csp");
    model.random = 13;
    observer = observe;
    for (long request = 1;; request++) {
        set_case("request %ld", request);
        put_steps(model.path, model.finished = 1, true);
        observe(true);
        watch_begin((fault){.kind = SYSTEM_ERROR, .lasts = true}, request);
        (void)FAULTY(append_steps(model.path, 1, 2, true, &model.finished));
        const bool was_stopped = first_refusal().call != NULL;
        const int found = count_steps(model.path);
        watch_begin((fault){.kind = SYSTEM_ERROR}, INT32_MAX);
        assert_ok(FAULTY(append_steps(model.path, found, found + 1, true, &model.finished)));
        (void)watch_end();
        if (!was_stopped)
            break;
    }
    forget_versions();
    assert_true(model.cuts > 300);
}

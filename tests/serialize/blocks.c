/* Matrices written in blocks. */
#include "tests/support/gpu.h"
#include "tests/support/transports.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

TEST_SUITE(blocks);
TEST_SUITE(gpu_blocks);

/* Lines [first, end) of the reference. */
static csparse_matrix *block_of(const reference *r, int64_t first, int64_t end, csparse_place place)
{
    reference part = reference_lines(r, first, end);
    part.info.settings = r->info.settings;
    part.info.settings.kind = CSPARSE_GENERAL;
    csparse_matrix *block = matrix_from(&part, place);
    reference_free(&part);
    return block;
}

static csparse_status append(csparse_writer *file, const reference *r, int64_t first, int64_t end,
                             csparse_place place)
{
    csparse_matrix *block = block_of(r, first, end, place);
    const csparse_status status = csparse_writer_append(file, block, place.stream);
    csparse_destroy(block);
    return status;
}

static csparse_writer *begin(const csparse_info *info, csparse_compression mode)
{
    csparse_write_options write = writing_from(csparse_host(NULL));
    write.compression = mode;
    write.name = "A";
    csparse_writer *file;
    assert_ok(csparse_writer_open(&file, temp_path("blocks.csp"), &write));
    assert_ok(csparse_writer_begin(file, info, &write));
    return file;
}

static void commit_and_compare(csparse_writer *file, const reference *r)
{
    assert_ok(csparse_writer_commit(file));
    csparse_writer_destroy(file);
    assert_equal(count_temp_files(), 1);
    const csparse_read_options read = {sizeof read, .name = "A"};
    csparse_matrix *found;
    assert_ok(csparse_load(&found, temp_path("blocks.csp"), &read));
    assert_matches(found, r);
    csparse_destroy(found);
    unlink(temp_path("blocks.csp"));
}

/* The blocks take the three sizes in turn. */
static void check_blocks(recipe how, const int64_t sizes[3], int mode, csparse_place place)
{
    set_recipe_case("blocks", how);
    reference r = reference_random(how);
    csparse_info info = r.info;
    info.nnz = -1;
    csparse_writer *file = begin(&info, (csparse_compression)mode);
    const int64_t lines = reference_major(&r);
    for (int64_t first = 0, turn = 0; first < lines; turn++) {
        const int64_t end = first + sizes[turn % 3] < lines ? first + sizes[turn % 3] : lines;
        assert_ok(append(file, &r, first, end, place));
        first = end;
    }
    assert_ok(append(file, &r, lines, lines, place));
    commit_and_compare(file, &r);
    reference_free(&r);
}

static void check_small(csparse_place place)
{
    const int64_t sizes[][3] = {{1, 1, 1}, {0, 5, 2}, {17, 0, 0}};
    for (int number = 0; number < STORAGE_COUNT; number += 5) {
        const recipe how = {.rows = 17, .cols = 17, .nnz = number % 7 ? 50 : 0, .any_bits = true};
        check_blocks(with_settings(with_storage(how, number), number % SETTINGS_COUNT),
                     sizes[number % 3], number % 4, place);
    }
    check_blocks((recipe){.cols = 3}, sizes[0], 0, place);
    check_blocks((recipe){.rows = 3}, sizes[0], 0, place);
}

/* The writer gathers 32 MiB of each array from blocks under 8 MiB. */
static void check_large(csparse_place place)
{
    const recipe wide = {.rows = 1000, .cols = 99, .nnz = 2300000, .value_type = CSPARSE_C128};
    const recipe tall = {.rows = 4300000, .cols = 99, .nnz = 9000, .settings.base = 1};
    check_blocks(wide, (int64_t[]){3, 990, 1}, CSPARSE_COMPRESS_NONE, place);
    check_blocks(wide, (int64_t[]){30, 0, 70}, CSPARSE_COMPRESS_FAST, place);
    check_blocks(wide, (int64_t[]){300, 11, 290}, CSPARSE_COMPRESS_NONE, place);
    check_blocks(wide, (int64_t[]){300, 11, 290}, CSPARSE_COMPRESS_FAST, place);
    const recipe bare = {.rows = 1000, .cols = 99, .nnz = 2300000, .value_type = CSPARSE_PATTERN};
    check_blocks(bare, (int64_t[]){3, 990, 1}, CSPARSE_COMPRESS_NONE, place);
    check_blocks(tall, (int64_t[]){1, 70001, 2000000}, CSPARSE_COMPRESS_FAST, place);
}

Test(blocks, small_ones_make_the_whole_matrix)
{
    check_small(csparse_host(NULL));
}

Test(gpu_blocks, small_ones_make_the_whole_matrix)
{
    check_small(require_gpu());
}

Test(blocks, large_ones_and_spilled_offsets_make_the_whole_matrix)
{
    check_large(csparse_host(NULL));
}

Test(gpu_blocks, large_ones_and_spilled_offsets_make_the_whole_matrix)
{
    check_large(require_gpu());
}

Test(blocks, uncompressed_ones_can_be_mapped)
{
    reference r = reference_random((recipe){.rows = 1000, .cols = 99, .nnz = 2300000});
    csparse_writer *file = begin(&r.info, CSPARSE_COMPRESS_NONE);
    const int64_t cuts[] = {0, 7, 450, 900, 1000};
    for (size_t i = 1; i < COUNT_OF(cuts); i++)
        assert_ok(append(file, &r, cuts[i - 1], cuts[i], csparse_host(NULL)));
    assert_ok(csparse_writer_commit(file));
    csparse_writer_destroy(file);
    const csparse_read_options no_copy = {sizeof no_copy, .max_bytes = 8192};
    csparse_matrix *mapped;
    assert_ok(csparse_map(&mapped, temp_path("blocks.csp"), &no_copy));
    assert_matches(mapped, &r);
    csparse_destroy(mapped);
    reference_free(&r);
}

Test(blocks, a_bad_block_is_refused_and_the_next_is_taken)
{
    const csparse_place host = csparse_host(NULL);
    const recipe bad[] = {
        {.rows = 5, .cols = 3},
        {.rows = 1, .cols = 4},
        {.rows = 1, .cols = 3, .layout = CSPARSE_CSC},
        {.rows = 1, .cols = 3, .settings.base = 1},
        {.rows = 1, .cols = 3, .value_type = CSPARSE_F32},
        {.rows = 1, .cols = 3, .offset_type = CSPARSE_I64, .index_type = CSPARSE_I64}};
    reference r = reference_random((recipe){.rows = 5, .cols = 3, .nnz = 9});
    csparse_writer *file = begin(&r.info, CSPARSE_COMPRESS_AUTO);
    assert_ok(append(file, &r, 0, 1, host));
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        set_case("bad[%zu]", i);
        reference other = reference_random(bad[i]);
        assert_fails(append(file, &other, 0, reference_major(&other), host), CSPARSE_BAD_ARGUMENT,
                     "the block");
        reference_free(&other);
    }
    assert_fails(csparse_writer_commit(file), CSPARSE_BAD_ARGUMENT, "lacks 4");
    assert_fails(csparse_writer_begin(file, &r.info, NULL), CSPARSE_BAD_ARGUMENT, "lacks 4");
    assert_ok(append(file, &r, 1, 5, host));
    assert_fails(append(file, &r, 0, 1, host), CSPARSE_BAD_ARGUMENT, "no matrix is waiting");
    assert_ok(csparse_writer_add_dense(file, csparse_host_vector(CSPARSE_F64, r.values, 9), NULL));
    commit_and_compare(file, &r);
    reference_free(&r);
}

static void assert_only_the_old_file(void)
{
    const blob found = read_file(temp_path("blocks.csp"));
    assert_equal(strcmp((const char *)found.data, "old"), 0);
    assert_equal(count_temp_files(), 1);
    free(found.data);
}

Test(blocks, an_abandoned_killed_or_failed_writer_leaves_the_old_file)
{
    const csparse_place host = csparse_host(NULL);
    write_file(temp_path("blocks.csp"), "old", 3);
    reference r = reference_random((recipe){.rows = 99, .cols = 99, .nnz = 30000});
    for (int64_t end = 0; end <= 99; end += 33) {
        csparse_writer *file = begin(&r.info, CSPARSE_COMPRESS_NONE);
        assert_ok(append(file, &r, 0, end, host));
        csparse_writer_destroy(file);
        assert_only_the_old_file();
    }

    /* Only a file with no name vanishes with its process. */
    const int unnamed = open(temp_path("."), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
    if (unnamed >= 0) {
        close(unnamed);
        csparse_matrix *whole = matrix_from(&r, host);
        const char *path = temp_path("blocks.csp");
        const pid_t child = fork();
        csparse_writer *doomed;
        if (child == 0 && csparse_writer_open(&doomed, path, NULL) == CSPARSE_OK &&
            csparse_writer_begin(doomed, &r.info, NULL) == CSPARSE_OK &&
            csparse_writer_append(doomed, whole, NULL) == CSPARSE_OK)
            raise(SIGKILL);
        if (child == 0)
            _exit(1);
        assert_equal(wait_for(child), 128 + SIGKILL);
        assert_only_the_old_file();
        csparse_destroy(whole);
    }

    struct rlimit limit;
    assert_equal(getrlimit(RLIMIT_FSIZE, &limit), 0);
    signal(SIGXFSZ, SIG_IGN);
    assert_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, limit.rlim_max}), 0);
    csparse_writer *file = begin(&r.info, CSPARSE_COMPRESS_NONE);
    const csparse_status status = append(file, &r, 0, 99, host);
    assert_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
    assert_fails(status, CSPARSE_IO_ERROR, "blocks.csp");
    assert_fails(csparse_writer_commit(file), CSPARSE_BAD_ARGUMENT, "failed");
    assert_only_the_old_file();
    csparse_writer_destroy(file);
    reference_free(&r);
}

#include "tests/support/steps.h"

#include "src/base/status.h"

#include <stdio.h>

typedef struct name {
    char text[16];
} name;

static name name_of(char letter, int step)
{
    name made;
    (void)snprintf(made.text, sizeof made.text, "%c %d", letter, step);
    return made;
}

csparse_status add_step(csparse_writer *file, int step)
{
    static const int32_t offsets[] = {0, 2, 3}, indices[] = {0, 2, 1};
    double values[] = {step, step + 1, step + 2};
    const csparse_arrays arrays = {
        2, 3, 3, offsets, indices, values, CSPARSE_I32, CSPARSE_I32, .value_type = CSPARSE_F64};
    name own = name_of('A', step);
    const csparse_write_options options = {sizeof options, .name = own.text,
                                           .values_only = step > 0};
    csparse_matrix *matrix;
    TRY(csparse_csr_borrow(&matrix, &arrays, NULL, NULL));
    const csparse_status status = csparse_writer_add(file, matrix, &options);
    csparse_destroy(matrix);
    TRY(status);
    own = name_of('x', step);
    return csparse_writer_add_dense(file, csparse_host_vector(CSPARSE_F64, values, 3), &options);
}

csparse_status append_steps(const char *path, int first, int end, bool durable, int *finished)
{
    csparse_write_options options = appending();
    options.no_fsync = !durable;
    csparse_writer *file;
    csparse_status status = csparse_writer_open(&file, path, &options);
    for (int step = first; step < end && status == CSPARSE_OK; step++) {
        status = add_step(file, step);
        if (status == CSPARSE_OK)
            status = csparse_writer_commit(file);
        if (status == CSPARSE_OK && finished)
            *finished = step + 1;
    }
    csparse_writer_destroy(file);
    return status;
}

static void check_vector(csparse_reader *reader, int step)
{
    double found[3];
    assert_ok(csparse_reader_load_dense_into(csparse_host_vector(CSPARSE_F64, found, 3), reader,
                                             NULL, NULL));
    assert_bytes(found, ((double[]){step, step + 1, step + 2}), sizeof found);
}

int count_steps(const char *path)
{
    csparse_reader *reader;
    csparse_matrix *matrix = NULL;
    const csparse_entry *entry;
    int steps = 0;
    assert_ok(csparse_reader_open(&reader, csparse_path(path), NULL));
    for (;; steps++) {
        assert_ok(csparse_reader_next(&entry, reader));
        if (!entry)
            break;
        assert_equal(strcmp(entry->name, name_of('A', steps).text), 0);
        assert_ok(steps ? csparse_reader_load_values(matrix, reader, NULL)
                        : csparse_reader_load(&matrix, reader, NULL));
        assert_bytes(csparse_get_arrays(matrix).values, ((double[]){steps, steps + 1, steps + 2}),
                     3 * sizeof(double));
        assert_ok(csparse_reader_next(&entry, reader));
        assert_true(entry);
        check_vector(reader, steps);
    }
    for (int step = steps - 1; step >= 0; step--) {
        assert_ok(csparse_reader_find(&entry, reader, name_of('x', step).text));
        check_vector(reader, step);
    }
    assert_fails(csparse_reader_find(&entry, reader, name_of('A', steps).text), CSPARSE_NOT_FOUND,
                 "");
    csparse_destroy(matrix);
    csparse_reader_destroy(reader);
    return steps;
}

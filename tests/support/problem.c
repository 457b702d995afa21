#include "tests/support/problem.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

problem problem_new(int64_t rows, int64_t nnz)
{
    problem p = {reference_random((recipe){rows, rows, nnz, .any_bits = true, .seed = 11}),
                 .b = test_new((size_t)rows, sizeof *p.b)};
    p.step = p.A;
    p.step.values = test_new((size_t)nnz, sizeof(double));
    for (int64_t k = 0; k < nnz; k++)
        ((double *)p.step.values)[k] = (double)-k;
    for (int64_t i = 0; i < rows; i++)
        p.b[i] = (double)i + 0.5;
    return p;
}

void problem_free(problem *p)
{
    reference_free(&p->A);
    free(p->step.values);
    free(p->b);
}

void write_problem(const problem *p, csparse_endpoint to, csparse_place place,
                   csparse_compression mode)
{
    const int64_t rows = p->A.info.rows;
    csparse_matrix *A = matrix_from(&p->A, place), *step = matrix_from(&p->step, place);
    void *b = place_upload(place, p->b, (size_t)rows * sizeof *p->b);
    csparse_write_options options = writing_from(place);
    csparse_writer *writer;
    assert_ok(csparse_writer_open_to(&writer, to, NULL));
    options.compression = mode;
    options.name = "A";
    assert_ok(csparse_writer_add(writer, A, &options));
    options.name = "b";
    options.metadata = (const char *[]){"tolerance", "1e-9", NULL};
    assert_ok(
        csparse_writer_add_dense(writer, csparse_vector(CSPARSE_F64, b, rows, place), &options));
    options.name = "step";
    options.values_only = 1;
    assert_ok(csparse_writer_add(writer, step, &options));
    assert_ok(csparse_writer_commit(writer));
    csparse_writer_destroy(writer);
    csparse_destroy(A);
    csparse_destroy(step);
    place_free(place, b);
}

blob problem_message(const problem *p, csparse_compression mode)
{
    void *bytes;
    size_t size;
    write_problem(p, csparse_new_buffer(&bytes, &size), csparse_host(NULL), mode);
    return (blob){bytes, size};
}

/* The reader may leave early. */
static void *feed_socket(void *context)
{
    const supply *s = context;
    (void)send(s->ends[1], s->bytes.bytes.data, s->bytes.bytes.size, MSG_NOSIGNAL);
    close(s->ends[1]);
    return NULL;
}

void supply_begin(supply *s, blob bytes, way_in way)
{
    static const char *path;
    path = path ? path : temp_path("supply.csp");
    *s = (supply){csparse_buffer(bytes.data, bytes.size), {bytes, 0, 4093}, .ends = {-1, -1}};
    if (way == FROM_PATH) {
        write_file(path, bytes.data, bytes.size);
        s->endpoint = csparse_path(path);
    } else if (way == FROM_OPEN_FILE) {
        s->ends[0] = open(path, O_RDWR | O_CREAT | O_TRUNC, 0600);
        assert_equal(write(s->ends[0], "own", 3), 3);
        assert_equal(pwrite(s->ends[0], bytes.data, bytes.size, 3), bytes.size);
    } else if (way == FROM_CALLBACK) {
        s->endpoint = csparse_callbacks(read_from_blob, NULL, &s->bytes);
    } else if (way == FROM_SOCKET) {
        open_ends(BY_UNIX_SOCKET, s->ends);
        assert_equal(pthread_create(&s->thread, NULL, feed_socket, s), 0);
    }
    if (s->ends[0] >= 0)
        s->endpoint = csparse_fd(s->ends[0]);
}

void supply_end(supply *s)
{
    if (s->ends[0] >= 0)
        close(s->ends[0]);
    if (s->ends[1] >= 0)
        assert_equal(pthread_join(s->thread, NULL), 0);
}

const csparse_entry *expect_next(csparse_reader *reader, const char *name)
{
    const csparse_entry *entry;
    assert_ok(csparse_reader_next(&entry, reader));
    assert_true(name ? entry && strcmp(entry->name, name) == 0 : !entry);
    return entry;
}

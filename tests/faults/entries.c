/* The scenarios of the public reader, of the writer on other endpoints than a path, and of
 * msgpack-c. */
#include "tests/faults/scenarios.h"
#include "tests/support/problem.h"

#include "src/base/status.h"

#include <csparse/msgpack.h>

#include <stdio.h>

/* What a scenario holds between its calls. */
typedef struct held {
    csparse_reader *reader;
    csparse_contents *contents;
    csparse_matrix *matrix, *part;
    csparse_dense dense;
} held;

static csparse_status release(trial *t, held *h, csparse_status status)
{
    if (status == CSPARSE_OK) {
        note_matrix(t, h->matrix);
        if (h->part)
            note_matrix(t, h->part);
        if (h->dense.data)
            note_dense(t, h->dense);
    }
    csparse_reader_destroy(h->reader);
    csparse_free(h->contents);
    csparse_destroy(h->matrix);
    csparse_destroy(h->part);
    csparse_dense_free(h->dense);
    return status;
}

static int go_on(void *context, int64_t done, int64_t total)
{
    return context != NULL && done > total;
}

static csparse_status step(held *h, csparse_endpoint from, const fixture *f)
{
    csparse_read_options options = f->read;
    options.progress = go_on;
    const csparse_entry *entry;
    TRY(csparse_reader_open(&h->reader, from, &options));
    TRY(csparse_reader_next(&entry, h->reader));
    TRY(csparse_reader_load(&h->matrix, h->reader, NULL));
    TRY(csparse_reader_next(&entry, h->reader));
    TRY(csparse_reader_load_dense(&h->dense, h->reader, NULL));
    TRY(csparse_reader_find(&entry, h->reader, "update"));
    TRY(csparse_reader_load_values(h->matrix, h->reader, NULL));
    return csparse_reader_next(&entry, h->reader);
}

static csparse_status look_up(held *h, csparse_endpoint from, const fixture *f)
{
    const csparse_entry *entry;
    TRY(csparse_reader_open(&h->reader, from, &f->read));
    TRY(csparse_reader_list(&h->contents, h->reader));
    TRY(csparse_reader_seek(&entry, h->reader, h->contents->entries[2]->position));
    TRY(csparse_reader_load_rows(&h->matrix, h->reader, 3, 20, NULL));
    TRY(csparse_reader_load_cols(&h->part, h->reader, 3, 20, NULL));
    TRY(csparse_reader_find(&entry, h->reader, "dense"));
    TRY(csparse_reader_load_dense(&h->dense, h->reader, NULL));
    csparse_dense view = h->dense;
    view.rows = view.cols = 2;
    return csparse_reader_load_dense_into(view, h->reader, (int64_t[]){1, 1}, NULL);
}

static csparse_status read_entries(trial *t, __typeof__(step) *calls)
{
    const char *path = file_of_entries(t->with);
    const blob bytes = read_file(path);
    supply from;
    held h = {0};
    csparse_extent extent = {0};
    supply_begin(&from, bytes, t->variant == FROM_PATH ? FROM_BUFFER : (way_in)t->variant);
    csparse_status status =
        t->variant == FROM_BUFFER
            ? FAULTY(csparse_measure_message(&extent, bytes.data, bytes.size, NULL))
            : CSPARSE_OK;
    note_bytes(t, &extent.length, sizeof extent.length);
    if (status == CSPARSE_OK)
        status = FAULTY(
            calls(&h, t->variant == FROM_PATH ? csparse_path(path) : from.endpoint, t->with));
    status = release(t, &h, status);
    supply_end(&from);
    free(bytes.data);
    return status;
}

csparse_status step_through(trial *t)
{
    return read_entries(t, step);
}

csparse_status look_up_entries(trial *t)
{
    return read_entries(t, look_up);
}

static csparse_status read_only_entry(held *h, const fixture *f)
{
    csparse_read_options options = f->read;
    options.format = CSPARSE_FORMAT_MTX;
    blob_reader bytes = {f->message, 0, SIZE_MAX};
    const csparse_entry *entry;
    TRY(csparse_reader_open(&h->reader, csparse_callbacks(read_from_blob, NULL, &bytes), &options));
    TRY(csparse_reader_next(&entry, h->reader));
    return csparse_reader_load(&h->matrix, h->reader, NULL);
}

csparse_status read_other_format(trial *t)
{
    held h = {0};
    return release(t, &h, FAULTY(read_only_entry(&h, t->with)));
}

static csparse_status add_many(csparse_writer **writer, csparse_endpoint to)
{
    char name[16];
    const csparse_write_options options = {sizeof options, .name = name};
    TRY(csparse_writer_open_to(writer, to, NULL));
    for (int i = 0; i < 64; i++) {
        (void)snprintf(name, sizeof name, "%d", i);
        TRY(csparse_writer_add_dense(*writer, csparse_host_vector(CSPARSE_F64, NULL, 0), &options));
    }
    return csparse_writer_commit(*writer);
}

static csparse_status find_last(csparse_reader **reader, csparse_endpoint from)
{
    const csparse_entry *entry;
    TRY(csparse_reader_open(reader, from, NULL));
    return csparse_reader_find(&entry, *reader, "63");
}

csparse_status write_message(trial *t)
{
    void *bytes = unset;
    size_t size = 1;
    csparse_writer *writer = unset;
    csparse_reader *reader = NULL;
    csparse_status status = FAULTY(add_many(&writer, csparse_new_buffer(&bytes, &size)));
    csparse_writer_destroy(writer);
    expect(t, status == CSPARSE_OK || (!bytes && size == 0), "the output is not NULL");
    TRY(status);
    note_bytes(t, bytes, size);
    status = FAULTY(find_last(&reader, csparse_buffer(bytes, size)));
    csparse_reader_destroy(reader);
    csparse_free(bytes);
    return status;
}

static int write_in_place(void *context, const char *bytes, size_t size)
{
    blob *to = context;
    memcpy(to->data + to->size, bytes, size);
    to->size += size;
    return 0;
}

csparse_status pack_and_unpack(trial *t)
{
    const fixture *f = t->with;
    blob data = {test_new(1 << 16, 1), 0};
    csparse_status status = FAULTY(
        csparse_msgpack_pack(f->matrix, &(msgpack_packer){&data, write_in_place}, &f->write));
    if (status == CSPARSE_OK) {
        assert_equal(data.data[0], 0xc5); /* bin 16 */
        const msgpack_object value = {MSGPACK_OBJECT_BIN,
                                      .via.bin = {(uint32_t)data.size - 3, (char *)data.data + 3}};
        status = made_matrix(t, FAULTY(csparse_msgpack_unpack(&t->made, &value, &f->read)));
    }
    free(data.data);
    return status;
}

#include "serialize/csp/write/entry.h"

#include "serialize/csp/write/pipeline.h"
#include "src/base/cpu.h"
#include "src/matrix/dense.h"
#include "src/matrix/pattern.h"

enum {
    HEAD_AND_END = 2
};

int64_t matrix_entry_records(const csparse_info *info, const csparse_write_options *options)
{
    int64_t records = HEAD_AND_END;
    for (array_id array = options->values_only ? ARRAY_VALUES : 0; array < ARRAY_COUNT; array++)
        records += segments_for(array_bytes(info, array));
    return records;
}

int64_t dense_entry_records(csparse_dense dense)
{
    return HEAD_AND_END + segments_for(dense.rows * dense.cols * (int64_t)type_size(dense.type));
}

static csparse_status write_whole(writer *w, head *entry, csparse_place place,
                                  const void *const arrays[ARRAY_COUNT],
                                  const csparse_write_options *options)
{
    entry->label = (label){options->name, options->metadata};
    entry_parts parts = {.info = &entry->info, .place = place};
    for (array_id array = 0; array < ARRAY_COUNT; array++)
        parts.arrays[array] =
            (array_part){.data = arrays[array], .count = head_length(entry, array)};
    TRY(writer_head(w, entry));
    TRY(write_segments(w, &parts, options));
    return writer_end(w, entry->info.nnz);
}

csparse_status write_matrix_entry(writer *w, const csparse_matrix *matrix,
                                  const csparse_write_options *options)
{
    head entry = {options->values_only ? CSPARSE_ENTRY_VALUES : CSPARSE_ENTRY_MATRIX,
                  .info = csparse_get_info(matrix)};
    if (options->values_only)
        TRY(matrix_pattern_digest(&entry.pattern, matrix, options->threads));
    else
        TRY(validate_for_segments(matrix, options->stream, options->threads));
    const void *const arrays[] = {matrix->offsets, matrix->indices, matrix->values};
    return write_whole(w, &entry, matrix->place, arrays, options);
}

csparse_status write_dense_entry(writer *w, csparse_dense dense,
                                 const csparse_write_options *options)
{
    head entry = {CSPARSE_ENTRY_DENSE,
                  .info = {.rows = dense.rows,
                           .cols = dense.cols,
                           .nnz = dense.rows * dense.cols,
                           .layout = dense.order == CSPARSE_ROW_MAJOR ? CSPARSE_CSR : CSPARSE_CSC,
                           .value_type = dense.type}};
    dense.place.stream = options->stream;
    void *copy = NULL;
    csparse_status status = CSPARSE_OK;
    if (dense_span(dense) != array_bytes(&entry.info, ARRAY_VALUES)) {
        const int outer = cpu_exchange_threads(options->threads);
        status = dense_pack_on_host(&copy, dense, dense.order);
        cpu_exchange_threads(outer);
    }
    const void *const arrays[] = {NULL, NULL, copy ? copy : dense.data};
    if (status == CSPARSE_OK)
        status = write_whole(w, &entry, copy ? csparse_host(NULL) : dense.place, arrays, options);
    free(copy);
    return status;
}

csparse_status csp_write(const csparse_matrix *matrix, sink *out,
                         const csparse_write_options *options)
{
    const csparse_info info = csparse_get_info(matrix);
    sink_expect(out, info_bytes(&info) + info_bytes(&info) / 32 + (int64_t)(2 * KIB));
    writer w;
    csparse_status status = writer_open(&w, out);
    if (status == CSPARSE_OK)
        status = write_matrix_entry(&w, matrix, options);
    return writer_close(&w, status);
}

#include "serialize/container/reader.h"

#include "serialize/container/payloads.h"
#include "src/base/arithmetic.h"
#include "src/matrix/retype.h"

#include <string.h>

bool container_recognizes(const void *bytes, size_t size)
{
    return memcmp(bytes, MAGIC, min_size(size, MAGIC_BYTES - 1)) == 0;
}

csparse_status info_as_requested(csparse_info *info, const csparse_read_options *options)
{
    const int base = options->base ? options->base == CSPARSE_BASE_ONE : info->settings.base;
    TRY(info_retype(info, options->offset_type, options->index_type, options->value_type, base));
    csparse_info turned = *info; /* the other layout may have far more offsets */
    turned.layout = options->layout ? options->layout : info->layout;
    const int64_t bytes = max_i64(info_bytes(info), info_bytes(&turned));
    if (bytes > options->max_bytes)
        return fail(CSPARSE_OVER_LIMIT,
                    "the matrix takes %" PRId64 " bytes, past the limit of %" PRId64 " (max_bytes)",
                    bytes, options->max_bytes);
    return CSPARSE_OK;
}

static csparse_status read_entry(csparse_matrix **out, walker *w,
                                 const csparse_read_options *options)
{
    target to = {.stored = w->info, .wanted = w->info};
    if (out) {
        TRY(info_as_requested(&to.wanted, options));
        TRY(matrix_allocate(out, &to.wanted, options->place));
        to.matrix = *out;
    }
    return read_payloads(w, &to, options->threads, options->place.stream);
}

static csparse_status fail_no_matrix(void)
{
    return fail(CSPARSE_UNSUPPORTED, "the message holds no sparse matrix");
}

static csparse_status read_entries(csparse_matrix **out, walker *w,
                                   const csparse_read_options *options)
{
    for (;;) {
        bool found;
        TRY(walker_next_entry(w, &found));
        if (!found)
            return out && !*out ? fail_no_matrix() : CSPARSE_OK;
        TRY(read_entry(out && !*out ? out : NULL, w, options));
    }
}

csparse_status container_read(csparse_matrix **out, source *in, const csparse_read_options *options)
{
    walker w;
    csparse_matrix *made = NULL;
    csparse_status status = walker_open(&w, in);
    if (status == CSPARSE_OK)
        status = read_entries(out ? &made : NULL, &w, options);
    walker_close(&w);
    return out ? matrix_publish(out, made, status) : status;
}

csparse_status container_peek(csparse_info *out, source *in)
{
    walker w;
    bool found = false;
    csparse_status status = walker_open(&w, in);
    if (status == CSPARSE_OK)
        status = walker_next_entry(&w, &found);
    *out = w.info;
    walker_close(&w);
    return status == CSPARSE_OK && !found ? fail_no_matrix() : status;
}

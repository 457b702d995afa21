#include "serialize/formats/npz/zip_link.h"

#include <errno.h>
#include <string.h>
#include <zlib.h>

enum {
    TRUNCATED_ZIP = 35 /* ZIP_ER_TRUNCATED_ZIP, from libzip 1.11 on, which may be the one loaded */
};

csparse_status zip_link_open(zip_t **out, const zip_link *link, zip_source_callback serve,
                             void *context, int flags)
{
    zip_error_t error;
    zip_error_init(&error);
    errno = 0; /* for zip_link_explain */
    zip_source_t *bytes = zip_source_function_create(serve, context, &error);
    *out = bytes ? zip_open_from_source(bytes, flags, &error) : NULL;
    const csparse_status status = *out ? CSPARSE_OK : zip_link_fail(link, &error);
    if (!*out)
        zip_source_free(bytes);
    zip_error_fini(&error);
    return status;
}

zip_int64_t zip_link_serve(zip_link *link, void *data, zip_uint64_t size, zip_source_cmd_t command)
{
    zip_error_t error;
    zip_error_init(&error);
    zip_stat_t *about = data;
    zip_int64_t position;
    switch (command) {
    case ZIP_SOURCE_OPEN:
        link->position = 0;
        return 0;
    case ZIP_SOURCE_STAT:
        about->size = (zip_uint64_t)link->size;
        about->valid |= ZIP_STAT_SIZE;
        return sizeof *about;
    case ZIP_SOURCE_SEEK:
    case ZIP_SOURCE_SEEK_WRITE:
        position = zip_source_seek_compute_offset((zip_uint64_t)link->position,
                                                  (zip_uint64_t)link->size, data, size, &error);
        link->position = position < 0 ? link->position : position;
        return position < 0 ? -1 : 0;
    case ZIP_SOURCE_TELL:
    case ZIP_SOURCE_TELL_WRITE:
        return link->position;
    case ZIP_SOURCE_ERROR:
        zip_error_set(&error, ZIP_ER_INCONS, 0);
        return zip_error_to_data(&error, data, size);
    default:
        return 0;
    }
}

zip_int64_t zip_link_advance(zip_link *link, size_t count)
{
    link->position += (int64_t)count;
    return link->status == CSPARSE_OK ? (zip_int64_t)count : -1;
}

csparse_status zip_link_explain(const zip_link *link, zip_error_t *error)
{
    const int code = zip_error_code_zip(error);
    const bool lacks_directory = code == ZIP_ER_NOZIP || code == TRUNCATED_ZIP;
    if (link->status != CSPARSE_OK)
        return link->status;
    /* Out of memory, libzip may also set no error, or give up its search for the directory. */
    if (code == ZIP_ER_MEMORY || ((code == ZIP_ER_OK || lacks_directory) && errno == ENOMEM) ||
        (code == ZIP_ER_ZLIB && zip_error_code_system(error) == Z_MEM_ERROR))
        return fail(CSPARSE_OUT_OF_MEMORY, "libzip cannot allocate its state");
    /* libzip 1.12 tells of a cut in the archive's last record only in words. */
    const char *words = zip_error_strerror(error);
    if (lacks_directory || (words && strstr(words, "wrong EOCD length")))
        return fail(CSPARSE_TRUNCATED,
                    "the zip archive does not end with its directory: it is cut off or damaged");
    return fail(CSPARSE_CORRUPT, "the zip archive is damaged: %s", words ? words : "no details");
}

#include "symmetry.h"

#include "pattern.h"

enum {
    SMALL_BYTES = 32 << 20
};

static const char *word_for(int flags)
{
    return flags & CSPARSE_IS_SYMMETRIC            ? "symmetric"
           : flags & CSPARSE_IS_HERMITIAN          ? "hermitian"
           : flags & CSPARSE_HAS_SYMMETRIC_PATTERN ? "pattern"
                                                   : "none";
}

outcome name_symmetry(const char **out, const input *in, const csparse_entry *entry, bool demanded)
{
    const csparse_info info = input_info(in, entry);
    *out = info.rows == info.cols ? NULL : word_for(0);
    if (*out || (!demanded && array_bytes(info) > SMALL_BYTES))
        return OUTCOME_FINE;
    csparse_matrix *matrix = NULL;
    int flags = 0;
    input_progress(in->shown);
    csparse_status status = input_go_to(in, entry);
    if (status == CSPARSE_OK)
        status = csparse_reader_load(&matrix, in->reader, &in->reading);
    if (status == CSPARSE_OK)
        status = csparse_symmetry(&flags, matrix, 0, NULL);
    csparse_destroy(matrix);
    if (status == CSPARSE_OK)
        *out = word_for(flags);
    return demanded || status == CSPARSE_CANCELLED ? input_report(in, status) : OUTCOME_FINE;
}

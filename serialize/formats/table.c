#include "serialize/formats/table.h"

#include "serialize/csp/records/framing.h"
#include "serialize/formats/archive.h"
#include "serialize/formats/common/signatures.h"
#include "serialize/formats/hypre/hypre.h"
#include "serialize/formats/mtx/mtx.h"
#include "serialize/formats/npz/npz.h"
#include "serialize/formats/petsc/petsc.h"
#include "serialize/formats/plugin/plugin.h"
#include "serialize/formats/rb/rb.h"
#include "serialize/formats/triplets/triplets.h"

#include <strings.h>

enum {
    WRITTEN = CSPARSE_TRAIT_WRITTEN,
    TEXT = CSPARSE_TRAIT_TEXT,
    SEVERAL = CSPARSE_TRAIT_SEVERAL,
    DENSE = CSPARSE_TRAIT_DENSE,
    NAMES = CSPARSE_TRAIT_NAMES
};

typedef struct file_format {
    const char *name;
    const char *extensions; /* each between a dot and a space */
    int traits;
    bool (*recognizes)(const void *bytes, size_t size);
    const format_calls *calls; /* NULL for those of libcsparse_formats */
    bool seeks;                /* its reader cannot take a stream */
} file_format;

static const format_calls csp_calls = {0};

static const file_format formats[LAST_FORMAT + 1] = {
    [CSPARSE_FORMAT_CSP] = {"csp", ".csp ", WRITTEN | SEVERAL | DENSE | NAMES, framing_recognizes,
                            &csp_calls, false},
    [CSPARSE_FORMAT_MTX] = {"mtx", ".mtx ", WRITTEN | TEXT | DENSE, starts_with_comment, &mtx_calls,
                            false},
    [CSPARSE_FORMAT_MTX_GZ] = {"mtx.gz", ".mtx.gz ", WRITTEN | DENSE, NULL, &mtx_calls, false},
    [CSPARSE_FORMAT_NPZ] = {"npz", ".npz ", WRITTEN, is_zip, &npz_calls, true},
    [CSPARSE_FORMAT_PETSC] = {"petsc", ".petsc ", WRITTEN | SEVERAL | DENSE, is_petsc, &petsc_calls,
                              true},
    [CSPARSE_FORMAT_MAT] = {"mat", ".mat ", WRITTEN | SEVERAL | DENSE | NAMES, is_matlab, NULL,
                            true},
    [CSPARSE_FORMAT_RB] = {"rb",
                           ".rb .hb .rua .rsa .rra .rza .cua .csa .cha .pua .psa .rue .rse .pse ",
                           WRITTEN | TEXT | SEVERAL | DENSE, rb_recognizes, &rb_calls, false},
    [CSPARSE_FORMAT_BINSPARSE] = {"binsparse", ".h5 .hdf5 .bsp ", WRITTEN | SEVERAL | DENSE | NAMES,
                                  is_hdf5, NULL, true},
    [CSPARSE_FORMAT_HYPRE] = {"hypre", ".00000 .ij ", WRITTEN | TEXT | DENSE, hypre_recognizes,
                              &hypre_calls, false},
    [CSPARSE_FORMAT_TRIPLETS] = {"triplets", ".csv .tsv .txt .el .wel .edgelist ", WRITTEN | TEXT,
                                 triplets_recognizes, &triplets_calls, false},
    [CSPARSE_FORMAT_NPY] = {"npy", ".npy ", WRITTEN | DENSE, is_npy, &npy_calls, true},
    [CSPARSE_FORMAT_H5AD] = {"h5ad", ".h5ad ", SEVERAL | DENSE | NAMES, NULL, NULL, true},
    [CSPARSE_FORMAT_10X] = {"10x", "", SEVERAL | NAMES, NULL, NULL, true},
    [CSPARSE_FORMAT_ARCHIVE] = {"archive", ".tar .tgz .tbz2 .zip .gz .bz2 .xz .zst ",
                                SEVERAL | DENSE | NAMES, is_archive, &archive_calls, false}};

const char *csparse_format_name(csparse_format format)
{
    return (unsigned)format <= LAST_FORMAT ? formats[format].name : NULL;
}

int csparse_format_traits(csparse_format format)
{
    return (unsigned)format <= LAST_FORMAT ? formats[format].traits : 0;
}

csparse_format csparse_format_of_path(const char *path)
{
    if (!path)
        return CSPARSE_FORMAT_AUTO;
    const size_t size = strlen(path);
    for (csparse_format format = CSPARSE_FORMAT_CSP; format <= LAST_FORMAT; format++)
        for (const char *each = formats[format].extensions; *each; each += strcspn(each, " ") + 1) {
            const size_t length = strcspn(each, " ");
            if (length <= size && strncasecmp(path + size - length, each, length) == 0)
                return format;
        }
    return CSPARSE_FORMAT_AUTO;
}

/* Programs of the first release rely on every other extension giving .csp. */
csparse_format format_to_save(csparse_format named, const char *path)
{
    if (named)
        return named;
    const csparse_format format = csparse_format_of_path(path);
    return format && format <= CSPARSE_FORMAT_PETSC ? format : CSPARSE_FORMAT_CSP;
}

csparse_status format_find_calls(const format_calls **out, csparse_format format)
{
    if ((*out = formats[format].calls))
        return CSPARSE_OK;
    const plugin *loaded;
    TRY(plugin_load(&loaded, format == CSPARSE_FORMAT_MAT ? "MATLAB files" : "HDF5 files"));
    *out = format == CSPARSE_FORMAT_MAT ? loaded->mat : loaded->hdf5;
    return CSPARSE_OK;
}

csparse_format format_of_bytes(const void *bytes, size_t size)
{
    if (is_tar(bytes, size) && !starts_with_comment(bytes, size) &&
        !framing_recognizes(bytes, size) && !is_zip(bytes, size) && !is_petsc(bytes, size))
        return CSPARSE_FORMAT_ARCHIVE; /* whatever its first member looks like */
    for (csparse_format format = CSPARSE_FORMAT_CSP; format <= LAST_FORMAT; format++)
        if (formats[format].recognizes && formats[format].recognizes(bytes, size))
            return format;
    return CSPARSE_FORMAT_MTX;
}

bool format_seeks(csparse_format format)
{
    return formats[format].seeks;
}

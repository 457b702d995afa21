/* Saving, loading and sending matrices. A file, a buffer and a socket message hold the same bytes.
 *
 * Every reading call checks all checksums and the matrix's structure, gives *out a new descriptor
 * with the writer's settings, and leaves *out for the caller to destroy. Bad input gives
 * CSPARSE_WRONG_FORMAT, CSPARSE_NEWER_VERSION, CSPARSE_TRUNCATED, CSPARSE_CORRUPT,
 * CSPARSE_OVER_LIMIT or CSPARSE_UNSUPPORTED, and a missing entry CSPARSE_NOT_FOUND. Every writing
 * call validates the matrix again. Either kind may give CSPARSE_IO_ERROR, CSPARSE_TIMEOUT or
 * CSPARSE_CANCELLED. NULL options mean the defaults. */
#ifndef CSPARSE_IO_H
#define CSPARSE_IO_H

#include <csparse/matrix.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum csparse_format {
    CSPARSE_FORMAT_AUTO = 0, /* by content when loading, by extension when saving */
    CSPARSE_FORMAT_CSP = 1,
    CSPARSE_FORMAT_MTX = 2,    /* Matrix Market; when loading, gzipped or not */
    CSPARSE_FORMAT_MTX_GZ = 3, /* Matrix Market, gzipped */
    CSPARSE_FORMAT_NPZ = 4,    /* SciPy's save_npz and load_npz */
    CSPARSE_FORMAT_PETSC = 5,  /* PETSc's binary viewer */

    /* These are written only when the write option `format` names them. */
    CSPARSE_FORMAT_MAT = 6,       /* MATLAB */
    CSPARSE_FORMAT_RB = 7,        /* Rutherford-Boeing and Harwell-Boeing */
    CSPARSE_FORMAT_BINSPARSE = 8, /* in HDF5 */
    CSPARSE_FORMAT_HYPRE = 9,     /* hypre's IJ text */
    CSPARSE_FORMAT_TRIPLETS = 10, /* lines of row, column and value */
    CSPARSE_FORMAT_NPY = 11,      /* one NumPy array */

    /* These are only read. */
    CSPARSE_FORMAT_H5AD = 12,   /* AnnData */
    CSPARSE_FORMAT_10X = 13,    /* 10x Genomics, in HDF5 */
    CSPARSE_FORMAT_ARCHIVE = 14 /* tar, zip, bzip2, xz or zstd, around the text formats */
} csparse_format;

/* A format's static name, such as "mtx.gz". Formats are numbered from 1 without gaps, and any other
 * number gives NULL. */
CSPARSE_API const char *csparse_format_name(csparse_format format);

enum {
    CSPARSE_TRAIT_WRITTEN = 1, /* the library can write it */
    CSPARSE_TRAIT_TEXT = 2,
    CSPARSE_TRAIT_SEVERAL = 4, /* a file that is written may hold several entries */
    CSPARSE_TRAIT_DENSE = 8,   /* it holds dense arrays */
    CSPARSE_TRAIT_NAMES = 16   /* its entries have names */
};

/* The traits that a format has, combined with |; 0 for a number that names none. */
CSPARSE_API int csparse_format_traits(csparse_format format);

/* The format that a path's extension usually stands for, such as CSPARSE_FORMAT_MAT for "A.mat".
 * CSPARSE_FORMAT_AUTO if there is none, or the path is NULL. The file is not looked at. */
CSPARSE_API csparse_format csparse_format_of_path(const char *path);

/* How .csp stores the arrays. Every mode is lossless, and a reader needs no option for any. An
 * .npz, MATLAB or Binsparse file is stored or deflated. The other formats ignore the mode. */
typedef enum csparse_compression {
    CSPARSE_COMPRESS_AUTO = 0, /* fast for a file; none for streams, memory and callbacks */
    CSPARSE_COMPRESS_NONE = 1,
    CSPARSE_COMPRESS_FAST = 2, /* smaller; a GPU encodes and decodes it by itself */
    CSPARSE_COMPRESS_SMALL = 3 /* with zstd, for archives and slow links; slower to write */
} csparse_compression;

typedef enum csparse_base {
    CSPARSE_SAME_BASE = 0,
    CSPARSE_BASE_ZERO = 1,
    CSPARSE_BASE_ONE = 2
} csparse_base;

/* The text is one sentence without the file's name, and lasts only for the call. */
typedef void (*csparse_warn_fn)(void *context, const char *text);

/* Told how far a call is: as it starts on its data, every few MiB, and ten times a second while it
 * waits for a descriptor. The counts are bytes of the arrays when .csp entries are loaded or saved,
 * and otherwise bytes of the file. `total` is -1 while it is not known, and grows if the call goes
 * on to more data. Return 0 to go on, or anything else to end the call with CSPARSE_CANCELLED. A
 * cancelled save leaves the old file; a durable save or commit asks for the last time after its
 * data is synced. The callback must not use the reader or writer that calls it. */
typedef int (*csparse_progress_fn)(void *context, int64_t done, int64_t total);

/* Start from CSPARSE_READ_OPTIONS_INIT. Zero is the default in every field. */
typedef struct csparse_read_options {
    uint64_t size;
    csparse_place place; /* where the matrix goes */

    /* Conversions, by the rules of csparse_cast. With only one of offset_type and index_type set,
     * the other follows where it must. */
    csparse_type offset_type, index_type, value_type;
    csparse_base base;
    csparse_layout layout; /* a change of layout holds two copies of the matrix for a moment */

    csparse_format format; /* without a path, only a csparse_reader takes another than .csp */
    int32_t keep_triangle; /* other formats: keep a symmetric file's triangle, and set the
                              descriptor */
    int32_t threads;       /* default: CSPARSE_THREADS, else the CPUs and quota of the process */
    int64_t timeout_ms; /* the longest wait for more bytes from a descriptor; default: no limit */
    const char *name;   /* the entry to read; of the others, only the records are then checked.
                           Default: in .csp the first entry of the kind that the call reads, and
                           in another format its main matrix */
    int64_t position; /* that of the entry, from csparse_list, to read it without a search and check
                         no other. A name must then match too. Not for streams. A wrong position
                         may give CSPARSE_CORRUPT */
    csparse_type petsc_scalar; /* what a PETSc file's values are: F32, F64, C64 or C128. By default
                                  it is worked out, or the call says that it cannot be */

    /* Limits, with their defaults. Input past one gives CSPARSE_OVER_LIMIT and names it. Other
     * formats than .csp are read on the host, so there max_bytes has the host's default. */
    int32_t max_nesting;        /* the levels of a .csp record, struct or group: 16; at most 30 */
    int64_t max_bytes;          /* the arrays, decoded: csparse_host_memory(); none on a device */
    int64_t max_dimension;      /* rows, and columns: whatever fits i64 */
    int64_t max_entries;        /* the matrices, arrays and other objects in a file or message,
                                   not nonzeros: 2^21, but none in a .csp file or buffer */
    int64_t max_record_bytes;   /* a .csp record: 64 MiB */
    int64_t max_line_bytes;     /* a line of text with its ending: 256 KiB; at most 1 GiB */
    int64_t max_inflated_bytes; /* another format's data after decompression: 1 TiB. In .csp it has
                                   no default, and limits how much decoding may enlarge the data
                                   that a call only checks and does not keep */

    /* A Matrix Market file may declare a symmetry and yet list both triangles. If they agree, the
     * default is to take the file as the whole matrix. With this option every entry is mirrored
     * anyway, as SciPy does, which doubles the values off the diagonal. */
    int64_t mirror_all;

    csparse_warn_fn warn; /* told of input that loads, but may not mean what its writer meant,
                             and of what a listing or a check has to leave out */
    void *context;        /* for `warn` and `progress` */
    csparse_progress_fn progress;

    /* How long the whole call may take, however steadily bytes come; default: no limit. It is
     * checked whenever data moves and while waiting for a descriptor, and gives CSPARSE_TIMEOUT. */
    int64_t deadline_ms;

    /* A range of rows or columns, or a rank's block, takes the entries as they are stored, whatever
     * the descriptor says: no mirror images are added, and no unit diagonal. */
    int64_t stored_only;

    /* What a file may leave unsaid. An error or a warning names the one that is needed. */
    csparse_base input_base;        /* the first row's number, in Matrix Market, triplets and
                                       Rutherford-Boeing */
    csparse_layout input_layout;    /* what the three arrays of a square matrix in an .npz are */
    int64_t input_rows, input_cols; /* the shape of triplets, or of arrays in an .npz */
} csparse_read_options;

#define CSPARSE_READ_OPTIONS_INIT CSPARSE_SIZED_INIT(csparse_read_options)

/* Start from CSPARSE_WRITE_OPTIONS_INIT. Zero is the default in every field. */
typedef struct csparse_write_options {
    uint64_t size;
    void *stream;          /* the matrix is read after the work on this stream */
    csparse_format format; /* calls without a path default to .csp */
    int32_t no_fsync;      /* save: still atomic, but a power cut may lose old and new file alike */
    int64_t timeout_ms;    /* the longest wait for a descriptor to take more; default: no limit */
    int32_t threads;       /* as when reading; the bytes written do not depend on it */
    csparse_compression compression;

    /* The entry's label, in UTF-8. Both may be NULL; other formats than .csp refuse metadata, and
     * a name too unless they hold names. */
    const char *name;            /* at most 1024 bytes */
    const char *const *metadata; /* key, value, key, value, ..., NULL; at most 4096 distinct keys */

    int64_t values_only; /* .csp only: leave out offsets and indices, for csparse_load_values */

    csparse_progress_fn progress;
    void *context;       /* for `progress` */
    int64_t deadline_ms; /* as when reading; the final wait for the disk is not cut short */

    /* The newest codecs that may be used: 1 for files that every release reads, or 2 for smaller
     * ones. The default is the newest that the running library has, now 2, so a program that must
     * write for older readers sets this. A writer's version also bounds that of each entry. Options
     * from a header without this field mean 1. */
    int64_t codec_version;

    /* Add to the .csp file at a path, or start one, instead of replacing it; csparse_writer_open
     * describes that. A save is then one commit of one entry. Other endpoints and formats give
     * CSPARSE_BAD_ARGUMENT. */
    int64_t append;

    int64_t background; /* for opening a writer, as <csparse/background.h> describes */

    /* The bits of each integer in a PETSc file: 32 or 64. By default those of the matrices'
     * indices, and 32 if there are only dense arrays. */
    int64_t petsc_integer_bits;
} csparse_write_options;

#define CSPARSE_WRITE_OPTIONS_INIT CSPARSE_SIZED_INIT(csparse_write_options)

/* ---- Files. The paths /dev/stdin, /dev/stdout and /dev/fd/N stand for those descriptors. ---- */

/* Loads a file of any format; docs/other-formats.md says what each gives. The format is known by
 * the content, except for other tools' triplets, which options->format must name. Of another format
 * than .csp, a dense entry gives its elements that are not zero. MATLAB, HDF5 and archives need
 * libcsparse_formats, and give CSPARSE_UNSUPPORTED without it. */
CSPARSE_API csparse_status csparse_load(csparse_matrix **out, const char *path,
                                        const csparse_read_options *options);

/* Saves in options->format, or in the one that the path ends in: .mtx, .mtx.gz, .npz, .petsc, or
 * else .csp. The file is replaced atomically and durably: whatever happens, the path holds the
 * whole old file or the whole new one. The old file's permissions are kept and symbolic links are
 * followed, but other hard links keep the old content, and extended attributes other than the ACL
 * are not carried over. If its group cannot be kept, the new one gets no permission that others
 * lacked. A FIFO or device is streamed to. Other formats than .csp hold the matrix that the
 * descriptor means, not its bits. */
CSPARSE_API csparse_status csparse_save(const csparse_matrix *matrix, const char *path,
                                        const csparse_write_options *options);

/* Describes the matrix as the file stores it, from the header alone; conversion options play no
 * part. For Matrix Market, nnz counts the entries listed, and a symmetric or Hermitian banner shows
 * in the settings. A PETSc file's values may be looked at to tell their type. Triplets and
 * hypre's text, which have no header, are read whole, and so is a binary format from a pipe. *out
 * is all zero on failure. */
CSPARSE_API csparse_status csparse_peek(csparse_info *out, const char *path,
                                        const csparse_read_options *options);

/* Checks all of a file, without returning the matrix; conversion options play no part. A .csp file
 * of any size is checked in a few MiB of memory for each thread, so max_bytes does not apply; every
 * entry is checked, whatever `name` and `position` say. Another format takes at most the memory of
 * a load, and none for the rows that a header merely claims; by default, max_bytes leaves those
 * out. */
CSPARSE_API csparse_status csparse_verify(const char *path, const csparse_read_options *options);

/* ---- Descriptors: pipes, sockets and files, blocking or not. They stay open. ----
 *
 * Matrices may follow one another: csparse_recv reads one .csp message and not a byte more, and
 * gives CSPARSE_END_OF_STREAM if the peer closed before the next began. A closed peer gives
 * csparse_send CSPARSE_IO_ERROR, never SIGPIPE. After any other failure, a timeout too, the
 * stream is out of step. To wait for a message that may not come, poll the descriptor first. */
CSPARSE_API csparse_status csparse_recv(csparse_matrix **out, int fd,
                                        const csparse_read_options *options);
CSPARSE_API csparse_status csparse_send(const csparse_matrix *matrix, int fd,
                                        const csparse_write_options *options);

/* ---- Memory, at any alignment. ---- */

/* Reads the one .csp message that fills bytes[0, size). The matrix keeps no pointer into them. */
CSPARSE_API csparse_status csparse_deserialize(csparse_matrix **out, const void *bytes, size_t size,
                                               const csparse_read_options *options);

/* Writes into a new buffer, which the caller frees with csparse_free. */
CSPARSE_API csparse_status csparse_serialize(const csparse_matrix *matrix, void **bytes,
                                             size_t *size, const csparse_write_options *options);

/* Writes into the caller's buffer and sets *size to the message's length. If that passes
 * `capacity`, the status is CSPARSE_OVER_LIMIT and *size still tells what is needed. With NULL
 * `bytes` and no capacity the call only measures, and succeeds. */
CSPARSE_API csparse_status csparse_serialize_into(const csparse_matrix *matrix, void *bytes,
                                                  size_t capacity, size_t *size,
                                                  const csparse_write_options *options);

/* ---- Callbacks. A callback's failure gives CSPARSE_IO_ERROR. ---- */

/* Stores at most `size` bytes and returns their count: 0 at the end, negative on failure. */
typedef int64_t (*csparse_read_fn)(void *context, char *bytes, size_t size);

/* Takes all `size` bytes and returns 0, or anything else on failure. This is msgpack-c's
 * msgpack_packer_write, so csparse_write(A, packer->callback, packer->data, NULL) appends a
 * matrix, as a run of ordinary objects, to the caller's own MessagePack stream. Inside a map or an
 * array, use <csparse/msgpack.h>. */
typedef int (*csparse_write_fn)(void *context, const char *bytes, size_t size);

/* Like csparse_recv and csparse_send, through a callback. */
CSPARSE_API csparse_status csparse_read(csparse_matrix **out, csparse_read_fn read, void *context,
                                        const csparse_read_options *options);
CSPARSE_API csparse_status csparse_write(const csparse_matrix *matrix, csparse_write_fn write,
                                         void *context, const csparse_write_options *options);

#ifdef __cplusplus
}
#endif

#endif

/* Statuses, element types and places. Every enumerator keeps its number for good. */
#ifndef CSPARSE_TYPES_H
#define CSPARSE_TYPES_H

#include <stddef.h>
#include <stdint.h>

#define CSPARSE_VERSION "0.1.0"

#if defined(__GNUC__)
#define CSPARSE_API __attribute__((visibility("default")))
#else
#define CSPARSE_API
#endif

/* The initializer of a struct that is led by its size, with every other field zero. */
#ifdef __cplusplus
#define CSPARSE_SIZED_INIT(type)                                                                   \
    [] {                                                                                           \
        type sized{};                                                                              \
        sized.size = sizeof(type);                                                                 \
        return sized;                                                                              \
    }()
#else
#define CSPARSE_SIZED_INIT(type)                                                                   \
    {                                                                                              \
        .size = sizeof(type)                                                                       \
    }
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum csparse_status {
    CSPARSE_OK = 0,
    CSPARSE_BAD_ARGUMENT = 1,  /* the caller's arguments or arrays break a stated rule */
    CSPARSE_OUT_OF_MEMORY = 2, /* on the host or the device */
    CSPARSE_IO_ERROR = 3,      /* the system or a callback refused to read or write */
    CSPARSE_END_OF_STREAM = 4, /* a stream ended cleanly, between two messages */
    CSPARSE_TIMEOUT = 5,       /* the peer made no progress in time, or a deadline passed */
    CSPARSE_WRONG_FORMAT = 6,  /* the bytes are in no format that the call reads */
    CSPARSE_NEWER_VERSION = 7, /* the format's version is newer than this library */
    CSPARSE_TRUNCATED = 8,     /* the input ends early */
    CSPARSE_CORRUPT = 9,       /* a checksum or a rule of the format does not hold */
    CSPARSE_OVER_LIMIT = 10,   /* a size passes a limit, or a number does not fit its new type */
    CSPARSE_UNSUPPORTED = 11,  /* a valid request or input that this library cannot serve */
    CSPARSE_NO_GPU = 12,       /* no such device, no driver, or a host-only build */
    CSPARSE_CUDA_ERROR = 13,   /* CUDA or cuSPARSE failed */
    CSPARSE_SINGULAR = 14,     /* a triangular solve met a zero pivot */
    CSPARSE_NOT_FOUND = 15,    /* a sound message has no entry of the name and kind asked for */
    CSPARSE_CANCELLED = 16     /* the progress callback asked for it */
} csparse_status;

typedef enum csparse_type {
    CSPARSE_SAME_TYPE = 0, /* in options: keep the type that the data has */
    CSPARSE_PATTERN = 1,   /* no values array; every stored entry reads as one */
    CSPARSE_BOOL = 2,      /* one byte; anything but zero is true */
    CSPARSE_I8 = 3,
    CSPARSE_I16 = 4,
    CSPARSE_I32 = 5,
    CSPARSE_I64 = 6,
    CSPARSE_U8 = 7,
    CSPARSE_U16 = 8,
    CSPARSE_U32 = 9,
    CSPARSE_U64 = 10,
    CSPARSE_F16 = 11,  /* IEEE binary16 */
    CSPARSE_BF16 = 12, /* bfloat16 */
    CSPARSE_F32 = 13,
    CSPARSE_F64 = 14,
    CSPARSE_C64 = 15, /* two f32: real, imaginary */
    CSPARSE_C128 = 16 /* two f64 */
} csparse_type;

typedef enum csparse_memory {
    CSPARSE_HOST = 0,
    CSPARSE_CUDA = 1
} csparse_memory;

/* Where data lives, and the stream that orders device work on it. All zero is the host. */
typedef struct csparse_place {
    csparse_memory memory;
    int32_t device; /* the CUDA device number; 0 on the host */
    void *stream;
} csparse_place;

/* Host memory. `stream` orders any copy between it and a device; pass NULL if there is none. */
CSPARSE_API csparse_place csparse_host(void *stream);

/* The memory of a CUDA device. Nothing is checked until the place is used. */
CSPARSE_API csparse_place csparse_cuda(int device, void *stream);

/* Counts the CUDA devices, which initializes CUDA. With none, *count is 0 and the status is
 * CSPARSE_NO_GPU, with the reason in csparse_last_error(). */
CSPARSE_API csparse_status csparse_device_count(int *count);

/* The bytes of memory that this process may use: the machine's, or less where the cgroup of a
 * container or a batch job says so. It is the default of the read option max_bytes. */
CSPARSE_API int64_t csparse_host_memory(void);

/* What the calling thread's latest failed call found, where, and what it expected. Never NULL. The
 * library owns the text, which lasts until that thread's next call. */
CSPARSE_API const char *csparse_last_error(void);

/* The errno behind that failure, or 0 if it did not come from the system. After CSPARSE_IO_ERROR,
 * ENOENT means that the file or its directory is missing. */
CSPARSE_API int csparse_last_errno(void);

/* A static name, such as "truncated" or "f64"; "unknown" for a number outside the enum. */
CSPARSE_API const char *csparse_status_name(csparse_status status);
CSPARSE_API const char *csparse_type_name(csparse_type type);

/* The bytes of one element; 0 for CSPARSE_PATTERN and for a number that names no type. */
CSPARSE_API size_t csparse_type_size(csparse_type type);

/* The CSPARSE_VERSION of the library that is running, as a static string. */
CSPARSE_API const char *csparse_version(void);

/* Frees host memory that a call of this library handed to the caller. NULL is allowed. */
CSPARSE_API void csparse_free(void *bytes);

#ifdef __cplusplus
}
#endif

#endif

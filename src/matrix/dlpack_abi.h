/* The binary interface of DLPack 1. Distributions still ship a dlpack.h without the versioned
 * struct, so the layout is stated here. */
#ifndef CSPARSE_MATRIX_DLPACK_ABI_H
#define CSPARSE_MATRIX_DLPACK_ABI_H

#include <stdint.h>

enum {
    DL_MAJOR = 1,
    DL_READ_ONLY = 1 /* a bit of `flags` */
};

enum dl_device {
    DL_CPU = 1,
    DL_CUDA = 2,
    DL_CUDA_PINNED = 3,
    DL_CUDA_MANAGED = 13
};

enum dl_code {
    DL_SIGNED = 0,
    DL_UNSIGNED = 1,
    DL_FLOAT = 2,
    DL_BFLOAT = 4,
    DL_COMPLEX = 5,
    DL_BOOL = 6
};

typedef struct dl_tensor {
    void *data;
    int32_t device_type, device_id;
    int32_t dimensions;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape;   /* [dimensions] */
    int64_t *strides; /* [dimensions], in elements; NULL means contiguous */
    uint64_t byte_offset;
} dl_tensor;

typedef struct DLManagedTensor {
    dl_tensor tensor;
    void *context;
    void (*deleter)(struct DLManagedTensor *self);
} dl_legacy;

typedef struct DLManagedTensorVersioned {
    uint32_t major, minor;
    void *context;
    void (*deleter)(struct DLManagedTensorVersioned *self);
    uint64_t flags; /* from here on, another major version may differ */
    dl_tensor tensor;
} dl_versioned;

#endif

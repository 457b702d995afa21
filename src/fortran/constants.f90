! The enumerators of C. One whose name is a call's, but for its case, ends in _ENUM.
module csparse_constants
    implicit none

    ! csparse_status
    enum, bind(c)
        enumerator :: CSPARSE_OK = 0
        enumerator :: CSPARSE_BAD_ARGUMENT = 1
        enumerator :: CSPARSE_OUT_OF_MEMORY = 2
        enumerator :: CSPARSE_IO_ERROR = 3
        enumerator :: CSPARSE_END_OF_STREAM = 4
        enumerator :: CSPARSE_TIMEOUT = 5
        enumerator :: CSPARSE_WRONG_FORMAT = 6
        enumerator :: CSPARSE_NEWER_VERSION = 7
        enumerator :: CSPARSE_TRUNCATED = 8
        enumerator :: CSPARSE_CORRUPT = 9
        enumerator :: CSPARSE_OVER_LIMIT = 10
        enumerator :: CSPARSE_UNSUPPORTED = 11
        enumerator :: CSPARSE_NO_GPU = 12
        enumerator :: CSPARSE_CUDA_ERROR = 13
        enumerator :: CSPARSE_SINGULAR = 14
        enumerator :: CSPARSE_NOT_FOUND = 15
        enumerator :: CSPARSE_CANCELLED = 16
    end enum

    ! csparse_type
    enum, bind(c)
        enumerator :: CSPARSE_SAME_TYPE = 0
        enumerator :: CSPARSE_PATTERN = 1
        enumerator :: CSPARSE_BOOL = 2
        enumerator :: CSPARSE_I8 = 3
        enumerator :: CSPARSE_I16 = 4
        enumerator :: CSPARSE_I32 = 5
        enumerator :: CSPARSE_I64 = 6
        enumerator :: CSPARSE_U8 = 7
        enumerator :: CSPARSE_U16 = 8
        enumerator :: CSPARSE_U32 = 9
        enumerator :: CSPARSE_U64 = 10
        enumerator :: CSPARSE_F16 = 11
        enumerator :: CSPARSE_BF16 = 12
        enumerator :: CSPARSE_F32 = 13
        enumerator :: CSPARSE_F64 = 14
        enumerator :: CSPARSE_C64 = 15
        enumerator :: CSPARSE_C128 = 16
    end enum

    ! csparse_memory
    enum, bind(c)
        enumerator :: CSPARSE_HOST_ENUM = 0
        enumerator :: CSPARSE_CUDA_ENUM = 1
    end enum

    ! csparse_layout
    enum, bind(c)
        enumerator :: CSPARSE_SAME_LAYOUT = 0
        enumerator :: CSPARSE_CSR = 1
        enumerator :: CSPARSE_CSC = 2
    end enum

    ! csparse_kind
    enum, bind(c)
        enumerator :: CSPARSE_GENERAL = 0
        enumerator :: CSPARSE_SYMMETRIC = 1
        enumerator :: CSPARSE_HERMITIAN = 2
        enumerator :: CSPARSE_TRIANGULAR = 3
    end enum

    ! csparse_fill
    enum, bind(c)
        enumerator :: CSPARSE_LOWER = 0
        enumerator :: CSPARSE_UPPER = 1
    end enum

    ! csparse_diagonal
    enum, bind(c)
        enumerator :: CSPARSE_NON_UNIT = 0
        enumerator :: CSPARSE_UNIT = 1
    end enum

    ! csparse_op
    enum, bind(c)
        enumerator :: CSPARSE_OP_N = 0
        enumerator :: CSPARSE_OP_T = 1
        enumerator :: CSPARSE_OP_H = 2
    end enum

    ! csparse_order
    enum, bind(c)
        enumerator :: CSPARSE_COLUMN_MAJOR = 0
        enumerator :: CSPARSE_ROW_MAJOR = 1
    end enum

    ! csparse_reduction
    enum, bind(c)
        enumerator :: CSPARSE_REDUCE_SUM = 0
        enumerator :: CSPARSE_REDUCE_PRODUCT = 1
        enumerator :: CSPARSE_REDUCE_MIN = 2
        enumerator :: CSPARSE_REDUCE_MAX = 3
        enumerator :: CSPARSE_REDUCE_ARGMIN = 4
        enumerator :: CSPARSE_REDUCE_ARGMAX = 5
        enumerator :: CSPARSE_REDUCE_STORED = 6
        enumerator :: CSPARSE_REDUCE_NONZERO = 7
        enumerator :: CSPARSE_REDUCE_ANY = 8
        enumerator :: CSPARSE_REDUCE_ALL = 9
        enumerator :: CSPARSE_REDUCE_NORM_1 = 10
        enumerator :: CSPARSE_REDUCE_NORM_INF = 11
        enumerator :: CSPARSE_REDUCE_FROBENIUS = 12
    end enum

    ! csparse_axis
    enum, bind(c)
        enumerator :: CSPARSE_EACH_ROW = 0
        enumerator :: CSPARSE_EACH_COLUMN = 1
        enumerator :: CSPARSE_WHOLE_MATRIX = 2
    end enum

    ! The flags of csparse_symmetry
    enum, bind(c)
        enumerator :: CSPARSE_HAS_SYMMETRIC_PATTERN = 1
        enumerator :: CSPARSE_IS_SYMMETRIC = 2
        enumerator :: CSPARSE_IS_HERMITIAN = 4
    end enum

    ! csparse_format
    enum, bind(c)
        enumerator :: CSPARSE_FORMAT_AUTO = 0
        enumerator :: CSPARSE_FORMAT_CSP = 1
        enumerator :: CSPARSE_FORMAT_MTX = 2
        enumerator :: CSPARSE_FORMAT_MTX_GZ = 3
        enumerator :: CSPARSE_FORMAT_NPZ = 4
        enumerator :: CSPARSE_FORMAT_PETSC = 5
        enumerator :: CSPARSE_FORMAT_MAT = 6
        enumerator :: CSPARSE_FORMAT_RB = 7
        enumerator :: CSPARSE_FORMAT_BINSPARSE = 8
        enumerator :: CSPARSE_FORMAT_HYPRE = 9
        enumerator :: CSPARSE_FORMAT_TRIPLETS = 10
        enumerator :: CSPARSE_FORMAT_NPY = 11
        enumerator :: CSPARSE_FORMAT_H5AD = 12
        enumerator :: CSPARSE_FORMAT_10X = 13
        enumerator :: CSPARSE_FORMAT_ARCHIVE = 14
    end enum

    ! The bits of csparse_format_traits
    enum, bind(c)
        enumerator :: CSPARSE_TRAIT_WRITTEN = 1
        enumerator :: CSPARSE_TRAIT_TEXT = 2
        enumerator :: CSPARSE_TRAIT_SEVERAL = 4
        enumerator :: CSPARSE_TRAIT_DENSE = 8
        enumerator :: CSPARSE_TRAIT_NAMES = 16
    end enum

    ! csparse_compression
    enum, bind(c)
        enumerator :: CSPARSE_COMPRESS_AUTO = 0
        enumerator :: CSPARSE_COMPRESS_NONE = 1
        enumerator :: CSPARSE_COMPRESS_FAST = 2
        enumerator :: CSPARSE_COMPRESS_SMALL = 3
    end enum

    ! csparse_base. Each is one less than in C, so that it is also the number that `base=` takes.
    enum, bind(c)
        enumerator :: CSPARSE_SAME_BASE = -1
        enumerator :: CSPARSE_BASE_ZERO = 0
        enumerator :: CSPARSE_BASE_ONE = 1
    end enum

    ! csparse_endpoint_kind
    enum, bind(c)
        enumerator :: CSPARSE_ENDPOINT_PATH = 1
        enumerator :: CSPARSE_ENDPOINT_FD = 2
        enumerator :: CSPARSE_ENDPOINT_BUFFER = 3
        enumerator :: CSPARSE_ENDPOINT_NEW_BUFFER = 4
        enumerator :: CSPARSE_ENDPOINT_FIXED_BUFFER = 5
        enumerator :: CSPARSE_ENDPOINT_CALLBACKS = 6
    end enum

    ! csparse_entry_kind
    enum, bind(c)
        enumerator :: CSPARSE_ENTRY_MATRIX = 0
        enumerator :: CSPARSE_ENTRY_DENSE = 1
        enumerator :: CSPARSE_ENTRY_VALUES = 2
    end enum

    ! csparse_array
    enum, bind(c)
        enumerator :: CSPARSE_ARRAY_OFFSETS = 0
        enumerator :: CSPARSE_ARRAY_INDICES = 1
        enumerator :: CSPARSE_ARRAY_VALUES = 2
    end enum
end module

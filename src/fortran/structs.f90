! The handles, the callbacks, and the structs that hold no text, which Fortran shares with C.
module csparse_structs
    use, intrinsic :: iso_c_binding
    use csparse_constants
    implicit none
    private
    public :: csparse_release_fn, csparse_warn_fn, csparse_progress_fn, csparse_read_fn, &
              csparse_write_fn

    ! Each handle has a type of its own, so that the compiler tells them apart. On the 64-bit
    ! systems that libcsparse runs on, a struct of one pointer is passed as that pointer is.
    type, bind(c), public :: csparse_matrix
        type(c_ptr) :: handle = c_null_ptr
    end type

    type, bind(c), public :: csparse_plan
        type(c_ptr) :: handle = c_null_ptr
    end type

    type, bind(c), public :: csparse_assembly
        type(c_ptr) :: handle = c_null_ptr
    end type

    type, bind(c), public :: csparse_reader
        type(c_ptr) :: handle = c_null_ptr
    end type

    type, bind(c), public :: csparse_writer
        type(c_ptr) :: handle = c_null_ptr
    end type

    type, bind(c), public :: csparse_task
        type(c_ptr) :: handle = c_null_ptr
    end type

    type, bind(c), public :: csparse_place
        integer(c_int) :: memory = CSPARSE_HOST_ENUM
        integer(c_int32_t) :: device = 0
        type(c_ptr) :: stream = c_null_ptr
    end type

    type, bind(c), public :: csparse_settings
        integer(c_int) :: kind = CSPARSE_GENERAL, fill = CSPARSE_LOWER, diagonal = CSPARSE_NON_UNIT
        integer(c_int32_t) :: base = 1
    end type

    type, bind(c), public :: csparse_info
        integer(c_int64_t) :: rows = 0, cols = 0, nnz = 0
        integer(c_int) :: layout = 0, offset_type = 0, index_type = 0, value_type = 0
        type(csparse_settings) :: settings = csparse_settings()
    end type

    type, bind(c), public :: csparse_arrays
        integer(c_int64_t) :: rows = 0, cols = 0, nnz = 0
        type(c_ptr) :: offsets = c_null_ptr, indices = c_null_ptr, values = c_null_ptr
        integer(c_int) :: offset_type = 0, index_type = 0, value_type = 0
        integer(c_int32_t) :: base = 1
        type(csparse_place) :: place = csparse_place()
    end type

    type, bind(c), public :: csparse_triplets
        integer(c_int64_t) :: rows = 0, cols = 0, count = 0
        type(c_ptr) :: row_indices = c_null_ptr, col_indices = c_null_ptr, values = c_null_ptr
        integer(c_int) :: index_type = 0, value_type = 0
        integer(c_int32_t) :: base = 1
        type(csparse_place) :: place = csparse_place()
    end type

    type, bind(c), public :: csparse_dense
        type(c_ptr) :: data = c_null_ptr
        integer(c_int64_t) :: rows = 0, cols = 0, leading = 0
        integer(c_int) :: type = 0, order = CSPARSE_COLUMN_MAJOR
        type(csparse_place) :: place = csparse_place()
    end type

    type, bind(c), public :: csparse_storage
        integer(c_int64_t) :: bytes = 0, raw_chunks = 0, packed_chunks = 0, zstd_chunks = 0
    end type

    type, bind(c), public :: csparse_extent
        integer(c_int64_t) :: length = 0, complete = 0, state(14) = 0
    end type

    abstract interface
        subroutine csparse_release_fn(context) bind(c)
            import
            type(c_ptr), value :: context
        end subroutine

        subroutine csparse_warn_fn(context, text) bind(c)
            import
            type(c_ptr), value :: context, text
        end subroutine

        integer(c_int) function csparse_progress_fn(context, done, total) bind(c)
            import
            type(c_ptr), value :: context
            integer(c_int64_t), value :: done, total
        end function

        integer(c_int64_t) function csparse_read_fn(context, bytes, size) bind(c)
            import
            type(c_ptr), value :: context
            integer(c_size_t), value :: size
            integer(c_int8_t), intent(out) :: bytes(size)
        end function

        integer(c_int) function csparse_write_fn(context, bytes, size) bind(c)
            import
            type(c_ptr), value :: context
            integer(c_size_t), value :: size
            integer(c_int8_t), intent(in) :: bytes(size)
        end function
    end interface
end module

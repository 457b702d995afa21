! The structs of C that hold texts or flags. A program has a Fortran type for each, with strings
! and logicals, and never sees these.
module csparse_mirrors
    use, intrinsic :: iso_c_binding
    use csparse_structs
    implicit none

    type, bind(c) :: c_read_options
        integer(c_int64_t) :: size
        type(csparse_place) :: place
        integer(c_int) :: offset_type, index_type, value_type, base, layout, format
        integer(c_int32_t) :: keep_triangle, threads
        integer(c_int64_t) :: timeout_ms
        type(c_ptr) :: name
        integer(c_int64_t) :: position
        integer(c_int) :: petsc_scalar
        integer(c_int32_t) :: max_nesting
        integer(c_int64_t) :: max_bytes, max_dimension, max_entries, max_record_bytes
        integer(c_int64_t) :: max_line_bytes, max_inflated_bytes, mirror_all
        type(c_funptr) :: warn
        type(c_ptr) :: context
        type(c_funptr) :: progress
        integer(c_int64_t) :: deadline_ms, stored_only
        integer(c_int) :: input_base, input_layout
        integer(c_int64_t) :: input_rows, input_cols
    end type

    type, bind(c) :: c_write_options
        integer(c_int64_t) :: size
        type(c_ptr) :: stream
        integer(c_int) :: format
        integer(c_int32_t) :: no_fsync
        integer(c_int64_t) :: timeout_ms
        integer(c_int32_t) :: threads
        integer(c_int) :: compression
        type(c_ptr) :: name, metadata
        integer(c_int64_t) :: values_only
        type(c_funptr) :: progress
        type(c_ptr) :: context
        integer(c_int64_t) :: deadline_ms, codec_version, append, background, petsc_integer_bits
    end type

    type, bind(c) :: c_plan_options
        integer(c_int64_t) :: size
        type(c_ptr) :: stream
        integer(c_int32_t) :: reproducible, save_memory
        integer(c_int64_t) :: threads
    end type

    type, bind(c) :: c_endpoint
        integer(c_int) :: kind = 0
        integer(c_int32_t) :: fd = 0
        type(c_ptr) :: path = c_null_ptr, bytes = c_null_ptr
        integer(c_size_t) :: size = 0
        type(c_ptr) :: new_bytes = c_null_ptr, written = c_null_ptr
        type(c_funptr) :: read = c_null_funptr, write = c_null_funptr
        type(c_ptr) :: context = c_null_ptr
    end type

    type, bind(c) :: c_item
        type(c_ptr) :: name
        type(csparse_matrix) :: matrix
        type(csparse_dense) :: dense
    end type

    type, bind(c) :: c_entry
        type(csparse_info) :: info
        type(c_ptr) :: offsets, indices, values, name, metadata
        integer(c_int64_t) :: position
        integer(c_int) :: kind
        integer(c_int64_t) :: pattern_digest
        integer(c_int32_t) :: is_dense
    end type

    type, bind(c) :: c_contents
        integer(c_int) :: format
        integer(c_int64_t) :: bytes, entry_count
        type(c_ptr) :: entries
    end type
end module

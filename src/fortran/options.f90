! The options as a program fills them, and their translation for C.
module csparse_options
    use csparse_constants
    use csparse_mirrors
    use csparse_strings
    implicit none
    private
    public :: hold

    ! One key of an entry's metadata, with its value.
    type, public :: csparse_pair
        character(:), allocatable :: key, value
    end type

    ! gfortran's own constructor loses some strings of deferred length.
    interface csparse_pair
        module procedure pair_of
    end interface

    ! A name has a fixed length, so that a write statement can fill it. A blank one is none.
    type, public :: csparse_read_options
        type(csparse_place) :: place = csparse_place()
        integer(c_int) :: offset_type = CSPARSE_SAME_TYPE, index_type = CSPARSE_SAME_TYPE
        integer(c_int) :: value_type = CSPARSE_SAME_TYPE, base = CSPARSE_SAME_BASE
        integer(c_int) :: layout = CSPARSE_SAME_LAYOUT, format = CSPARSE_FORMAT_AUTO
        logical :: keep_triangle = .false.
        integer(c_int32_t) :: threads = 0
        integer(c_int64_t) :: timeout_ms = 0
        character(name_length) :: name = ''
        integer(c_int64_t) :: position = 0
        integer(c_int) :: petsc_scalar = CSPARSE_SAME_TYPE
        integer(c_int32_t) :: max_nesting = 0
        integer(c_int64_t) :: max_bytes = 0, max_dimension = 0, max_entries = 0
        integer(c_int64_t) :: max_record_bytes = 0, max_line_bytes = 0, max_inflated_bytes = 0
        logical :: mirror_all = .false.
        procedure(csparse_warn_fn), pointer, nopass :: warn => null()
        type(c_ptr) :: context = c_null_ptr
        procedure(csparse_progress_fn), pointer, nopass :: progress => null()
        integer(c_int64_t) :: deadline_ms = 0
        logical :: stored_only = .false.
        integer(c_int) :: input_base = CSPARSE_SAME_BASE, input_layout = CSPARSE_SAME_LAYOUT
        integer(c_int64_t) :: input_rows = 0, input_cols = 0
    end type

    type, public :: csparse_write_options
        type(c_ptr) :: stream = c_null_ptr
        integer(c_int) :: format = CSPARSE_FORMAT_AUTO
        logical :: no_fsync = .false.
        integer(c_int64_t) :: timeout_ms = 0
        integer(c_int32_t) :: threads = 0
        integer(c_int) :: compression = CSPARSE_COMPRESS_AUTO
        character(name_length) :: name = ''
        type(csparse_pair), allocatable :: metadata(:)
        logical :: values_only = .false.
        procedure(csparse_progress_fn), pointer, nopass :: progress => null()
        type(c_ptr) :: context = c_null_ptr
        integer(c_int64_t) :: deadline_ms = 0, codec_version = 0
        logical :: append = .false., background = .false.
        integer(c_int64_t) :: petsc_integer_bits = 0
    end type

    type, public :: csparse_plan_options
        type(c_ptr) :: stream = c_null_ptr
        logical :: reproducible = .false., save_memory = .false.
        integer(c_int64_t) :: threads = 0
    end type

    ! A wrapper has one of these as a local variable, which keeps C's struct and its texts alive.
    type, public :: held_read_options
        type(c_read_options) :: c
        type(kept_text) :: name
    end type

    type, public :: held_write_options
        type(c_write_options) :: c
        type(kept_text) :: name
        type(kept_text), allocatable :: texts(:)
        type(c_ptr), allocatable :: metadata(:)
    end type

    type, public :: held_plan_options
        type(c_plan_options) :: c
    end type

    ! Absent options give a null pointer, which is an absent argument in turn, and NULL in C.
    interface hold
        module procedure hold_read_options, hold_write_options, hold_plan_options
    end interface

contains

    pure type(csparse_pair) function pair_of(key, value) result(pair)
        character(*), intent(in) :: key, value

        pair%key = trim(key)
        pair%value = trim(value)
    end function

    function hold_read_options(held, options) result(c)
        type(held_read_options), intent(inout), target :: held
        type(csparse_read_options), intent(in), optional :: options
        type(c_read_options), pointer :: c

        c => null()
        if (.not. present(options)) return
        c => held%c
        associate (o => options)
            c = c_read_options(c_sizeof(c), o%place, o%offset_type, o%index_type, o%value_type, &
                               c_base(o%base), o%layout, o%format, flag(o%keep_triangle), &
                               o%threads, o%timeout_ms, c_null_ptr, o%position, o%petsc_scalar, &
                               o%max_nesting, o%max_bytes, o%max_dimension, o%max_entries, &
                               o%max_record_bytes, o%max_line_bytes, o%max_inflated_bytes, &
                               flag(o%mirror_all), c_null_funptr, o%context, c_null_funptr, &
                               o%deadline_ms, flag(o%stored_only), c_base(o%input_base), &
                               o%input_layout, o%input_rows, o%input_cols)
        end associate
        if (options%name /= '') c%name = keep_text(held%name, options%name)
        if (associated(options%warn)) c%warn = warn_address(options%warn)
        if (associated(options%progress)) c%progress = progress_address(options%progress)
    end function

    function hold_write_options(held, options) result(c)
        type(held_write_options), intent(inout), target :: held
        type(csparse_write_options), intent(in), optional :: options
        type(c_write_options), pointer :: c

        c => null()
        if (.not. present(options)) return
        c => held%c
        associate (o => options)
            c = c_write_options(c_sizeof(c), o%stream, o%format, flag(o%no_fsync), o%timeout_ms, &
                                o%threads, o%compression, c_null_ptr, c_null_ptr, &
                                flag(o%values_only), c_null_funptr, o%context, o%deadline_ms, &
                                o%codec_version, flag(o%append), flag(o%background), &
                                o%petsc_integer_bits)
        end associate
        if (options%name /= '') c%name = keep_text(held%name, options%name)
        if (allocated(options%metadata)) c%metadata = keep_metadata(held, options%metadata)
        if (associated(options%progress)) c%progress = progress_address(options%progress)
    end function

    function hold_plan_options(held, options) result(c)
        type(held_plan_options), intent(inout), target :: held
        type(csparse_plan_options), intent(in), optional :: options
        type(c_plan_options), pointer :: c

        c => null()
        if (.not. present(options)) return
        c => held%c
        c = c_plan_options(c_sizeof(c), options%stream, flag(options%reproducible), &
                           flag(options%save_memory), options%threads)
    end function

    ! Key, value, key, value, ..., NULL. A text that was never set is empty.
    type(c_ptr) function keep_metadata(held, pairs) result(address)
        type(held_write_options), intent(inout), target :: held
        type(csparse_pair), intent(in) :: pairs(:)
        integer :: i

        allocate (held%texts(2*size(pairs)), held%metadata(2*size(pairs) + 1))
        held%metadata = c_null_ptr
        do i = 1, size(pairs)
            call keep(2*i - 1, pairs(i)%key)
            call keep(2*i, pairs(i)%value)
        end do
        address = c_loc(held%metadata)
    contains
        subroutine keep(at, text)
            integer, intent(in) :: at
            character(:), allocatable, intent(in) :: text

            if (allocated(text)) then
                held%metadata(at) = keep_text(held%texts(at), text)
            else
                held%metadata(at) = keep_text(held%texts(at), '')
            end if
        end subroutine
    end function

    ! C's csparse_base starts at 0. A number that is no base here is none there either.
    pure integer(c_int) function c_base(base)
        integer(c_int), intent(in) :: base

        c_base = base
        if (base >= CSPARSE_SAME_BASE .and. base <= CSPARSE_BASE_ONE + 1) c_base = base + 1
    end function

    pure integer function flag(is_set)
        logical, intent(in) :: is_set

        flag = merge(1, 0, is_set)
    end function

    ! gfortran's c_funloc takes a dummy procedure, but not a component.
    type(c_funptr) function warn_address(warn) result(address)
        procedure(csparse_warn_fn) :: warn

        address = c_funloc(warn)
    end function

    type(c_funptr) function progress_address(progress) result(address)
        procedure(csparse_progress_fn) :: progress

        address = c_funloc(progress)
    end function
end module

! Where a reader's bytes come from, or a writer's go.
module csparse_endpoints
    use csparse_constants
    use csparse_defaults
    use csparse_prototypes
    use csparse_strings
    use csparse_views
    implicit none
    private
    public :: csparse_path, csparse_fd, csparse_callbacks, csparse_buffer, csparse_new_buffer, &
              csparse_fixed_buffer
    public :: endpoint_for_c

    ! It has its own copy of a path, so the string that it was made of may go away.
    type, public :: csparse_endpoint
        private
        type(c_endpoint) :: c
        character(:, kind=c_char), allocatable :: path
    end type

contains

    type(c_endpoint) function endpoint_for_c(endpoint) result(c)
        type(csparse_endpoint), intent(in), target :: endpoint

        c = endpoint%c
        if (allocated(endpoint%path)) c%path = c_loc(endpoint%path)
    end function

    type(csparse_endpoint) function csparse_path(path) result(endpoint)
        character(*), intent(in) :: path

        endpoint%path = c_text(path)
        endpoint%c = c_path(endpoint%path)
        endpoint%c%path = c_null_ptr ! every copy of the endpoint has the text at another address
    end function

    type(csparse_endpoint) function csparse_fd(fd) result(endpoint)
        integer(c_int), intent(in) :: fd

        endpoint%c = c_fd(fd)
    end function

    type(csparse_endpoint) function csparse_callbacks(read, write, context) result(endpoint)
        procedure(csparse_read_fn), optional :: read
        procedure(csparse_write_fn), optional :: write
        type(c_ptr), intent(in), optional :: context

        endpoint%c = c_callbacks(c_null_funptr, c_null_funptr, given(context))
        if (present(read)) endpoint%c%read = c_funloc(read)
        if (present(write)) endpoint%c%write = c_funloc(write)
    end function

    type(csparse_endpoint) function csparse_buffer(bytes) result(endpoint)
        integer(c_int8_t), pointer, intent(in) :: bytes(:)
        type(csparse_dense) :: view

        view = view_of_bytes(bytes)
        endpoint%c = c_buffer(view%data, view%rows)
    end function

    type(csparse_endpoint) function csparse_new_buffer(bytes, size) result(endpoint)
        type(c_ptr), pointer, intent(in) :: bytes
        integer(c_size_t), pointer, intent(in) :: size

        endpoint%c = c_new_buffer(c_loc(bytes), c_loc(size))
    end function

    type(csparse_endpoint) function csparse_fixed_buffer(bytes, size) result(endpoint)
        integer(c_int8_t), pointer, intent(in) :: bytes(:)
        integer(c_size_t), pointer, intent(in) :: size
        type(csparse_dense) :: view

        view = view_of_bytes(bytes)
        endpoint%c = c_fixed_buffer(view%data, view%rows, c_loc(size))
    end function

    type(csparse_dense) function view_of_bytes(bytes) result(view)
        integer(c_int8_t), intent(in), target :: bytes(:)
        integer(c_int64_t) :: length

        length = size(bytes, kind=c_int64_t)
        if (length > 0) &
            view = lasting_view(CSPARSE_I8, length, 1_c_int64_t, c_loc(bytes(1)), &
                                c_loc(bytes(min(2_c_int64_t, length))), c_null_ptr)
    end function
end module

! Listing entries, and reading them one by one.
module csparse_reader_calls
    use csparse_listings
    use csparse_support
    implicit none
    private
    public :: csparse_list, csparse_reader_open, csparse_reader_destroy, csparse_reader_next, &
              csparse_reader_find, csparse_reader_seek, csparse_reader_last, csparse_reader_list, &
              csparse_reader_load, csparse_reader_load_rows, csparse_reader_load_cols, &
              csparse_reader_load_values, csparse_reader_load_dense, csparse_reader_load_dense_into

    interface csparse_reader_load_dense
        module procedure reader_load_dense_view
    end interface

    interface csparse_reader_load_dense_into
        module procedure reader_load_into_view
    end interface

contains

    integer(c_int) function csparse_list(out, path, options) result(status)
        type(csparse_contents), intent(out) :: out
        character(*), intent(in) :: path
        type(csparse_read_options), intent(in), optional :: options
        type(held_read_options), target :: held
        type(c_ptr) :: address

        status = c_list(address, c_text(path), hold(held, options))
        call take_contents(out, address)
    end function

    integer(c_int) function csparse_reader_open(out, from, options) result(status)
        type(csparse_reader), intent(out) :: out
        type(csparse_endpoint), intent(in), target :: from
        type(csparse_read_options), intent(in), optional :: options
        type(held_read_options), target :: held

        status = c_reader_open(out, endpoint_for_c(from), hold(held, options))
    end function

    subroutine csparse_reader_destroy(reader)
        type(csparse_reader), intent(inout) :: reader

        call c_reader_destroy(reader)
        reader = csparse_reader()
    end subroutine

    integer(c_int) function csparse_reader_next(out, reader) result(status)
        type(csparse_entry), allocatable, intent(out) :: out
        type(csparse_reader), intent(in) :: reader
        type(c_ptr) :: address

        status = c_reader_next(address, reader)
        call copy_entry(out, address)
    end function

    integer(c_int) function csparse_reader_find(out, reader, name) result(status)
        type(csparse_entry), allocatable, intent(out) :: out
        type(csparse_reader), intent(in) :: reader
        character(*), intent(in) :: name
        type(c_ptr) :: address

        status = c_reader_find(address, reader, c_text(name))
        call copy_entry(out, address)
    end function

    integer(c_int) function csparse_reader_seek(out, reader, position) result(status)
        type(csparse_entry), allocatable, intent(out) :: out
        type(csparse_reader), intent(in) :: reader
        integer(c_int64_t), intent(in) :: position
        type(c_ptr) :: address

        status = c_reader_seek(address, reader, position)
        call copy_entry(out, address)
    end function

    integer(c_int) function csparse_reader_last(out, reader) result(status)
        type(csparse_entry), allocatable, intent(out) :: out
        type(csparse_reader), intent(in) :: reader
        type(c_ptr) :: address

        status = c_reader_last(address, reader)
        call copy_entry(out, address)
    end function

    integer(c_int) function csparse_reader_list(out, reader) result(status)
        type(csparse_contents), intent(out) :: out
        type(csparse_reader), intent(in) :: reader
        type(c_ptr) :: address

        status = c_reader_list(address, reader)
        call take_contents(out, address)
    end function

    integer(c_int) function csparse_reader_load(out, reader, options) result(status)
        type(csparse_matrix), intent(out) :: out
        type(csparse_reader), intent(in) :: reader
        type(csparse_read_options), intent(in), optional :: options
        type(held_read_options), target :: held

        status = c_reader_load(out, reader, hold(held, options))
    end function

    integer(c_int) function csparse_reader_load_rows(out, reader, first, end, options) &
        result(status)
        type(csparse_matrix), intent(out) :: out
        type(csparse_reader), intent(in) :: reader
        integer(c_int64_t), intent(in) :: first, end
        type(csparse_read_options), intent(in), optional :: options
        type(held_read_options), target :: held

        status = c_reader_load_rows(out, reader, first, end, hold(held, options))
    end function

    integer(c_int) function csparse_reader_load_cols(out, reader, first, end, options) &
        result(status)
        type(csparse_matrix), intent(out) :: out
        type(csparse_reader), intent(in) :: reader
        integer(c_int64_t), intent(in) :: first, end
        type(csparse_read_options), intent(in), optional :: options
        type(held_read_options), target :: held

        status = c_reader_load_cols(out, reader, first, end, hold(held, options))
    end function

    integer(c_int) function csparse_reader_load_values(matrix, reader, options) result(status)
        type(csparse_matrix), intent(in) :: matrix
        type(csparse_reader), intent(in) :: reader
        type(csparse_read_options), intent(in), optional :: options
        type(held_read_options), target :: held

        status = c_reader_load_values(matrix, reader, hold(held, options))
    end function

    integer(c_int) function reader_load_dense_view(out, reader, options) result(status)
        type(csparse_dense), intent(out) :: out
        type(csparse_reader), intent(in) :: reader
        type(csparse_read_options), intent(in), optional :: options
        type(held_read_options), target :: held

        status = c_reader_load_dense(out, reader, hold(held, options))
    end function

    integer(c_int) function reader_load_into_view(view, reader, corner, options) result(status)
        type(csparse_dense), intent(in) :: view
        type(csparse_reader), intent(in) :: reader
        integer(c_int64_t), intent(in), optional :: corner(2)
        type(csparse_read_options), intent(in), optional :: options
        type(held_read_options), target :: held

        status = c_reader_load_dense_into(view, reader, corner, hold(held, options))
    end function
end module

! Writing several entries.
module csparse_writer_calls
    use csparse_support
    implicit none
    private
    public :: csparse_writer_open, csparse_writer_open_to, csparse_writer_add, &
              csparse_writer_add_dense, csparse_writer_begin, csparse_writer_append, &
              csparse_writer_destroy, csparse_save_items

    interface csparse_writer_add_dense
        module procedure writer_add_dense_view
    end interface

    ! An entry to be written: a matrix, or else a dense array. It owns neither.
    type, public :: csparse_item
        character(name_length) :: name = ''
        type(csparse_matrix) :: matrix = csparse_matrix()
        type(csparse_dense) :: dense = csparse_dense()
    end type

contains

    integer(c_int) function csparse_writer_open(out, path, options) result(status)
        type(csparse_writer), intent(out) :: out
        character(*), intent(in) :: path
        type(csparse_write_options), intent(in), optional :: options
        type(held_write_options), target :: held

        status = c_writer_open(out, c_text(path), hold(held, options))
    end function

    integer(c_int) function csparse_writer_open_to(out, to, options) result(status)
        type(csparse_writer), intent(out) :: out
        type(csparse_endpoint), intent(in), target :: to
        type(csparse_write_options), intent(in), optional :: options
        type(held_write_options), target :: held

        status = c_writer_open_to(out, endpoint_for_c(to), hold(held, options))
    end function

    integer(c_int) function csparse_writer_add(file, matrix, options) result(status)
        type(csparse_writer), intent(in) :: file
        type(csparse_matrix), intent(in) :: matrix
        type(csparse_write_options), intent(in), optional :: options
        type(held_write_options), target :: held

        status = c_writer_add(file, matrix, hold(held, options))
    end function

    integer(c_int) function writer_add_dense_view(file, dense, options) result(status)
        type(csparse_writer), intent(in) :: file
        type(csparse_dense), intent(in) :: dense
        type(csparse_write_options), intent(in), optional :: options
        type(held_write_options), target :: held

        status = c_writer_add_dense(file, dense, hold(held, options))
    end function

    integer(c_int) function csparse_writer_begin(file, info, options) result(status)
        type(csparse_writer), intent(in) :: file
        type(csparse_info), intent(in) :: info
        type(csparse_write_options), intent(in), optional :: options
        type(held_write_options), target :: held

        status = c_writer_begin(file, info, hold(held, options))
    end function

    integer(c_int) function csparse_writer_append(file, block, stream) result(status)
        type(csparse_writer), intent(in) :: file
        type(csparse_matrix), intent(in) :: block
        type(c_ptr), intent(in), optional :: stream

        status = c_writer_append(file, block, given(stream))
    end function

    subroutine csparse_writer_destroy(file)
        type(csparse_writer), intent(inout) :: file

        call c_writer_destroy(file)
        file = csparse_writer()
    end subroutine

    integer(c_int) function csparse_save_items(items, to, options) result(status)
        type(csparse_item), intent(in) :: items(:)
        type(csparse_endpoint), intent(in), target :: to
        type(csparse_write_options), intent(in), optional :: options
        type(held_write_options), target :: held
        type(kept_text), allocatable, target :: names(:)
        type(c_item), allocatable :: c_items(:)
        integer :: i

        allocate (names(size(items)), c_items(size(items)))
        do i = 1, size(items)
            c_items(i) = c_item(c_null_ptr, items(i)%matrix, items(i)%dense)
            if (items(i)%name /= '') c_items(i)%name = keep_text(names(i), items(i)%name)
        end do
        status = c_save_items(c_items, size(items, kind=c_int64_t), endpoint_for_c(to), &
                              hold(held, options))
    end function
end module

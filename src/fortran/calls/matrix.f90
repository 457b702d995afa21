! Places, views and matrices, in the forms that take addresses and so reach a device.
module csparse_matrix_calls
    use csparse_support
    implicit none
    private
    public :: csparse_host, csparse_cuda, csparse_host_vector, csparse_vector, csparse_block, &
              csparse_csr_create, csparse_csc_create, csparse_csr_borrow, csparse_csc_borrow, &
              csparse_destroy, csparse_get_arrays, csparse_mutable_values, csparse_validate, &
              csparse_copy, csparse_copy_shareable, csparse_equal, csparse_set_values_async, &
              csparse_get_values_async

    interface csparse_host_vector
        module procedure host_vector_at
    end interface

    interface csparse_block
        module procedure block_at
    end interface

    interface csparse_csr_create
        module procedure csr_create_at
    end interface

    interface csparse_csc_create
        module procedure csc_create_at
    end interface

    interface csparse_csr_borrow
        module procedure csr_borrow_at
    end interface

    interface csparse_csc_borrow
        module procedure csc_borrow_at
    end interface

    interface csparse_get_arrays
        module procedure get_arrays_at
    end interface

    interface csparse_mutable_values
        module procedure mutable_values_at
    end interface

    interface csparse_set_values_async
        module procedure set_values_at
    end interface

    interface csparse_get_values_async
        module procedure get_values_at
    end interface

contains

    type(csparse_place) function csparse_host(stream) result(place)
        type(c_ptr), intent(in), optional :: stream

        place = c_host(given(stream))
    end function

    type(csparse_place) function csparse_cuda(device, stream) result(place)
        integer(c_int), intent(in) :: device
        type(c_ptr), intent(in), optional :: stream

        place = c_cuda(device, given(stream))
    end function

    type(csparse_dense) function host_vector_at(type, data, length) result(view)
        integer(c_int), intent(in) :: type
        type(c_ptr), intent(in) :: data
        integer(c_int64_t), intent(in) :: length

        view = c_host_vector(type, data, length)
    end function

    type(csparse_dense) function csparse_vector(type, data, length, place) result(view)
        integer(c_int), intent(in) :: type
        type(c_ptr), intent(in) :: data
        integer(c_int64_t), intent(in) :: length
        type(csparse_place), intent(in), optional :: place

        view = c_vector(type, data, length, given(place, csparse_place()))
    end function

    type(csparse_dense) function block_at(type, data, rows, cols, order, place) result(view)
        integer(c_int), intent(in) :: type
        type(c_ptr), intent(in) :: data
        integer(c_int64_t), intent(in) :: rows, cols
        integer(c_int), intent(in), optional :: order
        type(csparse_place), intent(in), optional :: place

        view = c_block(type, data, rows, cols, given(order, CSPARSE_COLUMN_MAJOR), &
                       given(place, csparse_place()))
    end function

    integer(c_int) function csr_create_at(out, arrays, place) result(status)
        type(csparse_matrix), intent(out) :: out
        type(csparse_arrays), intent(in) :: arrays
        type(csparse_place), intent(in), optional :: place

        status = c_csr_create(out, arrays, given(place, csparse_place()))
    end function

    integer(c_int) function csc_create_at(out, arrays, place) result(status)
        type(csparse_matrix), intent(out) :: out
        type(csparse_arrays), intent(in) :: arrays
        type(csparse_place), intent(in), optional :: place

        status = c_csc_create(out, arrays, given(place, csparse_place()))
    end function

    integer(c_int) function csr_borrow_at(out, arrays, release, context) result(status)
        type(csparse_matrix), intent(out) :: out
        type(csparse_arrays), intent(in) :: arrays
        procedure(csparse_release_fn), optional :: release
        type(c_ptr), intent(in), optional :: context

        status = c_csr_borrow(out, arrays, release_address(release), given(context))
    end function

    integer(c_int) function csc_borrow_at(out, arrays, release, context) result(status)
        type(csparse_matrix), intent(out) :: out
        type(csparse_arrays), intent(in) :: arrays
        procedure(csparse_release_fn), optional :: release
        type(c_ptr), intent(in), optional :: context

        status = c_csc_borrow(out, arrays, release_address(release), given(context))
    end function

    subroutine csparse_destroy(matrix)
        type(csparse_matrix), intent(inout) :: matrix

        call c_destroy(matrix)
        matrix = csparse_matrix()
    end subroutine

    type(csparse_arrays) function get_arrays_at(matrix) result(arrays)
        type(csparse_matrix), intent(in) :: matrix

        arrays = c_get_arrays(matrix)
    end function

    type(c_ptr) function mutable_values_at(matrix) result(values)
        type(csparse_matrix), intent(in) :: matrix

        values = c_mutable_values(matrix)
    end function

    integer(c_int) function csparse_validate(canonical, matrix, stream) result(status)
        logical, intent(out), optional :: canonical
        type(csparse_matrix), intent(in) :: matrix
        type(c_ptr), intent(in), optional :: stream
        integer(c_int) :: answer

        status = c_validate(answer, matrix, given(stream))
        if (present(canonical)) canonical = status == CSPARSE_OK .and. answer /= 0
    end function

    integer(c_int) function csparse_copy(out, matrix, place) result(status)
        type(csparse_matrix), intent(out) :: out
        type(csparse_matrix), intent(in) :: matrix
        type(csparse_place), intent(in), optional :: place

        status = c_copy(out, matrix, given(place, csparse_place()))
    end function

    integer(c_int) function csparse_copy_shareable(out, matrix, place) result(status)
        type(csparse_matrix), intent(out) :: out
        type(csparse_matrix), intent(in) :: matrix
        type(csparse_place), intent(in), optional :: place

        status = c_copy_shareable(out, matrix, given(place, csparse_place()))
    end function

    integer(c_int) function csparse_equal(equal, a, b, stream) result(status)
        logical, intent(out) :: equal
        type(csparse_matrix), intent(in) :: a, b
        type(c_ptr), intent(in), optional :: stream
        integer(c_int) :: answer

        status = c_equal(answer, a, b, given(stream))
        equal = status == CSPARSE_OK .and. answer /= 0
    end function

    integer(c_int) function set_values_at(matrix, values, place) result(status)
        type(csparse_matrix), intent(in) :: matrix
        type(c_ptr), intent(in) :: values
        type(csparse_place), intent(in), optional :: place

        status = c_set_values_async(matrix, values, given(place, csparse_place()))
    end function

    integer(c_int) function get_values_at(values, matrix, place) result(status)
        type(c_ptr), intent(in) :: values
        type(csparse_matrix), intent(in) :: matrix
        type(csparse_place), intent(in), optional :: place

        status = c_get_values_async(values, matrix, given(place, csparse_place()))
    end function
end module

! A program that mirrors the structs by hand, in a module of its own named csparse, as users did
! before one was installed. It must keep building.

! The part of <csparse/csparse.h> that the program uses. An enum of C is an integer(c_int).
module csparse
    use, intrinsic :: iso_c_binding
    implicit none

    integer(c_int), parameter :: CSPARSE_OK = 0, CSPARSE_OP_N = 0, CSPARSE_I32 = 5, CSPARSE_F64 = 14

    ! As initialized, it is the host.
    type, bind(c) :: csparse_place
        integer(c_int) :: memory = 0
        integer(c_int32_t) :: device = 0
        type(c_ptr) :: stream = c_null_ptr
    end type

    type, bind(c) :: csparse_arrays
        integer(c_int64_t) :: rows, cols, nnz
        type(c_ptr) :: offsets, indices, values
        integer(c_int) :: offset_type, index_type, value_type
        integer(c_int32_t) :: base
        type(csparse_place) :: place
    end type

    type, bind(c) :: csparse_dense
        type(c_ptr) :: data
        integer(c_int64_t) :: rows, cols, leading
        integer(c_int) :: type, order
        type(csparse_place) :: place
    end type

    interface
        integer(c_int) function csparse_csr_create(matrix, arrays, place) bind(c)
            import
            type(c_ptr), intent(out) :: matrix
            type(csparse_arrays), intent(in) :: arrays
            type(csparse_place), value :: place
        end function

        integer(c_int) function csparse_save(matrix, path, options) bind(c)
            import
            type(c_ptr), value :: matrix, options
            character(kind=c_char), intent(in) :: path(*)
        end function

        integer(c_int) function csparse_load(matrix, path, options) bind(c)
            import
            type(c_ptr), intent(out) :: matrix
            character(kind=c_char), intent(in) :: path(*)
            type(c_ptr), value :: options
        end function

        type(csparse_dense) function csparse_host_vector(type, data, length) bind(c)
            import
            integer(c_int), value :: type
            type(c_ptr), value :: data
            integer(c_int64_t), value :: length
        end function

        integer(c_int) function csparse_spmv(op, alpha, matrix, x, beta, y, stream) bind(c)
            import
            integer(c_int), value :: op
            real(c_double), intent(in) :: alpha, beta
            type(c_ptr), value :: matrix, stream
            type(csparse_dense), value :: x, y
        end function

        subroutine csparse_destroy(matrix) bind(c)
            import
            type(c_ptr), value :: matrix
        end subroutine

        type(c_ptr) function csparse_last_error() bind(c)
            import
        end function

        integer(c_size_t) function strlen(text) bind(c)
            import
            type(c_ptr), value :: text
        end function
    end interface

contains

    subroutine check(status)
        use, intrinsic :: iso_fortran_env, only: error_unit
        integer(c_int), intent(in) :: status
        character(kind=c_char), pointer :: message(:)

        if (status == CSPARSE_OK) return
        call c_f_pointer(csparse_last_error(), message, [strlen(csparse_last_error())])
        write (error_unit, '(*(a))') message
        stop 1
    end subroutine
end module

program round_trip
    use csparse
    implicit none

    integer(c_int64_t), parameter :: rows = 3, cols = 4, nnz = 5
    character(*), parameter :: path = 'round_trip.csp'//c_null_char
    real(c_double), parameter :: dense(rows, cols) = reshape([2, 0, 0, -1, &
                                                              0, 0, 3, 0, &
                                                              5, 7, 0, 0], [rows, cols], order=[2, 1])
    integer(c_int32_t), target :: offsets(rows + 1) = [1, 3, 4, 6], indices(nnz) = [1, 4, 3, 1, 2]
    real(c_double), target :: values(nnz) = [2, -1, 3, 5, 7], x(cols) = [1, 10, 100, 1000], y(rows)
    type(csparse_arrays) :: arrays
    type(c_ptr) :: saved, loaded

    arrays = csparse_arrays(rows, cols, nnz, c_loc(offsets), c_loc(indices), c_loc(values), &
                            CSPARSE_I32, CSPARSE_I32, CSPARSE_F64, base=1, place=csparse_place())
    call check(csparse_csr_create(saved, arrays, csparse_place()))
    call check(csparse_save(saved, path, c_null_ptr))
    call csparse_destroy(saved)

    call check(csparse_load(loaded, path, c_null_ptr))
    call check(csparse_spmv(CSPARSE_OP_N, 1d0, loaded, &
                            csparse_host_vector(CSPARSE_F64, c_loc(x), cols), 0d0, &
                            csparse_host_vector(CSPARSE_F64, c_loc(y), rows), c_null_ptr))
    call csparse_destroy(loaded)

    print '(a, *(f8.1))', 'A x =', y
    if (.not. all(abs(y - matmul(dense, x)) < 1d-12)) error stop 'that is not the dense product'
end program

! Makes a CSR matrix of Fortran arrays, saves it, loads it, and checks a product against matmul.
!
!     gfortran round_trip.f90 $(pkg-config --cflags --libs csparse-fortran) && ./a.out
program round_trip
    use, intrinsic :: iso_fortran_env, only: error_unit, real64
    use csparse
    implicit none

    real(real64), parameter :: dense(3, 4) = reshape([2, 0, 0, -1, &
                                                      0, 0, 3, 0, &
                                                      5, 7, 0, 0], [3, 4], order=[2, 1])
    integer :: offsets(4) = [1, 3, 4, 6], indices(5) = [1, 4, 3, 1, 2]
    real(real64) :: values(5) = [2, -1, 3, 5, 7], x(4) = [1, 10, 100, 1000], y(3)
    type(csparse_matrix) :: A

    call check(csparse_csr_create(A, 3, 4, offsets, indices, values))
    call check(csparse_save(A, 'round_trip.csp'))
    call csparse_destroy(A)

    call check(csparse_load(A, 'round_trip.csp'))
    call check(csparse_spmv(CSPARSE_OP_N, 1d0, A, x, 0d0, y))
    call csparse_destroy(A)

    print '(a, *(f8.1))', 'A x =', y
    if (.not. all(abs(y - matmul(dense, x)) < 1d-12)) error stop 'that is not the dense product'

contains

    subroutine check(status)
        integer, intent(in) :: status

        if (status == CSPARSE_OK) return
        write (error_unit, '(a)') csparse_last_error()
        stop 1
    end subroutine
end program

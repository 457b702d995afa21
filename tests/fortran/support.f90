! What the Fortran tests share. A failure names its check by number, and ends the program.
module support
    use, intrinsic :: iso_c_binding
    use csparse
    implicit none

    integer, parameter :: dp = c_double, long = c_int64_t

    ! The sample, which is neither square nor symmetric, so that a transposition shows.
    real(dp), parameter :: dense(3, 4) = reshape([2, 0, 0, -1, 0, 0, 3, 0, 5, 7, 0, 0], [3, 4], &
                                                 order=[2, 1])
    integer, parameter :: offsets(4) = [1, 3, 4, 6], indices(5) = [1, 4, 3, 1, 2]
    integer, parameter :: row_indices(5) = [1, 1, 2, 3, 3]
    real(dp), parameter :: values(5) = [2, -1, 3, 5, 7], x(4) = [1, 10, 100, 1000]

    integer :: checks = 0

contains

    subroutine expect(holds)
        logical, intent(in) :: holds

        checks = checks + 1
        if (holds) return
        print '(a, i0, 2a)', 'check ', checks, ' failed; the last error is: ', csparse_last_error()
        error stop
    end subroutine

    subroutine ok(status)
        integer, intent(in) :: status

        call expect(status == CSPARSE_OK)
    end subroutine

    subroutine refused(status, words)
        integer, intent(in) :: status
        character(*), intent(in) :: words

        call expect(status == CSPARSE_BAD_ARGUMENT)
        call expect(index(csparse_last_error(), words) > 0)
    end subroutine

    type(csparse_matrix) function sample() result(A)
        call ok(csparse_csr_create(A, 3, 4, offsets, indices, values))
    end function

    subroutine expect_elements(A, expected)
        type(csparse_matrix), intent(in) :: A
        real(dp), intent(in) :: expected(:, :)
        real(dp) :: found(size(expected, 1), size(expected, 2))
        type(csparse_matrix) :: wide

        call ok(csparse_cast(wide, A, value_type=CSPARSE_F64))
        call ok(csparse_to_dense(found, wide))
        call expect(all(found == expected))
        call csparse_destroy(wide)
    end subroutine

    ! Checks the call that made A, and A's elements. Then it destroys A.
    subroutine made(status, A, expected)
        integer, intent(in) :: status
        type(csparse_matrix), intent(inout) :: A
        real(dp), intent(in) :: expected(:, :)

        call ok(status)
        call expect_elements(A, expected)
        call csparse_destroy(A)
    end subroutine
end module

! What C cannot check, because it is given an address without a type or a length. Each check does
! nothing after an earlier one has failed, so a wrapper lists them and then looks at the status.
module csparse_checks
    use csparse_constants
    use csparse_prototypes
    use csparse_strings
    implicit none
    private
    public :: refuse, check_allocation, check_length, check_type, check_scalar, check_base, &
              check_layout, check_kind, check_host, c_fortran_last_error

    interface
        subroutine c_fortran_refuse(why) bind(c, name='csparse_fortran_refuse')
            import
            character(kind=c_char), intent(in) :: why(*)
        end subroutine

        type(c_ptr) function c_fortran_last_error() bind(c, name='csparse_fortran_last_error')
            import
        end function
    end interface

contains

    subroutine refuse(status, why)
        integer(c_int), intent(inout) :: status
        character(*), intent(in) :: why

        if (status /= CSPARSE_OK) return
        call c_fortran_refuse(c_text(why))
        status = CSPARSE_BAD_ARGUMENT
    end subroutine

    ! `failure` is the stat of an allocate statement.
    subroutine check_allocation(status, failure)
        integer(c_int), intent(inout) :: status
        integer, intent(in) :: failure

        if (status /= CSPARSE_OK .or. failure == 0) return
        call refuse(status, 'there is no memory for the Fortran array')
        status = CSPARSE_OUT_OF_MEMORY
    end subroutine

    ! `advice` is for an array that is too long.
    subroutine check_length(status, name, found, expected, advice)
        integer(c_int), intent(inout) :: status
        character(*), intent(in) :: name
        integer(c_int64_t), intent(in) :: found, expected
        character(*), intent(in), optional :: advice
        character(150) :: why

        if (found == expected) return
        write (why, '(2a, i0, a, i0)') name, ' has the size ', found, ', expected ', expected
        if (present(advice) .and. found > expected) why = trim(why)//'; '//advice
        call refuse(status, why)
    end subroutine

    ! Only a null matrix or view has no type, and C has the better message for those.
    subroutine check_type(status, name, found, expected)
        integer(c_int), intent(inout) :: status
        character(*), intent(in) :: name
        integer(c_int), intent(in) :: found, expected
        character(:), allocatable :: found_name, expected_name

        if (found == expected .or. expected == CSPARSE_SAME_TYPE) return
        call copy_text(found_name, c_type_name(found))
        call copy_text(expected_name, c_type_name(expected))
        call refuse(status, name//' has the type '//found_name//', expected '//expected_name)
    end subroutine

    ! For a number that C reads as one of the matrix's values.
    integer(c_int) function check_scalar(name, type, matrix) result(status)
        character(*), intent(in) :: name
        integer(c_int), intent(in) :: type
        type(csparse_matrix), intent(in) :: matrix
        type(csparse_info) :: info

        info = csparse_get_info(matrix)
        status = CSPARSE_OK
        call check_type(status, name, type, info%value_type)
    end function

    subroutine check_base(status, found, expected)
        integer(c_int), intent(inout) :: status
        integer(c_int), intent(in) :: found, expected
        character(150) :: why

        if (found == expected) return
        write (why, '(3(a, i0), a)') 'the matrix has the base ', found, ', expected ', expected, &
            '; pass base=', found, ', or convert it with the read option base'
        call refuse(status, why)
    end subroutine

    subroutine check_layout(status, found, expected)
        integer(c_int), intent(inout) :: status
        integer(c_int), intent(in) :: found, expected
        character(3) :: name

        if (found == expected) return
        name = merge('CSR', 'CSC', found == CSPARSE_CSR)
        call refuse(status, 'the matrix has the layout '//name//'; pass layout=CSPARSE_'//name// &
                    ', or convert it with the read option layout or csparse_convert')
    end subroutine

    subroutine check_kind(status, found, expected)
        integer(c_int), intent(inout) :: status
        integer(c_int), intent(in) :: found, expected
        character(*), parameter :: or_expand = &
            ' for its stored triangle, or make it general with csparse_expand'

        if (found == expected) return
        select case (found)
        case (CSPARSE_SYMMETRIC)
            call refuse(status, 'the matrix is symmetric; pass kind=CSPARSE_SYMMETRIC'//or_expand)
        case (CSPARSE_HERMITIAN)
            call refuse(status, 'the matrix is Hermitian; pass kind=CSPARSE_HERMITIAN'//or_expand)
        case (CSPARSE_TRIANGULAR)
            call refuse(status, 'the matrix is triangular; pass kind=CSPARSE_TRIANGULAR'//or_expand)
        case default
            call refuse(status, 'the matrix is general; pass kind=CSPARSE_GENERAL')
        end select
    end subroutine

    ! Fortran can reach the arrays of a matrix only on the host.
    subroutine check_host(status, arrays)
        integer(c_int), intent(inout) :: status
        type(csparse_arrays), intent(in) :: arrays

        if (arrays%offset_type == CSPARSE_SAME_TYPE) call refuse(status, 'matrix is NULL')
        if (arrays%place%memory /= CSPARSE_HOST_ENUM) &
            call refuse(status, 'the matrix is on a device, and a Fortran array is on the host')
    end subroutine
end module

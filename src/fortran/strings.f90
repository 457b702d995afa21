! Strings to and from C. The wrappers call no function whose result has a deferred length: gfortran
! keeps that length in a static variable, which threads would share.
module csparse_strings
    use, intrinsic :: iso_c_binding
    implicit none
    private
    public :: csparse_text, c_text, copy_text, keep_text

    ! Longer than any name that C accepts, so that a name which is cut to this is still refused.
    integer, parameter, public :: name_length = 4096

    ! A text for C to point at.
    type, public :: kept_text
        character(:, kind=c_char), allocatable :: text
    end type

    interface
        integer(c_size_t) function strlen(text) bind(c)
            import
            type(c_ptr), value :: text
        end function
    end interface

contains

    pure function c_text(text)
        character(*), intent(in) :: text
        character(len_trim(text) + 1, kind=c_char) :: c_text

        c_text = trim(text)//c_null_char
    end function

    ! The address lasts as long as `kept`.
    type(c_ptr) function keep_text(kept, text) result(address)
        type(kept_text), intent(inout), target :: kept
        character(*), intent(in) :: text

        kept%text = c_text(text)
        address = c_loc(kept%text)
    end function

    ! NULL gives ''.
    subroutine copy_text(text, address)
        character(:), allocatable, intent(out) :: text
        type(c_ptr), intent(in) :: address
        character(kind=c_char), pointer :: letters(:)

        text = ''
        if (.not. c_associated(address)) return
        call c_f_pointer(address, letters, [strlen(address)])
        text = repeat(' ', size(letters))
        if (len(text) > 0) text = transfer(letters, text)
    end subroutine

    ! A copy of a C string, such as the one that a csparse_warn_fn is given.
    function csparse_text(address) result(text)
        type(c_ptr), intent(in) :: address
        character(:), allocatable :: text

        call copy_text(text, address)
    end function
end module

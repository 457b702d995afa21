! The calls that give a text or take one apart.
module csparse_name_calls
    use csparse_support
    implicit none
    private
    public :: csparse_last_error, csparse_version, csparse_status_name, csparse_type_name, &
              csparse_format_name, csparse_format_of_path

contains

    function csparse_last_error() result(text)
        character(:), allocatable :: text

        call copy_text(text, c_fortran_last_error())
    end function

    function csparse_version() result(text)
        character(:), allocatable :: text

        call copy_text(text, c_version())
    end function

    function csparse_status_name(status) result(text)
        integer(c_int), intent(in) :: status
        character(:), allocatable :: text

        call copy_text(text, c_status_name(status))
    end function

    function csparse_type_name(type) result(text)
        integer(c_int), intent(in) :: type
        character(:), allocatable :: text

        call copy_text(text, c_type_name(type))
    end function

    function csparse_format_name(format) result(text)
        integer(c_int), intent(in) :: format
        character(:), allocatable :: text

        call copy_text(text, c_format_name(format))
    end function

    integer(c_int) function csparse_format_of_path(path) result(format)
        character(*), intent(in) :: path

        format = c_format_of_path(c_text(path))
    end function
end module

! What stands for an optional argument that is absent.
module csparse_defaults
    use, intrinsic :: iso_c_binding
    use csparse_structs
    implicit none
    private
    public :: given, release_address

    interface given
        module procedure given_address, given_place, given_int, given_int64, given_double
    end interface

contains

    type(c_ptr) function given_address(argument) result(chosen)
        type(c_ptr), intent(in), optional :: argument

        chosen = c_null_ptr
        if (present(argument)) chosen = argument
    end function

    type(csparse_place) function given_place(argument, default) result(chosen)
        type(csparse_place), intent(in), optional :: argument
        type(csparse_place), intent(in) :: default

        chosen = default
        if (present(argument)) chosen = argument
    end function

    integer(c_int) function given_int(argument, default) result(chosen)
        integer(c_int), intent(in), optional :: argument
        integer(c_int), intent(in) :: default

        chosen = default
        if (present(argument)) chosen = argument
    end function

    integer(c_int64_t) function given_int64(argument, default) result(chosen)
        integer(c_int64_t), intent(in), optional :: argument
        integer(c_int64_t), intent(in) :: default

        chosen = default
        if (present(argument)) chosen = argument
    end function

    real(c_double) function given_double(argument, default) result(chosen)
        real(c_double), intent(in), optional :: argument
        real(c_double), intent(in) :: default

        chosen = default
        if (present(argument)) chosen = argument
    end function

    type(c_funptr) function release_address(release) result(address)
        procedure(csparse_release_fn), optional :: release

        address = c_null_funptr
        if (present(release)) address = c_funloc(release)
    end function
end module

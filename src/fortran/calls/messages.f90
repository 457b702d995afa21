! Messages in memory, as arrays of bytes.
module csparse_message_calls
    use csparse_support
    implicit none
    private
    public :: csparse_serialize, csparse_serialize_into, csparse_deserialize, &
              csparse_deserialize_values, csparse_measure_message

contains

    integer(c_int) function csparse_serialize(matrix, bytes, options) result(status)
        type(csparse_matrix), intent(in) :: matrix
        integer(c_int8_t), allocatable, intent(out) :: bytes(:)
        type(csparse_write_options), intent(in), optional :: options
        type(held_write_options), target :: held
        type(c_ptr) :: address
        integer(c_size_t) :: length
        integer(c_int8_t), pointer :: message(:)
        integer :: failure

        status = c_serialize(matrix, address, length, hold(held, options))
        if (status /= CSPARSE_OK) return
        call c_f_pointer(address, message, [length])
        allocate (bytes, source=message, stat=failure)
        call check_allocation(status, failure)
        call csparse_free(address)
    end function

    ! With no bytes at all, the call only measures.
    integer(c_int) function csparse_serialize_into(matrix, bytes, size, options) result(status)
        type(csparse_matrix), intent(in) :: matrix
        integer(c_int8_t), intent(inout), contiguous, target :: bytes(:)
        integer(c_size_t), intent(out) :: size
        type(csparse_write_options), intent(in), optional :: options
        type(held_write_options), target :: held

        status = c_serialize_into(matrix, address_of(bytes), length_of(bytes), size, &
                                  hold(held, options))
    end function

    integer(c_int) function csparse_deserialize(out, bytes, options) result(status)
        type(csparse_matrix), intent(out) :: out
        integer(c_int8_t), intent(in), contiguous, target :: bytes(:)
        type(csparse_read_options), intent(in), optional :: options
        type(held_read_options), target :: held

        status = c_deserialize(out, address_of(bytes), length_of(bytes), hold(held, options))
    end function

    integer(c_int) function csparse_deserialize_values(matrix, bytes, options) result(status)
        type(csparse_matrix), intent(in) :: matrix
        integer(c_int8_t), intent(in), contiguous, target :: bytes(:)
        type(csparse_read_options), intent(in), optional :: options
        type(held_read_options), target :: held

        status = c_deserialize_values(matrix, address_of(bytes), length_of(bytes), &
                                      hold(held, options))
    end function

    integer(c_int) function csparse_measure_message(extent, bytes, options) result(status)
        type(csparse_extent), intent(inout) :: extent
        integer(c_int8_t), intent(in), contiguous, target :: bytes(:)
        type(csparse_read_options), intent(in), optional :: options
        type(held_read_options), target :: held

        status = c_measure_message(extent, address_of(bytes), length_of(bytes), hold(held, options))
    end function

    integer(c_size_t) function length_of(bytes)
        integer(c_int8_t), intent(in) :: bytes(:)

        length_of = size(bytes, kind=c_size_t)
    end function
end module

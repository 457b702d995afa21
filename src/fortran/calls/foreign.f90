! The calls that meet cuSPARSE, DLPack and msgpack-c, whose objects are addresses here.
module csparse_foreign_calls
    use csparse_support
    implicit none
    private
    public :: csparse_create_spmat_descr, csparse_to_dlpack, csparse_to_dlpack_legacy, &
              csparse_from_dlpack, csparse_from_dlpack_legacy, csparse_msgpack_pack, &
              csparse_msgpack_unpack

contains

    integer(c_int) function csparse_create_spmat_descr(out, matrix, stream) result(status)
        type(c_ptr), intent(out) :: out
        type(csparse_matrix), intent(in) :: matrix
        type(c_ptr), intent(in), optional :: stream

        status = c_create_spmat_descr(out, matrix, given(stream))
    end function

    integer(c_int) function csparse_to_dlpack(out, matrix, array, stream) result(status)
        type(c_ptr), intent(out) :: out
        type(csparse_matrix), intent(in) :: matrix
        integer(c_int), intent(in) :: array
        type(c_ptr), intent(in), optional :: stream

        status = c_to_dlpack(out, matrix, array, given(stream))
    end function

    integer(c_int) function csparse_to_dlpack_legacy(out, matrix, array, stream) result(status)
        type(c_ptr), intent(out) :: out
        type(csparse_matrix), intent(in) :: matrix
        integer(c_int), intent(in) :: array
        type(c_ptr), intent(in), optional :: stream

        status = c_to_dlpack_legacy(out, matrix, array, given(stream))
    end function

    integer(c_int) function csparse_from_dlpack(out, layout, rows, cols, base, offsets, indices, &
                                                values, stream) result(status)
        type(csparse_matrix), intent(out) :: out
        integer(c_int), intent(in) :: layout, base
        integer(c_int64_t), intent(in) :: rows, cols
        type(c_ptr), intent(in) :: offsets, indices, values
        type(c_ptr), intent(in), optional :: stream

        status = c_from_dlpack(out, layout, rows, cols, base, offsets, indices, values, &
                               given(stream))
    end function

    integer(c_int) function csparse_from_dlpack_legacy(out, layout, rows, cols, base, offsets, &
                                                       indices, values, stream) result(status)
        type(csparse_matrix), intent(out) :: out
        integer(c_int), intent(in) :: layout, base
        integer(c_int64_t), intent(in) :: rows, cols
        type(c_ptr), intent(in) :: offsets, indices, values
        type(c_ptr), intent(in), optional :: stream

        status = c_from_dlpack_legacy(out, layout, rows, cols, base, offsets, indices, values, &
                                      given(stream))
    end function

    integer(c_int) function csparse_msgpack_pack(matrix, packer, options) result(status)
        type(csparse_matrix), intent(in) :: matrix
        type(c_ptr), intent(in) :: packer
        type(csparse_write_options), intent(in), optional :: options
        type(held_write_options), target :: held

        status = c_msgpack_pack(matrix, packer, hold(held, options))
    end function

    integer(c_int) function csparse_msgpack_unpack(out, value, options) result(status)
        type(csparse_matrix), intent(out) :: out
        type(c_ptr), intent(in) :: value
        type(csparse_read_options), intent(in), optional :: options
        type(held_read_options), target :: held

        status = c_msgpack_unpack(out, value, hold(held, options))
    end function
end module

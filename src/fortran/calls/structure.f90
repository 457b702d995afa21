! Assembling and rearranging matrices.
module csparse_structure_calls
    use csparse_support
    implicit none
    private
    public :: csparse_from_triplets, csparse_from_dense, csparse_to_dense, csparse_get_diagonal, &
              csparse_convert, csparse_transpose, csparse_canonicalize, csparse_expand, &
              csparse_slice, csparse_triangle, csparse_select, csparse_stack, csparse_cast, &
              csparse_assembly_create, csparse_assembly_run, csparse_assembly_destroy

    interface csparse_from_triplets
        module procedure from_triplets_at
    end interface

    interface csparse_from_dense
        module procedure from_dense_view
    end interface

    interface csparse_to_dense
        module procedure to_dense_view
    end interface

    interface csparse_get_diagonal
        module procedure get_diagonal_view
    end interface

    interface csparse_select
        module procedure select_views
    end interface

    interface csparse_assembly_create
        module procedure assembly_create_at
    end interface

    interface csparse_assembly_run
        module procedure assembly_run_view
    end interface

contains

    integer(c_int) function from_triplets_at(out, triplets, layout, place) result(status)
        type(csparse_matrix), intent(out) :: out
        type(csparse_triplets), intent(in) :: triplets
        integer(c_int), intent(in), optional :: layout
        type(csparse_place), intent(in), optional :: place

        status = c_from_triplets(out, triplets, given(layout, CSPARSE_CSR), &
                                 given(place, csparse_place()))
    end function

    integer(c_int) function from_dense_view(out, dense, layout, index_type, base, stream) &
        result(status)
        type(csparse_matrix), intent(out) :: out
        type(csparse_dense), intent(in) :: dense
        integer(c_int), intent(in), optional :: layout, index_type, base
        type(c_ptr), intent(in), optional :: stream

        status = c_from_dense(out, dense, given(layout, CSPARSE_CSR), &
                              given(index_type, CSPARSE_I32), given(base, 1), given(stream))
    end function

    integer(c_int) function to_dense_view(out, matrix, stream) result(status)
        type(csparse_dense), intent(in) :: out
        type(csparse_matrix), intent(in) :: matrix
        type(c_ptr), intent(in), optional :: stream

        status = c_to_dense(out, matrix, given(stream))
    end function

    integer(c_int) function get_diagonal_view(out, matrix, stream) result(status)
        type(csparse_dense), intent(in) :: out
        type(csparse_matrix), intent(in) :: matrix
        type(c_ptr), intent(in), optional :: stream

        status = c_get_diagonal(out, matrix, given(stream))
    end function

    integer(c_int) function csparse_convert(out, matrix, layout, stream) result(status)
        type(csparse_matrix), intent(out) :: out
        type(csparse_matrix), intent(in) :: matrix
        integer(c_int), intent(in) :: layout
        type(c_ptr), intent(in), optional :: stream

        status = c_convert(out, matrix, layout, given(stream))
    end function

    integer(c_int) function csparse_transpose(out, matrix, op, stream) result(status)
        type(csparse_matrix), intent(out) :: out
        type(csparse_matrix), intent(in) :: matrix
        integer(c_int), intent(in), optional :: op
        type(c_ptr), intent(in), optional :: stream

        status = c_transpose(out, matrix, given(op, CSPARSE_OP_T), given(stream))
    end function

    integer(c_int) function csparse_canonicalize(out, matrix, stream) result(status)
        type(csparse_matrix), intent(out) :: out
        type(csparse_matrix), intent(in) :: matrix
        type(c_ptr), intent(in), optional :: stream

        status = c_canonicalize(out, matrix, given(stream))
    end function

    integer(c_int) function csparse_expand(out, matrix, stream) result(status)
        type(csparse_matrix), intent(out) :: out
        type(csparse_matrix), intent(in) :: matrix
        type(c_ptr), intent(in), optional :: stream

        status = c_expand(out, matrix, given(stream))
    end function

    integer(c_int) function csparse_slice(out, matrix, first_row, end_row, first_col, end_col, &
                                          stream) result(status)
        type(csparse_matrix), intent(out) :: out
        type(csparse_matrix), intent(in) :: matrix
        integer(c_int64_t), intent(in) :: first_row, end_row, first_col, end_col
        type(c_ptr), intent(in), optional :: stream

        status = c_slice(out, matrix, first_row, end_row, first_col, end_col, given(stream))
    end function

    integer(c_int) function csparse_triangle(out, matrix, fill, k, stream) result(status)
        type(csparse_matrix), intent(out) :: out
        type(csparse_matrix), intent(in) :: matrix
        integer(c_int), intent(in) :: fill
        integer(c_int64_t), intent(in), optional :: k
        type(c_ptr), intent(in), optional :: stream

        status = c_triangle(out, matrix, fill, given(k, 0_c_int64_t), given(stream))
    end function

    integer(c_int) function select_views(out, matrix, rows, cols, stream) result(status)
        type(csparse_matrix), intent(out) :: out
        type(csparse_matrix), intent(in) :: matrix
        type(csparse_dense), intent(in), optional :: rows, cols
        type(c_ptr), intent(in), optional :: stream

        status = c_select(out, matrix, rows, cols, given(stream))
    end function

    ! blocks(i, j) is in block row i and block column j. C takes them row by row.
    integer(c_int) function csparse_stack(out, blocks, stream) result(status)
        type(csparse_matrix), intent(out) :: out
        type(csparse_matrix), intent(in) :: blocks(:, :)
        type(c_ptr), intent(in), optional :: stream
        type(csparse_matrix), allocatable :: by_rows(:, :)

        allocate (by_rows(size(blocks, 2), size(blocks, 1)))
        by_rows(:, :) = transpose(blocks)
        status = c_stack(out, by_rows, size(blocks, 1, c_int64_t), size(blocks, 2, c_int64_t), &
                         given(stream))
    end function

    integer(c_int) function csparse_cast(out, matrix, offset_type, index_type, value_type, &
                                         stream) result(status)
        type(csparse_matrix), intent(out) :: out
        type(csparse_matrix), intent(in) :: matrix
        integer(c_int), intent(in), optional :: offset_type, index_type, value_type
        type(c_ptr), intent(in), optional :: stream

        status = c_cast(out, matrix, given(offset_type, CSPARSE_SAME_TYPE), &
                        given(index_type, CSPARSE_SAME_TYPE), &
                        given(value_type, CSPARSE_SAME_TYPE), given(stream))
    end function

    integer(c_int) function assembly_create_at(out, A, positions, stream) result(status)
        type(csparse_assembly), intent(out) :: out
        type(csparse_matrix), intent(in) :: A
        type(csparse_triplets), intent(in) :: positions
        type(c_ptr), intent(in), optional :: stream

        status = c_assembly_create(out, A, positions, given(stream))
    end function

    integer(c_int) function assembly_run_view(assembly, values, stream) result(status)
        type(csparse_assembly), intent(in) :: assembly
        type(csparse_dense), intent(in) :: values
        type(c_ptr), intent(in), optional :: stream

        status = c_assembly_run(assembly, values, given(stream))
    end function

    subroutine csparse_assembly_destroy(assembly)
        type(csparse_assembly), intent(inout) :: assembly

        call c_assembly_destroy(assembly)
        assembly = csparse_assembly()
    end subroutine
end module

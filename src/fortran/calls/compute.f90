! The computing calls that take no scalar of the matrix's type.
module csparse_compute_calls
    use csparse_support
    implicit none
    private
    public :: csparse_spgemm, csparse_plan_product, csparse_plan_solve, csparse_plan_refresh, &
              csparse_plan_method, csparse_plan_destroy, csparse_scale, csparse_reduce, &
              csparse_symmetry

    interface csparse_plan_product
        module procedure plan_product_views
    end interface

    interface csparse_plan_solve
        module procedure plan_solve_views
    end interface

    interface csparse_scale
        module procedure scale_views
    end interface

    interface csparse_reduce
        module procedure reduce_view
    end interface

contains

    integer(c_int) function csparse_spgemm(out, A, B, stream) result(status)
        type(csparse_matrix), intent(out) :: out
        type(csparse_matrix), intent(in) :: A, B
        type(c_ptr), intent(in), optional :: stream

        status = c_spgemm(out, A, B, given(stream))
    end function

    integer(c_int) function plan_product_views(out, op, A, x, y, options) result(status)
        type(csparse_plan), intent(out) :: out
        integer(c_int), intent(in) :: op
        type(csparse_matrix), intent(in) :: A
        type(csparse_dense), intent(in) :: x, y
        type(csparse_plan_options), intent(in), optional :: options
        type(held_plan_options), target :: held

        status = c_plan_product(out, op, A, x, y, hold(held, options))
    end function

    integer(c_int) function plan_solve_views(out, op, A, x, y, options) result(status)
        type(csparse_plan), intent(out) :: out
        integer(c_int), intent(in) :: op
        type(csparse_matrix), intent(in) :: A
        type(csparse_dense), intent(in) :: x, y
        type(csparse_plan_options), intent(in), optional :: options
        type(held_plan_options), target :: held

        status = c_plan_solve(out, op, A, x, y, hold(held, options))
    end function

    integer(c_int) function csparse_plan_refresh(plan, stream) result(status)
        type(csparse_plan), intent(in) :: plan
        type(c_ptr), intent(in), optional :: stream

        status = c_plan_refresh(plan, given(stream))
    end function

    function csparse_plan_method(plan) result(text)
        type(csparse_plan), intent(in) :: plan
        character(:), allocatable :: text

        call copy_text(text, c_plan_method(plan))
    end function

    subroutine csparse_plan_destroy(plan)
        type(csparse_plan), intent(inout) :: plan

        call c_plan_destroy(plan)
        plan = csparse_plan()
    end subroutine

    integer(c_int) function scale_views(A, row_factors, col_factors, stream) result(status)
        type(csparse_matrix), intent(in) :: A
        type(csparse_dense), intent(in), optional :: row_factors, col_factors
        type(c_ptr), intent(in), optional :: stream

        status = c_scale(A, row_factors, col_factors, given(stream))
    end function

    integer(c_int) function reduce_view(out, matrix, reduction, axis, stream) result(status)
        type(csparse_dense), intent(in) :: out
        type(csparse_matrix), intent(in) :: matrix
        integer(c_int), intent(in) :: reduction, axis
        type(c_ptr), intent(in), optional :: stream

        status = c_reduce(out, matrix, reduction, axis, given(stream))
    end function

    integer(c_int) function csparse_symmetry(out, matrix, tolerance, stream) result(status)
        integer(c_int), intent(out) :: out
        type(csparse_matrix), intent(in) :: matrix
        real(c_double), intent(in), optional :: tolerance
        type(c_ptr), intent(in), optional :: stream

        status = c_symmetry(out, matrix, given(tolerance, 0.0_c_double), given(stream))
    end function
end module

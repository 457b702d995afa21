! Products, solves, reductions and changes in place.
module computing
    use, intrinsic :: iso_c_binding
    use support
    implicit none

    real(dp), parameter :: lower(2, 2) = reshape([2, 1, 0, 4], [2, 2])

contains

    subroutine products()
        type(csparse_matrix) :: A, B, C
        real(dp), target :: y(3), block(3, 2), own_x(4) = x
        complex(dp) :: z(4)
        real :: narrow(3)

        A = sample()
        y = 1
        call ok(csparse_spmv(CSPARSE_OP_N, 2d0, A, x, 3d0, y))
        call expect(all(y == 2*matmul(dense, x) + 3))
        call ok(csparse_spmv(CSPARSE_OP_N, 1d0, A, csparse_host_vector(own_x), 0d0, &
                             csparse_host_vector(y)))
        call expect(all(y == matmul(dense, x)))
        block = 1
        call ok(csparse_spmm(CSPARSE_OP_N, 2d0, A, reshape([x, -x], [4, 2]), 3d0, block))
        call expect(all(block(:, 1) == 2*y + 3) .and. all(block(:, 2) == 3 - 2*y))
        call made(csparse_add(B, 2d0, A, 3d0, A), B, 5*dense)
        call ok(csparse_transpose(B, A))
        call made(csparse_spgemm(C, A, B), C, matmul(dense, transpose(dense)))
        call csparse_destroy(B)

        call ok(csparse_from_dense(B, cmplx(0, dense, dp)))
        call ok(csparse_spmv(CSPARSE_OP_H, (1d0, 0d0), B, cmplx(y, kind=dp), (0d0, 0d0), z))
        call expect(all(z == cmplx(0, -matmul(y, dense), dp)))
        call csparse_destroy(B)

        call refused(csparse_spmv(CSPARSE_OP_N, 1d0, A, x, 0d0, y(:2)), '2 x 1, expected 3 x 1')
        call refused(csparse_spmv(CSPARSE_OP_N, 1d0, A, x(:3), 0d0, y), '3 x 1, expected 4 x 1')
        call refused(csparse_spmv(CSPARSE_OP_N, 1.0, A, real(x), 0.0, narrow), 'f32')
        call refused(csparse_spmv(CSPARSE_OP_N, 1.0, A, csparse_host_vector(own_x), 0.0, &
                                  csparse_host_vector(y)), 'alpha has the type f32, expected f64')
        call refused(csparse_add(B, 1.0, A, 1.0, A), 'alpha has the type f32, expected f64')
        call csparse_destroy(A)
    end subroutine

    subroutine solves_and_plans()
        type(csparse_matrix) :: A
        type(csparse_plan) :: plan
        real(dp) :: y(2), block(2, 2)

        call ok(csparse_from_dense(A, lower))
        call ok(csparse_solve(CSPARSE_OP_N, 2d0, A, [2d0, 9d0], y))
        call expect(all(y == [2, 4]))
        call ok(csparse_solve(CSPARSE_OP_N, 1d0, A, lower, block))
        call expect(all(block == reshape([1, 0, 0, 1], [2, 2])))

        call ok(csparse_plan_solve(plan, CSPARSE_OP_N, A, y, y))
        call ok(csparse_plan_run(plan, 1d0, [2d0, 9d0], y=y))
        call expect(all(y == [1, 2]))
        call csparse_plan_destroy(plan)

        call ok(csparse_plan_product(plan, CSPARSE_OP_T, A, y, y))
        call ok(csparse_scale(A, [2d0, 2d0]))
        call ok(csparse_plan_refresh(plan))
        call ok(csparse_plan_run(plan, 1d0, [1d0, 10d0], 3d0, y))
        call expect(all(y == [27, 86]))
        call expect(len(csparse_plan_method(plan)) > 0)
        call expect(csparse_plan_bytes(plan) >= 0)
        call refused(csparse_plan_run(plan, 1d0, [1d0, 10d0], 0d0, y(:1)), 'y ')
        call csparse_plan_destroy(plan)
        call refused(csparse_plan_product(plan, CSPARSE_OP_N, A, y, y, &
                                          csparse_plan_options(threads=-1)), 'threads')
        call csparse_destroy(A)
    end subroutine

    subroutine reductions()
        type(csparse_matrix) :: A
        real(dp) :: sums(3), norm
        integer(long) :: stored(4)
        integer :: flags

        A = sample()
        call ok(csparse_reduce(sums, A, CSPARSE_REDUCE_SUM, CSPARSE_EACH_ROW))
        call ok(csparse_reduce(norm, A, CSPARSE_REDUCE_NORM_INF, CSPARSE_WHOLE_MATRIX))
        call ok(csparse_reduce(stored, A, CSPARSE_REDUCE_STORED, CSPARSE_EACH_COLUMN))
        call expect(all(sums == sum(dense, 2)) .and. norm == 12 .and. all(stored == [2, 1, 1, 1]))
        call refused(csparse_reduce(sums, A, CSPARSE_REDUCE_SUM, CSPARSE_EACH_COLUMN), 'expected 4')
        call csparse_destroy(A)

        call ok(csparse_from_dense(A, reshape([1d0, 2d0, 2.5d0, 1d0], [2, 2])))
        call ok(csparse_symmetry(flags, A))
        call expect(flags == CSPARSE_HAS_SYMMETRIC_PATTERN)
        call ok(csparse_symmetry(flags, A, 1d0))
        call expect(iand(flags, CSPARSE_IS_SYMMETRIC) /= 0)
        call csparse_destroy(A)
    end subroutine

    subroutine editing()
        type(csparse_matrix) :: A
        type(csparse_assembly) :: assembly

        A = sample()
        call ok(csparse_assembly_create(assembly, A, row_indices(5:1:-1), indices(5:1:-1)))
        call ok(csparse_assembly_run(assembly, 2*values(5:1:-1)))
        call refused(csparse_assembly_run(assembly, values(:4)), 'expected 5')
        call csparse_assembly_destroy(assembly)
        call refused(csparse_assembly_create(assembly, A, row_indices, indices(:4)), 'col_indices')
        call made(csparse_scale(A, col_factors=x), A, 2*dense*spread(x, 1, 3))
        A = sample()
        call made(csparse_scale(A, x(:3), x), A, dense*spread(x, 1, 3)*spread(x(:3), 2, 4))

        call ok(csparse_from_dense(A, lower))
        call refused(csparse_zero_rows(A, [1], 9.0), 'diagonal has the type f32, expected f64')
        call refused(csparse_zero_rows_and_cols(A, [1], 9), 'diagonal has the type i32')
        call refused(csparse_zero_rows(A, [0], 9d0), 'rows(1) is 0, expected 1 to 2')
        call made(csparse_zero_rows(A, [1], 9d0), A, reshape([9d0, 1d0, 0d0, 4d0], [2, 2]))
        call ok(csparse_from_dense(A, lower))
        call made(csparse_zero_rows(A, [1], 9d0, base=0), A, reshape([2d0, 0d0, 0d0, 9d0], [2, 2]))
        call ok(csparse_from_dense(A, lower))
        call made(csparse_zero_rows_and_cols(A, [1], 9d0, base=0), A, &
                  reshape([2d0, 0d0, 0d0, 9d0], [2, 2]))
        call ok(csparse_from_dense(A, lower))
        call made(csparse_zero_rows_and_cols(A, [1_long], 9d0), A, &
                  reshape([9d0, 0d0, 0d0, 4d0], [2, 2]))
    end subroutine

    ! Arrays with gaps are read and written where they are, and the gaps are left alone.
    subroutine sections()
        type :: node
            real(dp) :: x, y
        end type
        type(node), target :: nodes(5)
        real(dp), target :: grid(5, 8)
        integer, target :: o(4) = offsets, i(5) = indices
        type(csparse_matrix) :: A, B
        type(csparse_writer) :: file

        A = sample()
        grid = -1
        grid(1, ::2) = x
        call ok(csparse_spmv(CSPARSE_OP_N, 1d0, A, grid(1, ::2), 0d0, grid(2, 6:2:-2)))
        call expect(all(grid(2, 6:2:-2) == matmul(dense, x)) .and. count(grid /= -1) == 7)
        grid = -1
        call sum_rows(grid(3, ::3))
        call expect(all(grid(3, ::3) == sum(dense, 2)) .and. count(grid /= -1) == 3)
        call ok(csparse_reduce(grid(4, ::3), A, CSPARSE_REDUCE_SUM, CSPARSE_EACH_ROW))
        call expect(all(grid(4, ::3) == sum(dense, 2)) .and. count(grid /= -1) == 6)

        nodes = node(-1, -1)
        nodes(:4)%x = x
        call ok(csparse_spmv(CSPARSE_OP_N, 1d0, A, nodes(:4)%x, 0d0, nodes(:3)%y))
        call expect(all(nodes(:3)%y == matmul(dense, x)) .and. all(nodes(:4)%x == x))
        call ok(csparse_reduce(nodes(:3)%y, A, CSPARSE_REDUCE_SUM, CSPARSE_EACH_ROW))
        call expect(all(nodes(:3)%y == sum(dense, 2)) .and. all(nodes(:4)%x == x))
        call refused(csparse_csr_borrow(B, 3, 4, o, i, nodes%x), 'not contiguous')

        grid = 9
        call ok(csparse_to_dense(grid(::2, ::2), A))
        call expect(all(grid(::2, ::2) == dense) .and. count(grid /= 9) == 12)
        call made(csparse_from_dense(B, grid(::2, ::2)), B, dense)
        grid = 9
        call ok(csparse_to_dense(csparse_block(grid(2:4, ::2)), A))
        call expect(all(grid(2:4, ::2) == dense) .and. count(grid /= 9) == 12)
        call refused(csparse_to_dense(csparse_block(grid(::2, :4)), A), 'out is not contiguous')
        call refused(csparse_get_diagonal(csparse_host_vector(grid(1, :3)), A), &
                     'out is not contiguous')
        call refused(csparse_spmv(CSPARSE_OP_N, 1d0, A, csparse_host_vector(grid(1, :4)), 0d0, &
                                  csparse_host_vector(grid(:3, 8))), 'x is not contiguous')
        call refused(csparse_to_dense(csparse_block(grid(:3, 4:1:-1)), A), 'out is not contiguous')
        call ok(csparse_writer_open(file, 'a.csp'))
        call refused(csparse_writer_add_dense(file, csparse_host_vector(nodes%x)), 'not contiguous')
        call csparse_writer_destroy(file)
        call csparse_destroy(A)
    contains
        subroutine sum_rows(sums)
            real(dp), intent(inout) :: sums(:)

            call ok(csparse_reduce(sums, A, CSPARSE_REDUCE_SUM, CSPARSE_EACH_ROW))
        end subroutine
    end subroutine
end module

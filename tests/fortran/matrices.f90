! Making, viewing and rearranging matrices.
module matrices
    use, intrinsic :: iso_c_binding
    use support
    implicit none

contains

    subroutine texts()
        call expect(csparse_status_name(CSPARSE_TRUNCATED)//'.' == 'truncated.')
        call expect(csparse_type_name(CSPARSE_F64) == 'f64')
        call expect(csparse_type_size(CSPARSE_C64) == 8)
        call expect(csparse_format_name(csparse_format_of_path('A.mtx.gz   ')) == 'mtx.gz')
        call expect(len(csparse_format_name(-1)) == 0)
        call expect(iand(csparse_format_traits(CSPARSE_FORMAT_MTX), CSPARSE_TRAIT_TEXT) /= 0)
        call expect(verify(csparse_version(), '.0123456789') == 0)
        call expect(len(csparse_version()) >= 5)
        call expect(csparse_host_memory() > 0)
    end subroutine

    subroutine from_arrays()
        type(csparse_matrix) :: A
        type(csparse_info) :: info

        call made(csparse_csr_create(A, 3, 4, offsets, indices, values), A, dense)
        call made(csparse_csc_create(A, 4, 3, offsets, indices, values), A, transpose(dense))
        call made(csparse_csr_create(A, 3, 4, offsets - 1, indices - 1, values, base=0), A, dense)
        call made(csparse_csr_create(A, 3, 4, offsets, indices), A, merge(1d0, 0d0, dense /= 0))
        call made(csparse_csc_create(A, 4, 3, offsets - 1, indices - 1, base=0), A, &
                  merge(1d0, 0d0, transpose(dense) /= 0))
        call made(csparse_csr_create(A, 3, 4, [1, 1, 1, 1], indices(:0), values(:0)), A, 0*dense)
        call made(csparse_csr_create(A, 3, 4, int(offsets, long), indices, real(values)), A, dense)
        call made(csparse_csr_create(A, 3_long, 4_long, int(offsets, long), int(indices, long), &
                                     cmplx(values, kind=dp)), A, dense)
        call made(csparse_csr_create(A, 3, 4, offsets, indices, cmplx(real(values))), A, dense)
        call made(csparse_csr_create(A, 3, 4, offsets, indices, int(values)), A, dense)
        call made(csparse_csr_create(A, 3, 4, offsets, indices, int(values, long)), A, dense)
        call made(csparse_from_triplets(A, 3, 4, row_indices, indices, values), A, dense)
        call made(csparse_from_triplets(A, 3, 4, row_indices, indices), A, &
                  merge(1d0, 0d0, dense /= 0))
        call made(csparse_from_dense(A, int(dense, c_int8_t)), A, dense)
        call made(csparse_from_dense(A, int(dense, c_int16_t)), A, dense)
        call made(csparse_from_dense(A, logical(dense > 0, c_bool)), A, merge(1d0, 0d0, dense > 0))

        call ok(csparse_from_dense(A, dense))
        info = csparse_get_info(A)
        call expect(info%layout == CSPARSE_CSR .and. info%index_type == CSPARSE_I32)
        call expect(info%settings%base == 1 .and. info%nnz == 5)
        call csparse_destroy(A)
        call expect(.not. c_associated(A%handle))
        call csparse_destroy(A)

        call refused(csparse_csr_create(A, 4, 4, offsets, indices, values), &
                     'offsets has the size 4, expected 5')
        call refused(csparse_csc_create(A, 3, 4, offsets, indices, values), 'expected 5')
        call refused(csparse_csr_create(A, 3, 4, offsets, indices, values(:4)), &
                     'values has the size 4, expected 5')
        call refused(csparse_csr_create(A, 3, 4, offsets, indices(:4), values(:4)), &
                     'indices has the size 4, expected 5')
        call refused(csparse_from_triplets(A, 3, 4, row_indices, indices(:4), values), &
                     'col_indices')
        call refused(csparse_from_triplets(A, 3, 4, row_indices, indices, values(:4)), 'values')
        call expect(.not. c_associated(A%handle))
    end subroutine

    subroutine spare_room()
        integer, target :: o(4) = offsets, i(7) = [indices, 0, 0]
        real(dp), target :: v(7) = [values, 0d0, 0d0]
        type(csparse_matrix) :: A

        call refused(csparse_csr_create(A, 3, 4, o, i, v), &
                     'indices has the size 7, expected 5; pass indices(:nnz)')
        call refused(csparse_csc_create(A, 4, 3, int(o - 1, long), i - 1, base=0), 'indices(:nnz)')
        call refused(csparse_csr_borrow(A, 3, 4, o, i(:5), v), &
                     'values has the size 7, expected 5; pass values(:nnz)')
        call made(csparse_csr_borrow(A, 3, 4, o, i(:5), v(:5)), A, dense)
        ! A wrong base is not taken for spare room.
        call refused(csparse_csr_create(A, 3, 4, offsets - 1, indices - 1, values), 'offsets')
    end subroutine

    ! Passing such an array is a mistake in the program, which must not make a pattern.
    subroutine unallocated_values()
        integer, target :: o(4) = offsets, i(5) = indices
        real(dp), allocatable, target :: v(:)
        type(csparse_matrix) :: A

        allocate (v(5))
        deallocate (v)
        call refused(csparse_csr_create(A, 3, 4, o, i, v), 'values')
        call refused(csparse_csc_create(A, 4, 3, o, i, v), 'values')
        call refused(csparse_csr_borrow(A, 3, 4, o, i, v), 'values')
        call refused(csparse_csc_borrow(A, 4, 3, o, i, v), 'values')
        call refused(csparse_from_triplets(A, 3, 4, row_indices, i, v), 'values')
    end subroutine

    ! The forms that a device needs, here with the host's memory.
    subroutine from_addresses()
        integer, target :: o(4) = offsets, i(5) = indices, r(5) = row_indices
        real(dp), target :: v(5) = values, copied(5), d(3, 4) = dense
        type(csparse_matrix) :: A
        type(csparse_arrays) :: arrays
        type(csparse_place) :: place
        type(csparse_dense) :: view

        arrays = csparse_arrays(3, 4, 5, c_loc(o), c_loc(i), c_loc(v), CSPARSE_I32, CSPARSE_I32, &
                                CSPARSE_F64)
        call made(csparse_csr_create(A, arrays), A, dense)
        call made(csparse_from_triplets(A, csparse_triplets(3, 4, 5, c_loc(r), c_loc(i), c_loc(v), &
                                                            CSPARSE_I32, CSPARSE_F64)), A, dense)
        call made(csparse_from_dense(A, csparse_block(CSPARSE_F64, c_loc(d), 3_long, 4_long)), A, &
                  dense)
        call ok(csparse_csr_borrow(A, arrays))
        arrays = csparse_get_arrays(A)
        call expect(c_associated(arrays%indices, c_loc(i)))
        call expect(c_associated(csparse_mutable_values(A), c_loc(v)))
        call ok(csparse_get_values_async(c_loc(copied), A))
        copied = 2*copied
        call made(csparse_set_values_async(A, c_loc(copied)), A, 2*dense)

        place = csparse_cuda(3)
        view = csparse_vector(CSPARSE_F64, c_loc(v), 5_long, place)
        call expect(view%place%memory == CSPARSE_CUDA_ENUM .and. view%place%device == 3)
        place = csparse_host()
        view = csparse_host_vector(CSPARSE_F64, c_loc(v), 5_long)
        call expect(place%memory == CSPARSE_HOST_ENUM .and. view%rows == 5)
    end subroutine

    subroutine count_release(context) bind(c)
        type(c_ptr), value :: context
        integer, pointer :: releases

        call c_f_pointer(context, releases)
        releases = releases + 1
    end subroutine

    subroutine borrowing()
        integer, target :: o(4) = offsets, i(5) = indices, releases = 0
        real(dp), target :: v(5) = values, wide(10) = 1
        type(csparse_matrix) :: A

        call ok(csparse_csr_borrow(A, 3, 4, o, i, v))
        v = 2*v
        call made(CSPARSE_OK, A, 2*dense)
        call made(csparse_csr_borrow(A, 3, 4, o, i), A, merge(1d0, 0d0, dense /= 0))
        call made(csparse_csc_borrow(A, 4, 3, o, i), A, merge(1d0, 0d0, transpose(dense) /= 0))
        call made(csparse_csc_borrow(A, 4, 3, o, i, v, release=count_release, &
                                     context=c_loc(releases)), A, 2*transpose(dense))
        call expect(releases == 1)
        call refused(csparse_csr_borrow(A, 3, 4, o, i, wide(::2)), 'values is not contiguous')
        call refused(csparse_csr_borrow(A, 3, 4, o, i(5:1:-1), v), 'indices is not contiguous')
    end subroutine

    subroutine as_arrays()
        integer, pointer :: o(:), i(:)
        integer(long), pointer :: long_offsets(:)
        real(dp), pointer :: v(:)
        real, pointer :: narrow(:)
        real(dp) :: copied(6)
        type(csparse_matrix) :: A

        A = sample()
        call ok(csparse_get_arrays(A, o, i, v))
        call expect(all(o == offsets) .and. all(i == indices) .and. all(v == values))
        call ok(csparse_mutable_values(A, v))
        v = -v
        call ok(csparse_get_values_async(copied(:5), A))
        call expect(all(copied(:5) == -values))
        call ok(csparse_set_values_async(A, 3*values))

        call refused(csparse_get_arrays(A, long_offsets, i), 'offsets has the type i64')
        call refused(csparse_get_arrays(A, o, i, narrow), 'values has the type f32, expected f64')
        call expect(.not. (associated(o) .or. associated(i) .or. associated(narrow)))
        call refused(csparse_mutable_values(A, narrow), 'f32')
        call refused(csparse_get_values_async(copied(:4), A), 'size 4, expected 5')
        call refused(csparse_set_values_async(A, copied), 'size 6, expected 5')
        call made(CSPARSE_OK, A, 3*dense)
        call refused(csparse_get_arrays(A, o, i, v), 'matrix is NULL')

        call ok(csparse_from_dense(A, 0*dense, CSPARSE_CSC, base=0))
        call refused(csparse_get_arrays(A, o, i, v), 'the base 0, expected 1')
        call ok(csparse_get_arrays(A, o, i, v, base=0, layout=CSPARSE_CSC))
        call expect(size(o) == 5 .and. associated(v) .and. size(v) == 0)
        call csparse_destroy(A)
    end subroutine

    subroutine layouts_and_kinds()
        integer, parameter :: kinds(3) = [CSPARSE_SYMMETRIC, CSPARSE_HERMITIAN, CSPARSE_TRIANGULAR]
        character(10), parameter :: names(3) = ['SYMMETRIC ', 'HERMITIAN ', 'TRIANGULAR']
        integer, pointer :: o(:), i(:)
        complex(dp), pointer :: v(:)
        type(csparse_matrix) :: A
        integer :: k

        call ok(csparse_csc_create(A, 4, 3, offsets, indices))
        call refused(csparse_get_arrays(A, o, i), 'the layout CSC; pass layout=CSPARSE_CSC')
        call ok(csparse_get_arrays(A, o, i, layout=CSPARSE_CSC))
        call csparse_destroy(A)

        call ok(csparse_csr_create(A, 1, 1, [1, 2], [1], [(1d0, 0d0)]))
        call refused(csparse_get_arrays(A, o, i, v, layout=CSPARSE_CSC), 'layout=CSPARSE_CSR')
        call refused(csparse_get_arrays(A, o, i, v, kind=kinds(1)), 'kind=CSPARSE_GENERAL')
        do k = 1, 3
            call ok(csparse_set_settings(A, csparse_settings(kind=kinds(k))))
            call ok(csparse_get_arrays(A, o, i, v, kind=kinds(k)))
            call refused(csparse_get_arrays(A, o, i, v), 'pass kind=CSPARSE_'//trim(names(k)))
            call expect(index(csparse_last_error(), 'csparse_expand') > 0)
            call expect(.not. (associated(o) .or. associated(i) .or. associated(v)))
        end do
        call csparse_destroy(A)
    end subroutine

    subroutine rearranging()
        type(csparse_matrix) :: A, B, blocks(2, 3)
        real(dp) :: stacked(6, 12), diagonal(3)
        logical :: answer

        A = sample()
        call ok(csparse_validate(answer, A))
        call expect(answer)
        call ok(csparse_validate(matrix=A))
        call ok(csparse_copy(B, A))
        call ok(csparse_equal(answer, A, B))
        call expect(answer)
        call ok(csparse_set_settings(B, csparse_settings(kind=CSPARSE_TRIANGULAR)))
        call ok(csparse_equal(answer, A, B))
        call expect(.not. answer)
        call csparse_destroy(B)

        call made(csparse_copy_shareable(B, A), B, dense)
        call made(csparse_convert(B, A, CSPARSE_CSC), B, dense)
        call made(csparse_transpose(B, A), B, transpose(dense))
        call made(csparse_canonicalize(B, A), B, dense)
        call made(csparse_expand(B, A), B, dense)
        call made(csparse_cast(B, A), B, dense)
        call made(csparse_slice(B, A, 1_long, 3_long, 0_long, 2_long), B, dense(2:3, 1:2))
        call made(csparse_triangle(B, A, CSPARSE_LOWER), B, &
                  dense*reshape([1, 1, 1, 0, 1, 1, 0, 0, 1, 0, 0, 0], [3, 4]))
        call made(csparse_select(B, A), B, dense)
        call made(csparse_select(B, A, [3, 1]), B, dense([3, 1], :))
        call made(csparse_select(B, A, indices(:0)), B, dense(:0, :))
        call made(csparse_select(B, A, cols=[4_long]), B, dense(:, [4]))
        call made(csparse_select(B, A, cols=[3_long], base=0), B, dense(:, [4]))
        call made(csparse_select(B, A, [3, 1], [4, 1]), B, dense([3, 1], [4, 1]))
        call made(csparse_select(B, A, [2, 0], [3, 0], base=0), B, dense([3, 1], [4, 1]))
        call refused(csparse_select(B, A, [1, 0]), 'rows(2) is 0, expected 1 to 3')
        call refused(csparse_select(B, A, [0], [4], base=0), 'cols(1) is 4, expected 0 to 3')
        call refused(csparse_select(B, A, [2], base=2), 'base is 2, expected 0 or 1')
        call refused(csparse_select(B, csparse_matrix(), [1]), 'matrix is NULL')
        call ok(csparse_get_diagonal(diagonal, A))
        call expect(all(diagonal == [2, 0, 0]))
        call refused(csparse_get_diagonal(diagonal(:2), A), '2 x 1, expected 3 x 1')
        call refused(csparse_to_dense(stacked(:4, :3), A), '4 x 3, expected 3 x 4')

        blocks(1, 1:2) = A
        blocks(2, 3) = A
        stacked = 0
        stacked(:3, :4) = dense
        stacked(:3, 5:8) = dense
        stacked(4:, 9:) = dense
        call made(csparse_stack(B, blocks), B, stacked)
        call csparse_destroy(A)
    end subroutine

    subroutine other_libraries()
        type(csparse_matrix) :: A, B
        type(c_ptr) :: tensors(0:2), descriptor
        integer :: k, count, status

        A = sample()
        do k = CSPARSE_ARRAY_OFFSETS, CSPARSE_ARRAY_VALUES
            call ok(csparse_to_dlpack(tensors(k), A, k))
        end do
        call made(csparse_from_dlpack(B, CSPARSE_CSR, 3_long, 4_long, 1, tensors(0), tensors(1), &
                                      tensors(2)), B, dense)
        do k = CSPARSE_ARRAY_OFFSETS, CSPARSE_ARRAY_VALUES
            call ok(csparse_to_dlpack_legacy(tensors(k), A, k))
        end do
        call made(csparse_from_dlpack_legacy(B, CSPARSE_CSR, 3_long, 4_long, 1, tensors(0), &
                                             tensors(1), tensors(2)), B, dense)
        call refused(csparse_msgpack_pack(A, c_null_ptr), 'packer is NULL')
        call refused(csparse_msgpack_unpack(B, c_null_ptr), 'value is NULL')
        call expect(csparse_create_spmat_descr(descriptor, A) /= CSPARSE_OK)
        call expect(.not. c_associated(descriptor))
        call expect(.not. c_associated(csparse_mat_descr(B)))
        status = csparse_device_count(count)
        call expect(status == CSPARSE_OK .eqv. count > 0)
        call csparse_destroy(A)
    end subroutine
end module

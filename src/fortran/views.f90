! Fortran arrays of any type as C sees them.
!
! A wrapper whose array is needed only during the call declares it contiguous, so the compiler
! copies a section in and out. One whose address outlives the call declares it a pointer with
! intent(in), which the compiler never copies and which takes only a target.
module csparse_views
    use csparse_checks
    use csparse_constants
    use csparse_defaults
    use csparse_prototypes
    implicit none
    private
    public :: view_of, form_of, lasting_view, address_of, nonnull, make_arrays, make_triplets, &
              make_list

    type(csparse_dense), parameter, public :: no_values = csparse_dense(type=CSPARSE_PATTERN)

    ! The leading dimension of a view that has gaps. refusal.c knows it in C's messages.
    integer(c_int64_t), parameter :: has_gaps = -huge(0_c_int64_t)

contains

    ! A view without data. A scalar is 1 x 1, and the dimensions after the first make the columns.
    type(csparse_dense) function form_of(type, array) result(view)
        integer(c_int), intent(in) :: type
        type(*), intent(in) :: array(..)
        integer(c_int64_t) :: extents(15)

        extents = 1
        extents(:rank(array)) = shape(array, c_int64_t)
        view = csparse_dense(c_null_ptr, extents(1), product(extents(2:)), extents(1), type)
    end function

    ! Of a contiguous array.
    type(csparse_dense) function view_of(type, array) result(view)
        integer(c_int), intent(in) :: type
        type(*), intent(in), target :: array(..)

        view = form_of(type, array)
        view%data = address_of(array)
    end function

    type(c_ptr) function address_of(array) result(address)
        type(*), intent(in), target :: array(..)

        address = c_null_ptr
        if (size(array, kind=c_int64_t) > 0) address = c_loc(array)
    end function

    ! C has NULL for an array with no elements, but a pointer to an empty array must be associated.
    type(c_ptr) function nonnull(address)
        type(c_ptr), intent(in) :: address
        complex(c_double), save, target :: nothing

        nonnull = c_loc(nothing)
        if (c_associated(address)) nonnull = address
    end function

    ! Of an array that may have gaps, from the addresses of its elements (1, 1), (2, 1) and (1, 2),
    ! as far as it has them. If C cannot describe it, the view is one that calls refuse.
    type(csparse_dense) function lasting_view(type, rows, cols, first, below, beside) result(view)
        integer(c_int), intent(in) :: type
        integer(c_int64_t), intent(in) :: rows, cols
        type(c_ptr), intent(in) :: first, below, beside
        integer(c_int64_t) :: bytes, step

        view = csparse_dense(c_null_ptr, rows, cols, has_gaps, type)
        bytes = csparse_type_size(type)
        if (rows > 1 .and. distance(below) /= bytes) return
        step = rows*bytes
        if (cols > 1) step = distance(beside)
        if (step < rows*bytes .or. mod(step, bytes) /= 0) return
        view%leading = step/bytes
        view%data = first
    contains
        integer(c_int64_t) function distance(to)
            type(c_ptr), intent(in) :: to

            distance = transfer(to, 0_c_intptr_t) - transfer(first, 0_c_intptr_t)
        end function
    end function

    ! Of a contiguous vector of i32 or i64 on the host.
    integer(c_int64_t) function element(view, at)
        type(csparse_dense), intent(in) :: view
        integer(c_int64_t), intent(in) :: at
        integer(c_int32_t), pointer :: narrow(:)
        integer(c_int64_t), pointer :: wide(:)

        if (view%type == CSPARSE_I32) then
            call c_f_pointer(view%data, narrow, [view%rows])
            element = narrow(at)
        else
            call c_f_pointer(view%data, wide, [view%rows])
            element = wide(at)
        end if
    end function

    subroutine check_vector(status, name, view, length, advice)
        integer(c_int), intent(inout) :: status
        character(*), intent(in) :: name
        type(csparse_dense), intent(in) :: view
        integer(c_int64_t), intent(in) :: length
        character(*), intent(in), optional :: advice

        if (view%type == CSPARSE_PATTERN) return
        call check_length(status, name, view%rows, length, advice)
        if (view%leading == has_gaps) &
            call refuse(status, name//' is not contiguous, so it cannot be borrowed')
        if (length > 0 .and. .not. c_associated(view%data)) &
            call refuse(status, name//' is not allocated')
    end subroutine

    integer(c_int) function make_arrays(out, layout, extents, offsets, indices, values, base) &
        result(status)
        type(csparse_arrays), intent(out) :: out
        integer(c_int), intent(in) :: layout
        integer(c_int64_t), intent(in) :: extents(2)
        type(csparse_dense), intent(in) :: offsets, indices, values
        integer(c_int), intent(in), optional :: base
        integer(c_int64_t) :: nnz, last

        status = CSPARSE_OK
        call check_vector(status, 'offsets', offsets, &
                          extents(merge(1, 2, layout == CSPARSE_CSR)) + 1)
        nnz = indices%rows
        if (status == CSPARSE_OK .and. offsets%rows > 0) then
            ! Offsets that start elsewhere or fall say nothing about nnz, and C names their fault.
            last = element(offsets, offsets%rows)
            if (element(offsets, 1_c_int64_t) == given(base, 1) .and. last >= given(base, 1)) &
                nnz = last - given(base, 1)
        end if
        call check_vector(status, 'indices', indices, nnz, 'pass indices(:nnz)')
        call check_vector(status, 'values', values, nnz, 'pass values(:nnz)')
        out = csparse_arrays(extents(1), extents(2), indices%rows, offsets%data, indices%data, &
                             values%data, offsets%type, indices%type, values%type, given(base, 1))
    end function

    integer(c_int) function make_triplets(out, extents, row_indices, col_indices, values, base) &
        result(status)
        type(csparse_triplets), intent(out) :: out
        integer(c_int64_t), intent(in) :: extents(2)
        type(csparse_dense), intent(in) :: row_indices, col_indices, values
        integer(c_int), intent(in), optional :: base

        status = CSPARSE_OK
        call check_vector(status, 'col_indices', col_indices, row_indices%rows)
        call check_vector(status, 'values', values, row_indices%rows)
        out = csparse_triplets(extents(1), extents(2), row_indices%rows, row_indices%data, &
                               col_indices%data, values%data, row_indices%type, values%type, &
                               given(base, 1))
    end function

    ! Copies a list of A's rows or columns that counts from `base` to one that counts from 0. It is
    ! checked here, because C's message would have other numbers than the caller's.
    subroutine make_list(status, out, name, list, A, base)
        integer(c_int), intent(inout) :: status
        integer(c_int64_t), allocatable, intent(out) :: out(:)
        character(4), intent(in) :: name ! 'rows' or 'cols'
        type(csparse_dense), intent(in) :: list
        type(csparse_matrix), intent(in) :: A
        integer(c_int), intent(in), optional :: base
        type(csparse_info) :: info
        integer(c_int64_t) :: first, last, i
        integer :: failure
        character(150) :: why

        first = given(base, 1)
        if (first /= 0 .and. first /= 1) then
            write (why, '(a, i0, a)') 'base is ', first, ', expected 0 or 1'
            call refuse(status, why)
        end if
        if (.not. c_associated(A%handle)) call refuse(status, 'matrix is NULL')
        call check_vector(status, name, list, list%rows)
        if (status /= CSPARSE_OK) return
        allocate (out(list%rows), stat=failure)
        call check_allocation(status, failure)
        if (status /= CSPARSE_OK) return

        info = csparse_get_info(A)
        last = merge(info%rows, info%cols, name == 'rows') - 1 + first
        do i = 1, list%rows
            out(i) = element(list, i)
            if (out(i) < first .or. out(i) > last) then
                write (why, '(a, 4(a, i0))') name, '(', i, ') is ', out(i), ', expected ', first, &
                    ' to ', last
                call refuse(status, why)
                return
            end if
            out(i) = out(i) - first
        end do
    end subroutine
end module

! The calls of libcsparse as C declares them. One that suits Fortran as it is has its own name, and
! one that needs a wrapper starts with c_.
module csparse_prototypes
    use csparse_mirrors
    implicit none

    ! <csparse/types.h>
    interface
        type(csparse_place) function c_host(stream) bind(c, name='csparse_host')
            import
            type(c_ptr), value :: stream
        end function

        type(csparse_place) function c_cuda(device, stream) bind(c, name='csparse_cuda')
            import
            integer(c_int), value :: device
            type(c_ptr), value :: stream
        end function

        integer(c_int) function csparse_device_count(count) bind(c)
            import
            integer(c_int), intent(out) :: count
        end function

        integer(c_int64_t) function csparse_host_memory() bind(c)
            import
        end function

        type(c_ptr) function c_last_error() bind(c, name='csparse_last_error')
            import
        end function

        integer(c_int) function csparse_last_errno() bind(c)
            import
        end function

        type(c_ptr) function c_status_name(status) bind(c, name='csparse_status_name')
            import
            integer(c_int), value :: status
        end function

        type(c_ptr) function c_type_name(type) bind(c, name='csparse_type_name')
            import
            integer(c_int), value :: type
        end function

        integer(c_size_t) function csparse_type_size(type) bind(c)
            import
            integer(c_int), value :: type
        end function

        type(c_ptr) function c_version() bind(c, name='csparse_version')
            import
        end function

        subroutine csparse_free(bytes) bind(c)
            import
            type(c_ptr), value :: bytes
        end subroutine
    end interface

    ! <csparse/matrix.h>
    interface
        integer(c_int) function c_csr_create(out, arrays, place) bind(c, name='csparse_csr_create')
            import
            type(csparse_matrix), intent(out) :: out
            type(csparse_arrays), intent(in) :: arrays
            type(csparse_place), value :: place
        end function

        integer(c_int) function c_csc_create(out, arrays, place) bind(c, name='csparse_csc_create')
            import
            type(csparse_matrix), intent(out) :: out
            type(csparse_arrays), intent(in) :: arrays
            type(csparse_place), value :: place
        end function

        integer(c_int) function c_csr_borrow(out, arrays, release, context) &
            bind(c, name='csparse_csr_borrow')
            import
            type(csparse_matrix), intent(out) :: out
            type(csparse_arrays), intent(in) :: arrays
            type(c_funptr), value :: release
            type(c_ptr), value :: context
        end function

        integer(c_int) function c_csc_borrow(out, arrays, release, context) &
            bind(c, name='csparse_csc_borrow')
            import
            type(csparse_matrix), intent(out) :: out
            type(csparse_arrays), intent(in) :: arrays
            type(c_funptr), value :: release
            type(c_ptr), value :: context
        end function

        subroutine c_destroy(matrix) bind(c, name='csparse_destroy')
            import
            type(csparse_matrix), value :: matrix
        end subroutine

        type(csparse_info) function csparse_get_info(matrix) bind(c)
            import
            type(csparse_matrix), value :: matrix
        end function

        type(csparse_arrays) function c_get_arrays(matrix) bind(c, name='csparse_get_arrays')
            import
            type(csparse_matrix), value :: matrix
        end function

        type(c_ptr) function c_mutable_values(matrix) bind(c, name='csparse_mutable_values')
            import
            type(csparse_matrix), value :: matrix
        end function

        integer(c_int) function csparse_set_settings(matrix, settings) bind(c)
            import
            type(csparse_matrix), value :: matrix
            type(csparse_settings), value :: settings
        end function

        integer(c_int) function c_validate(canonical, matrix, stream) &
            bind(c, name='csparse_validate')
            import
            integer(c_int), intent(out), optional :: canonical
            type(csparse_matrix), value :: matrix
            type(c_ptr), value :: stream
        end function

        integer(c_int) function c_copy(out, matrix, place) bind(c, name='csparse_copy')
            import
            type(csparse_matrix), intent(out) :: out
            type(csparse_matrix), value :: matrix
            type(csparse_place), value :: place
        end function

        integer(c_int) function c_equal(equal, a, b, stream) bind(c, name='csparse_equal')
            import
            integer(c_int), intent(out) :: equal
            type(csparse_matrix), value :: a, b
            type(c_ptr), value :: stream
        end function

        integer(c_int) function c_set_values_async(matrix, values, place) &
            bind(c, name='csparse_set_values_async')
            import
            type(csparse_matrix), value :: matrix
            type(c_ptr), value :: values
            type(csparse_place), value :: place
        end function

        integer(c_int) function c_get_values_async(values, matrix, place) &
            bind(c, name='csparse_get_values_async')
            import
            type(c_ptr), value :: values
            type(csparse_matrix), value :: matrix
            type(csparse_place), value :: place
        end function
    end interface

    ! <csparse/dense.h>
    interface
        type(csparse_dense) function c_host_vector(type, data, length) &
            bind(c, name='csparse_host_vector')
            import
            integer(c_int), value :: type
            type(c_ptr), value :: data
            integer(c_int64_t), value :: length
        end function

        type(csparse_dense) function c_vector(type, data, length, place) &
            bind(c, name='csparse_vector')
            import
            integer(c_int), value :: type
            type(c_ptr), value :: data
            integer(c_int64_t), value :: length
            type(csparse_place), value :: place
        end function

        type(csparse_dense) function c_block(type, data, rows, cols, order, place) &
            bind(c, name='csparse_block')
            import
            integer(c_int), value :: type, order
            type(c_ptr), value :: data
            integer(c_int64_t), value :: rows, cols
            type(csparse_place), value :: place
        end function
    end interface

    ! <csparse/structure.h>
    interface
        integer(c_int) function c_from_triplets(out, triplets, layout, place) &
            bind(c, name='csparse_from_triplets')
            import
            type(csparse_matrix), intent(out) :: out
            type(csparse_triplets), intent(in) :: triplets
            integer(c_int), value :: layout
            type(csparse_place), value :: place
        end function

        integer(c_int) function c_from_dense(out, dense, layout, index_type, base, stream) &
            bind(c, name='csparse_from_dense')
            import
            type(csparse_matrix), intent(out) :: out
            type(csparse_dense), value :: dense
            integer(c_int), value :: layout, index_type, base
            type(c_ptr), value :: stream
        end function

        integer(c_int) function c_to_dense(out, matrix, stream) bind(c, name='csparse_to_dense')
            import
            type(csparse_dense), value :: out
            type(csparse_matrix), value :: matrix
            type(c_ptr), value :: stream
        end function

        integer(c_int) function c_get_diagonal(out, matrix, stream) &
            bind(c, name='csparse_get_diagonal')
            import
            type(csparse_dense), value :: out
            type(csparse_matrix), value :: matrix
            type(c_ptr), value :: stream
        end function

        integer(c_int) function c_convert(out, matrix, layout, stream) &
            bind(c, name='csparse_convert')
            import
            type(csparse_matrix), intent(out) :: out
            type(csparse_matrix), value :: matrix
            integer(c_int), value :: layout
            type(c_ptr), value :: stream
        end function

        integer(c_int) function c_transpose(out, matrix, op, stream) &
            bind(c, name='csparse_transpose')
            import
            type(csparse_matrix), intent(out) :: out
            type(csparse_matrix), value :: matrix
            integer(c_int), value :: op
            type(c_ptr), value :: stream
        end function

        integer(c_int) function c_canonicalize(out, matrix, stream) &
            bind(c, name='csparse_canonicalize')
            import
            type(csparse_matrix), intent(out) :: out
            type(csparse_matrix), value :: matrix
            type(c_ptr), value :: stream
        end function

        integer(c_int) function c_expand(out, matrix, stream) bind(c, name='csparse_expand')
            import
            type(csparse_matrix), intent(out) :: out
            type(csparse_matrix), value :: matrix
            type(c_ptr), value :: stream
        end function

        integer(c_int) function c_slice(out, matrix, first_row, end_row, first_col, end_col, &
                                        stream) bind(c, name='csparse_slice')
            import
            type(csparse_matrix), intent(out) :: out
            type(csparse_matrix), value :: matrix
            integer(c_int64_t), value :: first_row, end_row, first_col, end_col
            type(c_ptr), value :: stream
        end function

        integer(c_int) function c_triangle(out, matrix, fill, k, stream) &
            bind(c, name='csparse_triangle')
            import
            type(csparse_matrix), intent(out) :: out
            type(csparse_matrix), value :: matrix
            integer(c_int), value :: fill
            integer(c_int64_t), value :: k
            type(c_ptr), value :: stream
        end function

        integer(c_int) function c_select(out, matrix, rows, cols, stream) &
            bind(c, name='csparse_select')
            import
            type(csparse_matrix), intent(out) :: out
            type(csparse_matrix), value :: matrix
            type(csparse_dense), intent(in), optional :: rows, cols
            type(c_ptr), value :: stream
        end function

        integer(c_int) function c_stack(out, blocks, block_rows, block_cols, stream) &
            bind(c, name='csparse_stack')
            import
            type(csparse_matrix), intent(out) :: out
            type(csparse_matrix), intent(in) :: blocks(*)
            integer(c_int64_t), value :: block_rows, block_cols
            type(c_ptr), value :: stream
        end function

        integer(c_int) function c_cast(out, matrix, offset_type, index_type, value_type, stream) &
            bind(c, name='csparse_cast')
            import
            type(csparse_matrix), intent(out) :: out
            type(csparse_matrix), value :: matrix
            integer(c_int), value :: offset_type, index_type, value_type
            type(c_ptr), value :: stream
        end function
    end interface

    ! <csparse/edit.h>
    interface
        integer(c_int) function c_assembly_create(out, A, positions, stream) &
            bind(c, name='csparse_assembly_create')
            import
            type(csparse_assembly), intent(out) :: out
            type(csparse_matrix), value :: A
            type(csparse_triplets), intent(in) :: positions
            type(c_ptr), value :: stream
        end function

        integer(c_int) function c_assembly_run(assembly, values, stream) &
            bind(c, name='csparse_assembly_run')
            import
            type(csparse_assembly), value :: assembly
            type(csparse_dense), value :: values
            type(c_ptr), value :: stream
        end function

        subroutine c_assembly_destroy(assembly) bind(c, name='csparse_assembly_destroy')
            import
            type(csparse_assembly), value :: assembly
        end subroutine

        integer(c_int) function c_zero_rows(A, rows, diagonal, stream) &
            bind(c, name='csparse_zero_rows')
            import
            type(csparse_matrix), value :: A
            type(csparse_dense), value :: rows
            type(c_ptr), value :: diagonal, stream
        end function

        integer(c_int) function c_zero_rows_and_cols(A, rows, diagonal, stream) &
            bind(c, name='csparse_zero_rows_and_cols')
            import
            type(csparse_matrix), value :: A
            type(csparse_dense), value :: rows
            type(c_ptr), value :: diagonal, stream
        end function

        integer(c_int) function c_scale(A, row_factors, col_factors, stream) &
            bind(c, name='csparse_scale')
            import
            type(csparse_matrix), value :: A
            type(csparse_dense), intent(in), optional :: row_factors, col_factors
            type(c_ptr), value :: stream
        end function
    end interface

    ! <csparse/reduce.h>
    interface
        integer(c_int) function c_reduce(out, matrix, reduction, axis, stream) &
            bind(c, name='csparse_reduce')
            import
            type(csparse_dense), value :: out
            type(csparse_matrix), value :: matrix
            integer(c_int), value :: reduction, axis
            type(c_ptr), value :: stream
        end function

        integer(c_int) function c_symmetry(out, matrix, tolerance, stream) &
            bind(c, name='csparse_symmetry')
            import
            integer(c_int), intent(out) :: out
            type(csparse_matrix), value :: matrix
            real(c_double), value :: tolerance
            type(c_ptr), value :: stream
        end function
    end interface

    ! <csparse/compute.h>
    interface
        integer(c_int) function c_spmv(op, alpha, A, x, beta, y, stream) &
            bind(c, name='csparse_spmv')
            import
            integer(c_int), value :: op
            type(c_ptr), value :: alpha, beta, stream
            type(csparse_matrix), value :: A
            type(csparse_dense), value :: x, y
        end function

        integer(c_int) function c_spmm(op, alpha, A, x, beta, y, stream) &
            bind(c, name='csparse_spmm')
            import
            integer(c_int), value :: op
            type(c_ptr), value :: alpha, beta, stream
            type(csparse_matrix), value :: A
            type(csparse_dense), value :: x, y
        end function

        integer(c_int) function c_solve(op, alpha, A, x, y, stream) bind(c, name='csparse_solve')
            import
            integer(c_int), value :: op
            type(c_ptr), value :: alpha, stream
            type(csparse_matrix), value :: A
            type(csparse_dense), value :: x, y
        end function

        integer(c_int) function c_add(out, alpha, A, beta, B, stream) bind(c, name='csparse_add')
            import
            type(csparse_matrix), intent(out) :: out
            type(c_ptr), value :: alpha, beta, stream
            type(csparse_matrix), value :: A, B
        end function

        integer(c_int) function c_spgemm(out, A, B, stream) bind(c, name='csparse_spgemm')
            import
            type(csparse_matrix), intent(out) :: out
            type(csparse_matrix), value :: A, B
            type(c_ptr), value :: stream
        end function

        integer(c_int) function c_plan_product(out, op, A, x, y, options) &
            bind(c, name='csparse_plan_product')
            import
            type(csparse_plan), intent(out) :: out
            integer(c_int), value :: op
            type(csparse_matrix), value :: A
            type(csparse_dense), value :: x, y
            type(c_plan_options), intent(in), optional :: options
        end function

        integer(c_int) function c_plan_solve(out, op, A, x, y, options) &
            bind(c, name='csparse_plan_solve')
            import
            type(csparse_plan), intent(out) :: out
            integer(c_int), value :: op
            type(csparse_matrix), value :: A
            type(csparse_dense), value :: x, y
            type(c_plan_options), intent(in), optional :: options
        end function

        integer(c_int) function c_plan_run(plan, alpha, x, beta, y, stream) &
            bind(c, name='csparse_plan_run')
            import
            type(csparse_plan), value :: plan
            type(c_ptr), value :: alpha, beta, stream
            type(csparse_dense), value :: x, y
        end function

        integer(c_int) function c_plan_refresh(plan, stream) bind(c, name='csparse_plan_refresh')
            import
            type(csparse_plan), value :: plan
            type(c_ptr), value :: stream
        end function

        type(c_ptr) function c_plan_method(plan) bind(c, name='csparse_plan_method')
            import
            type(csparse_plan), value :: plan
        end function

        integer(c_int64_t) function csparse_plan_bytes(plan) bind(c)
            import
            type(csparse_plan), value :: plan
        end function

        subroutine c_plan_destroy(plan) bind(c, name='csparse_plan_destroy')
            import
            type(csparse_plan), value :: plan
        end subroutine
    end interface

    ! <csparse/io.h>
    interface
        type(c_ptr) function c_format_name(format) bind(c, name='csparse_format_name')
            import
            integer(c_int), value :: format
        end function

        integer(c_int) function csparse_format_traits(format) bind(c)
            import
            integer(c_int), value :: format
        end function

        integer(c_int) function c_format_of_path(path) bind(c, name='csparse_format_of_path')
            import
            character(kind=c_char), intent(in) :: path(*)
        end function

        integer(c_int) function c_load(out, path, options) bind(c, name='csparse_load')
            import
            type(csparse_matrix), intent(out) :: out
            character(kind=c_char), intent(in) :: path(*)
            type(c_read_options), intent(in), optional :: options
        end function

        integer(c_int) function c_save(matrix, path, options) bind(c, name='csparse_save')
            import
            type(csparse_matrix), value :: matrix
            character(kind=c_char), intent(in) :: path(*)
            type(c_write_options), intent(in), optional :: options
        end function

        integer(c_int) function c_peek(out, path, options) bind(c, name='csparse_peek')
            import
            type(csparse_info), intent(out) :: out
            character(kind=c_char), intent(in) :: path(*)
            type(c_read_options), intent(in), optional :: options
        end function

        integer(c_int) function c_verify(path, options) bind(c, name='csparse_verify')
            import
            character(kind=c_char), intent(in) :: path(*)
            type(c_read_options), intent(in), optional :: options
        end function

        integer(c_int) function c_recv(out, fd, options) bind(c, name='csparse_recv')
            import
            type(csparse_matrix), intent(out) :: out
            integer(c_int), value :: fd
            type(c_read_options), intent(in), optional :: options
        end function

        integer(c_int) function c_send(matrix, fd, options) bind(c, name='csparse_send')
            import
            type(csparse_matrix), value :: matrix
            integer(c_int), value :: fd
            type(c_write_options), intent(in), optional :: options
        end function

        integer(c_int) function c_deserialize(out, bytes, size, options) &
            bind(c, name='csparse_deserialize')
            import
            type(csparse_matrix), intent(out) :: out
            type(c_ptr), value :: bytes
            integer(c_size_t), value :: size
            type(c_read_options), intent(in), optional :: options
        end function

        integer(c_int) function c_serialize(matrix, bytes, size, options) &
            bind(c, name='csparse_serialize')
            import
            type(csparse_matrix), value :: matrix
            type(c_ptr), intent(out) :: bytes
            integer(c_size_t), intent(out) :: size
            type(c_write_options), intent(in), optional :: options
        end function

        integer(c_int) function c_serialize_into(matrix, bytes, capacity, size, options) &
            bind(c, name='csparse_serialize_into')
            import
            type(csparse_matrix), value :: matrix
            type(c_ptr), value :: bytes
            integer(c_size_t), value :: capacity
            integer(c_size_t), intent(out) :: size
            type(c_write_options), intent(in), optional :: options
        end function

        integer(c_int) function c_read(out, read, context, options) bind(c, name='csparse_read')
            import
            type(csparse_matrix), intent(out) :: out
            type(c_funptr), value :: read
            type(c_ptr), value :: context
            type(c_read_options), intent(in), optional :: options
        end function

        integer(c_int) function c_write(matrix, write, context, options) &
            bind(c, name='csparse_write')
            import
            type(csparse_matrix), value :: matrix
            type(c_funptr), value :: write
            type(c_ptr), value :: context
            type(c_write_options), intent(in), optional :: options
        end function
    end interface

    ! <csparse/parts.h>
    interface
        integer(c_int) function c_load_rows(out, path, first, end, options) &
            bind(c, name='csparse_load_rows')
            import
            type(csparse_matrix), intent(out) :: out
            character(kind=c_char), intent(in) :: path(*)
            integer(c_int64_t), value :: first, end
            type(c_read_options), intent(in), optional :: options
        end function

        integer(c_int) function c_load_cols(out, path, first, end, options) &
            bind(c, name='csparse_load_cols')
            import
            type(csparse_matrix), intent(out) :: out
            character(kind=c_char), intent(in) :: path(*)
            integer(c_int64_t), value :: first, end
            type(c_read_options), intent(in), optional :: options
        end function

        integer(c_int) function c_map(out, path, options) bind(c, name='csparse_map')
            import
            type(csparse_matrix), intent(out) :: out
            character(kind=c_char), intent(in) :: path(*)
            type(c_read_options), intent(in), optional :: options
        end function
    end interface

    ! <csparse/share.h>
    interface
        integer(c_int) function c_copy_shareable(out, matrix, place) &
            bind(c, name='csparse_copy_shareable')
            import
            type(csparse_matrix), intent(out) :: out
            type(csparse_matrix), value :: matrix
            type(csparse_place), value :: place
        end function

        integer(c_int) function c_hand_over(matrix, socket, options) &
            bind(c, name='csparse_hand_over')
            import
            type(csparse_matrix), value :: matrix
            integer(c_int), value :: socket
            type(c_write_options), intent(in), optional :: options
        end function

        integer(c_int) function c_take_over(out, socket, options) bind(c, name='csparse_take_over')
            import
            type(csparse_matrix), intent(out) :: out
            integer(c_int), value :: socket
            type(c_read_options), intent(in), optional :: options
        end function
    end interface

    ! <csparse/endpoint.h>
    interface
        type(c_endpoint) function c_path(path) bind(c, name='csparse_path')
            import
            character(kind=c_char), intent(in) :: path(*)
        end function

        type(c_endpoint) function c_fd(fd) bind(c, name='csparse_fd')
            import
            integer(c_int), value :: fd
        end function

        type(c_endpoint) function c_callbacks(read, write, context) &
            bind(c, name='csparse_callbacks')
            import
            type(c_funptr), value :: read, write
            type(c_ptr), value :: context
        end function

        type(c_endpoint) function c_buffer(bytes, size) bind(c, name='csparse_buffer')
            import
            type(c_ptr), value :: bytes
            integer(c_size_t), value :: size
        end function

        type(c_endpoint) function c_new_buffer(bytes, size) bind(c, name='csparse_new_buffer')
            import
            type(c_ptr), value :: bytes, size
        end function

        type(c_endpoint) function c_fixed_buffer(bytes, capacity, size) &
            bind(c, name='csparse_fixed_buffer')
            import
            type(c_ptr), value :: bytes, size
            integer(c_size_t), value :: capacity
        end function
    end interface

    ! <csparse/contents.h>
    interface
        integer(c_int) function c_list(out, path, options) bind(c, name='csparse_list')
            import
            type(c_ptr), intent(out) :: out
            character(kind=c_char), intent(in) :: path(*)
            type(c_read_options), intent(in), optional :: options
        end function
    end interface

    ! <csparse/reader.h>
    interface
        integer(c_int) function c_reader_open(out, from, options) &
            bind(c, name='csparse_reader_open')
            import
            type(csparse_reader), intent(out) :: out
            type(c_endpoint), value :: from
            type(c_read_options), intent(in), optional :: options
        end function

        integer(c_int) function csparse_reader_format(reader) bind(c)
            import
            type(csparse_reader), value :: reader
        end function

        subroutine c_reader_destroy(reader) bind(c, name='csparse_reader_destroy')
            import
            type(csparse_reader), value :: reader
        end subroutine

        integer(c_int) function c_reader_next(out, reader) bind(c, name='csparse_reader_next')
            import
            type(c_ptr), intent(out) :: out
            type(csparse_reader), value :: reader
        end function

        integer(c_int) function c_reader_find(out, reader, name) bind(c, name='csparse_reader_find')
            import
            type(c_ptr), intent(out) :: out
            type(csparse_reader), value :: reader
            character(kind=c_char), intent(in) :: name(*)
        end function

        integer(c_int) function c_reader_seek(out, reader, position) &
            bind(c, name='csparse_reader_seek')
            import
            type(c_ptr), intent(out) :: out
            type(csparse_reader), value :: reader
            integer(c_int64_t), value :: position
        end function

        integer(c_int) function c_reader_last(out, reader) bind(c, name='csparse_reader_last')
            import
            type(c_ptr), intent(out) :: out
            type(csparse_reader), value :: reader
        end function

        integer(c_int) function c_reader_list(out, reader) bind(c, name='csparse_reader_list')
            import
            type(c_ptr), intent(out) :: out
            type(csparse_reader), value :: reader
        end function

        integer(c_int) function c_reader_load(out, reader, options) &
            bind(c, name='csparse_reader_load')
            import
            type(csparse_matrix), intent(out) :: out
            type(csparse_reader), value :: reader
            type(c_read_options), intent(in), optional :: options
        end function

        integer(c_int) function c_reader_load_rows(out, reader, first, end, options) &
            bind(c, name='csparse_reader_load_rows')
            import
            type(csparse_matrix), intent(out) :: out
            type(csparse_reader), value :: reader
            integer(c_int64_t), value :: first, end
            type(c_read_options), intent(in), optional :: options
        end function

        integer(c_int) function c_reader_load_cols(out, reader, first, end, options) &
            bind(c, name='csparse_reader_load_cols')
            import
            type(csparse_matrix), intent(out) :: out
            type(csparse_reader), value :: reader
            integer(c_int64_t), value :: first, end
            type(c_read_options), intent(in), optional :: options
        end function

        integer(c_int) function c_reader_load_values(matrix, reader, options) &
            bind(c, name='csparse_reader_load_values')
            import
            type(csparse_matrix), value :: matrix
            type(csparse_reader), value :: reader
            type(c_read_options), intent(in), optional :: options
        end function

        integer(c_int) function c_reader_load_dense(out, reader, options) &
            bind(c, name='csparse_reader_load_dense')
            import
            type(csparse_dense), intent(out) :: out
            type(csparse_reader), value :: reader
            type(c_read_options), intent(in), optional :: options
        end function

        integer(c_int) function c_reader_load_dense_into(view, reader, corner, options) &
            bind(c, name='csparse_reader_load_dense_into')
            import
            type(csparse_dense), value :: view
            type(csparse_reader), value :: reader
            integer(c_int64_t), intent(in), optional :: corner(2)
            type(c_read_options), intent(in), optional :: options
        end function

        integer(c_int) function c_measure_message(extent, bytes, size, options) &
            bind(c, name='csparse_measure_message')
            import
            type(csparse_extent), intent(inout) :: extent
            type(c_ptr), value :: bytes
            integer(c_size_t), value :: size
            type(c_read_options), intent(in), optional :: options
        end function
    end interface

    ! <csparse/entries.h>
    interface
        integer(c_int) function c_writer_open(out, path, options) &
            bind(c, name='csparse_writer_open')
            import
            type(csparse_writer), intent(out) :: out
            character(kind=c_char), intent(in) :: path(*)
            type(c_write_options), intent(in), optional :: options
        end function

        integer(c_int) function c_writer_open_to(out, to, options) &
            bind(c, name='csparse_writer_open_to')
            import
            type(csparse_writer), intent(out) :: out
            type(c_endpoint), value :: to
            type(c_write_options), intent(in), optional :: options
        end function

        integer(c_int) function c_writer_add(file, matrix, options) &
            bind(c, name='csparse_writer_add')
            import
            type(csparse_writer), value :: file
            type(csparse_matrix), value :: matrix
            type(c_write_options), intent(in), optional :: options
        end function

        integer(c_int) function c_writer_add_dense(file, dense, options) &
            bind(c, name='csparse_writer_add_dense')
            import
            type(csparse_writer), value :: file
            type(csparse_dense), value :: dense
            type(c_write_options), intent(in), optional :: options
        end function

        integer(c_int) function c_writer_begin(file, info, options) &
            bind(c, name='csparse_writer_begin')
            import
            type(csparse_writer), value :: file
            type(csparse_info), intent(in) :: info
            type(c_write_options), intent(in), optional :: options
        end function

        integer(c_int) function c_writer_append(file, block, stream) &
            bind(c, name='csparse_writer_append')
            import
            type(csparse_writer), value :: file
            type(csparse_matrix), value :: block
            type(c_ptr), value :: stream
        end function

        integer(c_int) function csparse_writer_commit(file) bind(c)
            import
            type(csparse_writer), value :: file
        end function

        subroutine c_writer_destroy(file) bind(c, name='csparse_writer_destroy')
            import
            type(csparse_writer), value :: file
        end subroutine

        integer(c_int) function c_save_items(items, count, to, options) &
            bind(c, name='csparse_save_items')
            import
            type(c_item), intent(in) :: items(*)
            integer(c_int64_t), value :: count
            type(c_endpoint), value :: to
            type(c_write_options), intent(in), optional :: options
        end function

        integer(c_int) function c_load_dense(out, path, options) bind(c, name='csparse_load_dense')
            import
            type(csparse_dense), intent(out) :: out
            character(kind=c_char), intent(in) :: path(*)
            type(c_read_options), intent(in), optional :: options
        end function

        subroutine csparse_dense_free(dense) bind(c)
            import
            type(csparse_dense), value :: dense
        end subroutine

        integer(c_int) function c_load_values(matrix, path, options) &
            bind(c, name='csparse_load_values')
            import
            type(csparse_matrix), value :: matrix
            character(kind=c_char), intent(in) :: path(*)
            type(c_read_options), intent(in), optional :: options
        end function

        integer(c_int) function c_recv_values(matrix, fd, options) &
            bind(c, name='csparse_recv_values')
            import
            type(csparse_matrix), value :: matrix
            integer(c_int), value :: fd
            type(c_read_options), intent(in), optional :: options
        end function

        integer(c_int) function c_deserialize_values(matrix, bytes, size, options) &
            bind(c, name='csparse_deserialize_values')
            import
            type(csparse_matrix), value :: matrix
            type(c_ptr), value :: bytes
            integer(c_size_t), value :: size
            type(c_read_options), intent(in), optional :: options
        end function

        integer(c_int) function c_read_values(matrix, read, context, options) &
            bind(c, name='csparse_read_values')
            import
            type(csparse_matrix), value :: matrix
            type(c_funptr), value :: read
            type(c_ptr), value :: context
            type(c_read_options), intent(in), optional :: options
        end function

        integer(c_int) function csparse_pattern_digest(out, matrix) bind(c)
            import
            integer(c_int64_t), intent(out) :: out
            type(csparse_matrix), value :: matrix
        end function
    end interface

    ! <csparse/background.h>
    interface
        integer(c_int) function c_save_async(out, matrix, path, options) &
            bind(c, name='csparse_save_async')
            import
            type(csparse_task), intent(out) :: out
            type(csparse_matrix), value :: matrix
            character(kind=c_char), intent(in) :: path(*)
            type(c_write_options), intent(in), optional :: options
        end function

        integer(c_int) function c_send_async(out, matrix, fd, options) &
            bind(c, name='csparse_send_async')
            import
            type(csparse_task), intent(out) :: out
            type(csparse_matrix), value :: matrix
            integer(c_int), value :: fd
            type(c_write_options), intent(in), optional :: options
        end function

        integer(c_int) function csparse_writer_commit_async(out, file) bind(c)
            import
            type(csparse_task), intent(out) :: out
            type(csparse_writer), value :: file
        end function

        integer(c_int) function c_task_is_done(task) bind(c, name='csparse_task_is_done')
            import
            type(csparse_task), value :: task
        end function

        integer(c_int) function c_task_wait(task) bind(c, name='csparse_task_wait')
            import
            type(csparse_task), value :: task
        end function
    end interface

    ! <csparse/cuda.h>
    interface
        type(c_ptr) function csparse_mat_descr(matrix) bind(c)
            import
            type(csparse_matrix), value :: matrix
        end function

        integer(c_int) function c_create_spmat_descr(out, matrix, stream) &
            bind(c, name='csparse_create_spmat_descr')
            import
            type(c_ptr), intent(out) :: out
            type(csparse_matrix), value :: matrix
            type(c_ptr), value :: stream
        end function
    end interface

    ! <csparse/dlpack.h>
    interface
        integer(c_int) function c_to_dlpack(out, matrix, array, stream) &
            bind(c, name='csparse_to_dlpack')
            import
            type(c_ptr), intent(out) :: out
            type(csparse_matrix), value :: matrix
            integer(c_int), value :: array
            type(c_ptr), value :: stream
        end function

        integer(c_int) function c_to_dlpack_legacy(out, matrix, array, stream) &
            bind(c, name='csparse_to_dlpack_legacy')
            import
            type(c_ptr), intent(out) :: out
            type(csparse_matrix), value :: matrix
            integer(c_int), value :: array
            type(c_ptr), value :: stream
        end function

        integer(c_int) function c_from_dlpack(out, layout, rows, cols, base, offsets, indices, &
                                              values, stream) bind(c, name='csparse_from_dlpack')
            import
            type(csparse_matrix), intent(out) :: out
            integer(c_int), value :: layout, base
            integer(c_int64_t), value :: rows, cols
            type(c_ptr), value :: offsets, indices, values, stream
        end function

        integer(c_int) function c_from_dlpack_legacy(out, layout, rows, cols, base, offsets, &
                                                     indices, values, stream) &
            bind(c, name='csparse_from_dlpack_legacy')
            import
            type(csparse_matrix), intent(out) :: out
            integer(c_int), value :: layout, base
            integer(c_int64_t), value :: rows, cols
            type(c_ptr), value :: offsets, indices, values, stream
        end function
    end interface

    ! <csparse/msgpack.h>
    interface
        integer(c_int) function c_msgpack_pack(matrix, packer, options) &
            bind(c, name='csparse_msgpack_pack')
            import
            type(csparse_matrix), value :: matrix
            type(c_ptr), value :: packer
            type(c_write_options), intent(in), optional :: options
        end function

        integer(c_int) function c_msgpack_unpack(out, value, options) &
            bind(c, name='csparse_msgpack_unpack')
            import
            type(csparse_matrix), intent(out) :: out
            type(c_ptr), value :: value
            type(c_read_options), intent(in), optional :: options
        end function
    end interface
end module

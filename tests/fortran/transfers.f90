! Files, descriptors, buffers and callbacks.
module transfers
    use, intrinsic :: iso_c_binding
    use support
    implicit none

    integer(c_int8_t), allocatable :: pending(:)
    character(:), allocatable :: warning

    interface
        integer(c_int) function socketpair(domain, type, protocol, ends) bind(c)
            import
            integer(c_int), value :: domain, type, protocol
            integer(c_int), intent(out) :: ends(2)
        end function
    end interface

contains

    subroutine files()
        character(40) :: path = 'a.csp'
        type(csparse_matrix) :: A, B
        type(csparse_info) :: info
        type(csparse_task) :: task

        A = sample()
        call ok(csparse_save(A, path))
        call ok(csparse_verify('a.csp'))
        call ok(csparse_peek(info, path))
        call expect(info%rows == 3 .and. info%cols == 4 .and. info%value_type == CSPARSE_F64)
        call made(csparse_load(B, path), B, dense)
        call made(csparse_map(B, path), B, dense)
        call made(csparse_load_rows(B, path, 1_long, 3_long), B, dense(2:3, :))
        call made(csparse_load_cols(B, path, 1_long, 3_long), B, dense(:, 2:3))

        call ok(csparse_save_async(task, A, 'b.csp'))
        do while (.not. csparse_task_is_done(task))
        end do
        call ok(csparse_task_wait(task))
        call ok(csparse_task_wait(task))
        call made(csparse_load(B, 'b.csp'), B, dense)

        call ok(csparse_save(A, path, csparse_write_options(values_only=.true.)))
        call ok(csparse_set_values_async(A, 0*values))
        call made(csparse_load_values(A, path), A, dense)
    end subroutine

    ! A base is the same number in the options and in an argument, however it is spelled.
    subroutine bases()
        integer, parameter :: spellings(4) = [0, CSPARSE_BASE_ZERO, 1, CSPARSE_BASE_ONE]
        type(csparse_matrix) :: A
        type(csparse_info) :: info
        integer :: k, base, unit

        open (newunit=unit, file='a.txt')
        write (unit, '(a)') '1 1 5', '2 2 7'
        close (unit)
        do k = 1, 4
            base = merge(0, 1, k <= 2)
            call ok(csparse_csr_create(A, 3, 4, offsets - 1 + base, indices - 1 + base, values, &
                                       base=spellings(k)))
            call made(csparse_save(A, 'a.csp'), A, dense)
            call load('a.csp', csparse_read_options(base=CSPARSE_SAME_BASE))
            call expect(info%settings%base == base)
            call load('a.csp', csparse_read_options(base=spellings(5 - k)))
            call expect(info%settings%base == 1 - base)
            call load('a.txt', csparse_read_options(format=CSPARSE_FORMAT_TRIPLETS, &
                                                    input_base=spellings(k)))
            call expect(info%rows == 3 - base)
        end do
        call refused(csparse_load(A, 'a.csp', csparse_read_options(base=2)), 'base is not 0, 1')
        call refused(csparse_load(A, 'a.csp', csparse_read_options(input_base=-2)), &
                     'input_base is not 0, 1')
    contains
        subroutine load(path, options)
            character(*), intent(in) :: path
            type(csparse_read_options), intent(in) :: options

            call ok(csparse_load(A, path, options))
            info = csparse_get_info(A)
            call csparse_destroy(A)
        end subroutine
    end subroutine

    ! The module's own refusals and the library's errors take each other's place.
    subroutine errors()
        integer, parameter :: enoent = 2
        type(csparse_matrix) :: A

        call expect(len(csparse_last_error()) == 0)
        call refused(csparse_csr_create(A, 9, 4, offsets, indices, values), 'expected 10')
        call expect(csparse_load(A, 'missing.csp') == CSPARSE_IO_ERROR)
        call expect(index(csparse_last_error(), 'missing.csp') > 0)
        call expect(csparse_last_errno() == enoent .and. .not. c_associated(A%handle))
        call refused(csparse_csr_create(A, 8, 4, offsets, indices, values), 'expected 9')
        call expect(csparse_last_errno() == 0)
        call refused(csparse_save(A, 'a.csp'), 'matrix is NULL')
        A = sample()
        call expect(csparse_save(A, 'a.csp', csparse_write_options(name=repeat('n', 2000))) &
                    == CSPARSE_OVER_LIMIT)
        call csparse_destroy(A)
    end subroutine

    subroutine errors_on_threads()
        type(csparse_matrix) :: A
        integer :: rows, statuses(4:7)
        logical :: is_own(4:7)

        ! Both loops give a thread the same iteration, and the first ends before the second starts.
        !$omp parallel num_threads(4) private(A)
        !$omp do schedule(static)
        do rows = 4, 7
            statuses(rows) = csparse_csr_create(A, rows, 4, offsets, indices, values)
        end do
        !$omp do schedule(static)
        do rows = 4, 7
            !$omp critical
            is_own(rows) = index(csparse_last_error(), 'expected '//achar(iachar('1') + rows)) > 0
            !$omp end critical
        end do
        !$omp end parallel
        call expect(all(statuses == CSPARSE_BAD_ARGUMENT) .and. all(is_own))
    end subroutine

    subroutine entries()
        type(csparse_matrix) :: A, B
        type(csparse_writer) :: file
        type(csparse_reader) :: reader
        type(csparse_entry), allocatable :: entry
        type(csparse_contents) :: contents
        type(csparse_write_options) :: options
        type(csparse_task) :: task
        character(20) :: key = 'unit'
        integer(long) :: digest

        A = sample()
        options%name = 'A'
        options%metadata = [csparse_pair(key, 'm/s  '), csparse_pair('empty', '')]
        call ok(csparse_writer_open(file, 'a.csp'))
        call ok(csparse_writer_add(file, A, options))
        call ok(csparse_writer_begin(file, csparse_get_info(A), csparse_write_options(name='B')))
        call ok(csparse_writer_append(file, A))
        call ok(csparse_writer_add_dense(file, x))
        call ok(csparse_writer_add(file, A, csparse_write_options(name='V', values_only=.true.)))
        call ok(csparse_writer_commit(file))
        call csparse_writer_destroy(file)

        call ok(csparse_list(contents, 'a.csp'))
        call ok(csparse_pattern_digest(digest, A))
        call expect(contents%format == CSPARSE_FORMAT_CSP .and. contents%bytes > 0)
        call expect(contents%entry_count == 4 .and. size(contents%entries) == 4)
        associate (e => contents%entries)
            call expect(e(1)%name == 'A' .and. len(e(3)%name) == 0 .and. e(1)%info%nnz == 5)
            call expect(size(e(1)%metadata) == 2 .and. size(e(2)%metadata) == 0)
            call expect(e(1)%metadata(1)%key//e(1)%metadata(1)%value//'.' == 'unitm/s.')
            call expect(e(1)%metadata(2)%key//e(1)%metadata(2)%value//'.' == 'empty.')
            call expect(e(3)%is_dense .and. .not. e(1)%is_dense)
            call expect(e(3)%values%bytes > 0 .and. e(3)%offsets%bytes == 0)
            call expect(e(4)%kind == CSPARSE_ENTRY_VALUES .and. e(4)%pattern_digest == digest)
        end associate

        call ok(csparse_reader_open(reader, csparse_path('a.csp  ')))
        call expect(csparse_reader_format(reader) == CSPARSE_FORMAT_CSP)
        call ok(csparse_reader_next(entry, reader))
        call made(csparse_load(B, 'a.csp', csparse_read_options(name=entry%name)), B, dense)
        call made(csparse_reader_load(B, reader), B, dense)
        call ok(csparse_reader_seek(entry, reader, contents%entries(2)%position))
        call expect(entry%name == 'B')
        call made(csparse_reader_load_rows(B, reader, 0_long, 2_long), B, dense(:2, :))
        call made(csparse_reader_load_cols(B, reader, 0_long, 2_long), B, dense(:, :2))
        call expect(csparse_reader_find(entry, reader, 'C') == CSPARSE_NOT_FOUND)
        call expect(.not. allocated(entry))
        call ok(csparse_reader_list(contents, reader))
        call expect(size(contents%entries) == 4)
        call ok(csparse_reader_last(entry, reader))
        call ok(csparse_set_values_async(A, 0*values))
        call ok(csparse_reader_load_values(A, reader))
        call ok(csparse_reader_next(entry, reader))
        call expect(.not. allocated(entry))
        call csparse_reader_destroy(reader)
        call expect(csparse_list(contents, 'missing.csp') == CSPARSE_IO_ERROR)
        call expect(size(contents%entries) == 0)

        call ok(csparse_writer_open(file, 'b.csp', csparse_write_options(background=.true.)))
        call ok(csparse_writer_add(file, A))
        call ok(csparse_writer_commit_async(task, file))
        call ok(csparse_task_wait(task))
        call csparse_writer_destroy(file)
        call made(csparse_load(B, 'b.csp'), B, dense)
        call csparse_destroy(A)
    end subroutine

    subroutine dense_entries()
        real(dp), target :: b(4) = x, d(3, 4) = dense, by_rows(4, 3) = transpose(dense)
        real(dp) :: part(2, 2), field(3, 2, 2)
        real(dp), allocatable :: vector(:), block(:, :)
        integer, allocatable :: whole(:)
        type(csparse_matrix) :: A
        type(csparse_item) :: items(4)
        type(csparse_reader) :: reader
        type(csparse_entry), allocatable :: entry
        type(csparse_dense) :: loaded

        A = sample()
        items(1) = csparse_item(matrix=A)
        items(2) = csparse_item('b', dense=csparse_host_vector(b))
        items(3) = csparse_item('D', dense=csparse_block(d))
        items(4) = csparse_item('R', dense=csparse_block(CSPARSE_F64, c_loc(by_rows), 3_long, &
                                                         4_long, CSPARSE_ROW_MAJOR))
        call ok(csparse_save_items(items, csparse_path('a.csp')))
        call csparse_destroy(A)
        call made(csparse_load(A, 'a.csp'), A, dense)

        call ok(csparse_load_dense(whole, 'a.csp'))
        call expect(all(whole == x))
        call ok(csparse_load_dense(block, 'a.csp', csparse_read_options(name='R')))
        call expect(all(block == dense))
        call refused(csparse_load_dense(vector, 'a.csp', csparse_read_options(name='D')), 'several')
        call expect(.not. allocated(vector))
        call ok(csparse_load_dense(loaded, 'a.csp'))
        call expect(loaded%rows == 4 .and. loaded%type == CSPARSE_F64)
        call csparse_dense_free(loaded)

        call ok(csparse_reader_open(reader, csparse_path('a.csp')))
        call ok(csparse_reader_find(entry, reader, 'b  '))
        call ok(csparse_reader_load_dense(vector, reader))
        call expect(all(vector == x))
        call ok(csparse_reader_find(entry, reader, 'D'))
        call ok(csparse_reader_load_dense(block, reader))
        call ok(csparse_reader_load_dense_into(field, reader))
        call ok(csparse_reader_load_dense_into(part, reader, [1_long, 1_long]))
        call expect(all(block == dense) .and. all([field] == [dense]))
        call expect(all(part == dense(2:3, 2:3)))
        call refused(csparse_reader_load_dense_into(part, reader), '2 x 2')
        call csparse_reader_destroy(reader)

        ! The options that the wrapper makes up must not contradict those of the reader.
        A = sample()
        call ok(csparse_save(A, 'a.txt', csparse_write_options(format=CSPARSE_FORMAT_TRIPLETS)))
        call csparse_destroy(A)
        call ok(csparse_reader_open(reader, csparse_path('a.txt'), &
                                    csparse_read_options(format=CSPARSE_FORMAT_TRIPLETS, &
                                                         input_rows=3, input_cols=4)))
        call ok(csparse_reader_next(entry, reader))
        call ok(csparse_reader_load_dense(block, reader))
        call expect(all(block == dense))
        call csparse_reader_destroy(reader)
    end subroutine

    subroutine buffers()
        integer(c_int8_t), allocatable, target :: bytes(:), own(:)
        integer(c_int8_t), pointer :: new(:)
        integer(c_size_t), target :: length
        type(c_ptr), target :: address
        type(csparse_matrix) :: A, B
        type(csparse_extent) :: extent
        type(csparse_writer) :: file
        type(csparse_reader) :: reader

        A = sample()
        call ok(csparse_serialize(A, bytes))
        call made(csparse_deserialize(B, bytes), B, dense)
        call ok(csparse_measure_message(extent, bytes))
        call expect(extent%complete == 1 .and. extent%length == size(bytes))
        call expect(csparse_deserialize(B, bytes(:100)) == CSPARSE_TRUNCATED)

        allocate (own(2*size(bytes)), source=0_c_int8_t)
        call ok(csparse_serialize_into(A, own(:0), length))
        call expect(length == size(bytes))
        call expect(csparse_serialize_into(A, own(:10), length) == CSPARSE_OVER_LIMIT)
        own = 0
        call ok(csparse_serialize_into(A, own(::2), length))
        call expect(all(own(::2) == bytes) .and. all(own(2::2) == 0))
        call refused(csparse_reader_open(reader, csparse_buffer(own(::2))), 'not contiguous')
        call refused(csparse_writer_open_to(file, csparse_fixed_buffer(own(::2), length)), &
                     'bytes is not contiguous')

        call write_to(csparse_fixed_buffer(own, length), A)
        call read_from(csparse_buffer(own(:length)))
        call write_to(csparse_new_buffer(address, length), A)
        call c_f_pointer(address, new, [length])
        call read_from(csparse_buffer(new))
        call csparse_free(address)

        call ok(csparse_serialize(A, bytes, csparse_write_options(values_only=.true.)))
        call ok(csparse_set_values_async(A, 0*values))
        call made(csparse_deserialize_values(A, bytes), A, dense)
    end subroutine

    subroutine sockets()
        integer, parameter :: unix = 1, stream = 1
        integer :: ends(2)
        type(csparse_matrix) :: A, B
        type(csparse_task) :: task

        call expect(socketpair(unix, stream, 0, ends) == 0)
        A = sample()
        call ok(csparse_send(A, ends(1)))
        call made(csparse_recv(B, ends(2)), B, dense)
        call ok(csparse_send_async(task, A, ends(1)))
        call read_from(csparse_fd(ends(2)))
        call ok(csparse_task_wait(task))
        call ok(csparse_hand_over(A, ends(1)))
        call made(csparse_take_over(B, ends(2)), B, dense)
        call expect(csparse_recv(B, ends(2), csparse_read_options(timeout_ms=1)) == CSPARSE_TIMEOUT)
        call ok(csparse_send(A, ends(1), csparse_write_options(values_only=.true.)))
        call ok(csparse_set_values_async(A, 0*values))
        call made(csparse_recv_values(A, ends(2)), A, dense)
    end subroutine

    subroutine callbacks()
        type(csparse_matrix) :: A, B
        integer, target :: calls = 0
        integer :: unit

        A = sample()
        allocate (pending(0))
        call ok(csparse_write(A, put))
        call made(csparse_read(B, get), B, dense)
        call write_to(csparse_callbacks(write=put), A)
        call read_from(csparse_callbacks(get))
        call expect(csparse_save(A, 'a.csp', csparse_write_options(progress=cancel, &
                                                                   context=c_loc(calls))) &
                    == CSPARSE_CANCELLED)
        call expect(calls == 1)
        call ok(csparse_write(A, put, options=csparse_write_options(values_only=.true.)))
        call ok(csparse_set_values_async(A, 0*values))
        call made(csparse_read_values(A, get), A, dense)

        open (newunit=unit, file='twice.mtx')
        write (unit, '(a)') '%%MatrixMarket matrix coordinate real symmetric', '3 3 3', '1 2 5', &
            '2 1 5', '3 1 5'
        close (unit)
        warning = ''
        call ok(csparse_load(A, 'twice.mtx', csparse_read_options(warn=note)))
        call expect(index(warning, 'mirror') > 0)
        call csparse_destroy(A)
    end subroutine

    subroutine write_to(endpoint, A)
        type(csparse_endpoint), intent(in) :: endpoint
        type(csparse_matrix), intent(in) :: A
        type(csparse_writer) :: file

        call ok(csparse_writer_open_to(file, endpoint))
        call ok(csparse_writer_add(file, A))
        call ok(csparse_writer_commit(file))
        call csparse_writer_destroy(file)
    end subroutine

    ! Expects one message that holds the sample.
    subroutine read_from(endpoint)
        type(csparse_endpoint), intent(in) :: endpoint
        type(csparse_reader) :: reader
        type(csparse_entry), allocatable :: entry
        type(csparse_matrix) :: A

        call ok(csparse_reader_open(reader, endpoint))
        call ok(csparse_reader_next(entry, reader))
        call made(csparse_reader_load(A, reader), A, dense)
        call ok(csparse_reader_next(entry, reader))
        call csparse_reader_destroy(reader)
    end subroutine

    integer(c_int) function put(context, bytes, count) bind(c)
        type(c_ptr), value :: context
        integer(c_size_t), value :: count
        integer(c_int8_t), intent(in) :: bytes(count)

        pending = [pending, bytes]
        put = merge(1, 0, c_associated(context))
    end function

    integer(long) function get(context, bytes, count) bind(c)
        type(c_ptr), value :: context
        integer(c_size_t), value :: count
        integer(c_int8_t), intent(out) :: bytes(count)

        get = min(count, size(pending, kind=long))
        bytes(:get) = pending(:get)
        pending = pending(get + 1:)
        if (c_associated(context)) get = -1
    end function

    integer(c_int) function cancel(context, done, total) bind(c)
        type(c_ptr), value :: context
        integer(long), value :: done, total
        integer, pointer :: calls

        call c_f_pointer(context, calls)
        calls = calls + 1
        cancel = merge(1, 0, done <= total .or. total == -1)
    end function

    subroutine note(context, text) bind(c)
        type(c_ptr), value :: context, text

        if (.not. c_associated(context)) warning = csparse_text(text)
    end subroutine
end module

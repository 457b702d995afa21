! One matrix to and from a file, a descriptor or callbacks.
module csparse_io_calls
    use csparse_support
    implicit none
    private
    public :: csparse_load, csparse_load_rows, csparse_load_cols, csparse_map, &
              csparse_load_values, csparse_load_dense, csparse_peek, csparse_verify, csparse_save, &
              csparse_save_async, csparse_recv, csparse_recv_values, csparse_send, &
              csparse_send_async, csparse_hand_over, csparse_take_over, csparse_read, &
              csparse_read_values, csparse_write, csparse_task_is_done, csparse_task_wait

    interface csparse_load_dense
        module procedure load_dense_view
    end interface

contains

    integer(c_int) function csparse_load(out, path, options) result(status)
        type(csparse_matrix), intent(out) :: out
        character(*), intent(in) :: path
        type(csparse_read_options), intent(in), optional :: options
        type(held_read_options), target :: held

        status = c_load(out, c_text(path), hold(held, options))
    end function

    integer(c_int) function csparse_load_rows(out, path, first, end, options) result(status)
        type(csparse_matrix), intent(out) :: out
        character(*), intent(in) :: path
        integer(c_int64_t), intent(in) :: first, end
        type(csparse_read_options), intent(in), optional :: options
        type(held_read_options), target :: held

        status = c_load_rows(out, c_text(path), first, end, hold(held, options))
    end function

    integer(c_int) function csparse_load_cols(out, path, first, end, options) result(status)
        type(csparse_matrix), intent(out) :: out
        character(*), intent(in) :: path
        integer(c_int64_t), intent(in) :: first, end
        type(csparse_read_options), intent(in), optional :: options
        type(held_read_options), target :: held

        status = c_load_cols(out, c_text(path), first, end, hold(held, options))
    end function

    integer(c_int) function csparse_map(out, path, options) result(status)
        type(csparse_matrix), intent(out) :: out
        character(*), intent(in) :: path
        type(csparse_read_options), intent(in), optional :: options
        type(held_read_options), target :: held

        status = c_map(out, c_text(path), hold(held, options))
    end function

    integer(c_int) function csparse_load_values(matrix, path, options) result(status)
        type(csparse_matrix), intent(in) :: matrix
        character(*), intent(in) :: path
        type(csparse_read_options), intent(in), optional :: options
        type(held_read_options), target :: held

        status = c_load_values(matrix, c_text(path), hold(held, options))
    end function

    integer(c_int) function load_dense_view(out, path, options) result(status)
        type(csparse_dense), intent(out) :: out
        character(*), intent(in) :: path
        type(csparse_read_options), intent(in), optional :: options
        type(held_read_options), target :: held

        status = c_load_dense(out, c_text(path), hold(held, options))
    end function

    integer(c_int) function csparse_peek(out, path, options) result(status)
        type(csparse_info), intent(out) :: out
        character(*), intent(in) :: path
        type(csparse_read_options), intent(in), optional :: options
        type(held_read_options), target :: held

        status = c_peek(out, c_text(path), hold(held, options))
    end function

    integer(c_int) function csparse_verify(path, options) result(status)
        character(*), intent(in) :: path
        type(csparse_read_options), intent(in), optional :: options
        type(held_read_options), target :: held

        status = c_verify(c_text(path), hold(held, options))
    end function

    integer(c_int) function csparse_save(matrix, path, options) result(status)
        type(csparse_matrix), intent(in) :: matrix
        character(*), intent(in) :: path
        type(csparse_write_options), intent(in), optional :: options
        type(held_write_options), target :: held

        status = c_save(matrix, c_text(path), hold(held, options))
    end function

    integer(c_int) function csparse_save_async(out, matrix, path, options) result(status)
        type(csparse_task), intent(out) :: out
        type(csparse_matrix), intent(in) :: matrix
        character(*), intent(in) :: path
        type(csparse_write_options), intent(in), optional :: options
        type(held_write_options), target :: held

        status = c_save_async(out, matrix, c_text(path), hold(held, options))
    end function

    integer(c_int) function csparse_recv(out, fd, options) result(status)
        type(csparse_matrix), intent(out) :: out
        integer(c_int), intent(in) :: fd
        type(csparse_read_options), intent(in), optional :: options
        type(held_read_options), target :: held

        status = c_recv(out, fd, hold(held, options))
    end function

    integer(c_int) function csparse_recv_values(matrix, fd, options) result(status)
        type(csparse_matrix), intent(in) :: matrix
        integer(c_int), intent(in) :: fd
        type(csparse_read_options), intent(in), optional :: options
        type(held_read_options), target :: held

        status = c_recv_values(matrix, fd, hold(held, options))
    end function

    integer(c_int) function csparse_send(matrix, fd, options) result(status)
        type(csparse_matrix), intent(in) :: matrix
        integer(c_int), intent(in) :: fd
        type(csparse_write_options), intent(in), optional :: options
        type(held_write_options), target :: held

        status = c_send(matrix, fd, hold(held, options))
    end function

    integer(c_int) function csparse_send_async(out, matrix, fd, options) result(status)
        type(csparse_task), intent(out) :: out
        type(csparse_matrix), intent(in) :: matrix
        integer(c_int), intent(in) :: fd
        type(csparse_write_options), intent(in), optional :: options
        type(held_write_options), target :: held

        status = c_send_async(out, matrix, fd, hold(held, options))
    end function

    integer(c_int) function csparse_hand_over(matrix, socket, options) result(status)
        type(csparse_matrix), intent(in) :: matrix
        integer(c_int), intent(in) :: socket
        type(csparse_write_options), intent(in), optional :: options
        type(held_write_options), target :: held

        status = c_hand_over(matrix, socket, hold(held, options))
    end function

    integer(c_int) function csparse_take_over(out, socket, options) result(status)
        type(csparse_matrix), intent(out) :: out
        integer(c_int), intent(in) :: socket
        type(csparse_read_options), intent(in), optional :: options
        type(held_read_options), target :: held

        status = c_take_over(out, socket, hold(held, options))
    end function

    integer(c_int) function csparse_read(out, read, context, options) result(status)
        type(csparse_matrix), intent(out) :: out
        procedure(csparse_read_fn) :: read
        type(c_ptr), intent(in), optional :: context
        type(csparse_read_options), intent(in), optional :: options
        type(held_read_options), target :: held

        status = c_read(out, c_funloc(read), given(context), hold(held, options))
    end function

    integer(c_int) function csparse_read_values(matrix, read, context, options) result(status)
        type(csparse_matrix), intent(in) :: matrix
        procedure(csparse_read_fn) :: read
        type(c_ptr), intent(in), optional :: context
        type(csparse_read_options), intent(in), optional :: options
        type(held_read_options), target :: held

        status = c_read_values(matrix, c_funloc(read), given(context), hold(held, options))
    end function

    integer(c_int) function csparse_write(matrix, write, context, options) result(status)
        type(csparse_matrix), intent(in) :: matrix
        procedure(csparse_write_fn) :: write
        type(c_ptr), intent(in), optional :: context
        type(csparse_write_options), intent(in), optional :: options
        type(held_write_options), target :: held

        status = c_write(matrix, c_funloc(write), given(context), hold(held, options))
    end function

    logical function csparse_task_is_done(task) result(is_done)
        type(csparse_task), intent(in) :: task

        is_done = c_task_is_done(task) /= 0
    end function

    integer(c_int) function csparse_task_wait(task) result(status)
        type(csparse_task), intent(inout) :: task

        status = c_task_wait(task)
        task = csparse_task()
    end function
end module

! A time-stepping solver that survives being killed:
!
!     gfortran checkpoint.f90 $(pkg-config --cflags --libs csparse-fortran)
!     ./a.out heat.csp 270    # kills itself in step 270
!     ./a.out heat.csp        # goes on from the last checkpoint
!
! Heat spreads along a ring, u = A u, and hot material conducts less from then on, so both A and u
! change in every step. The result has the same bits however often the run is restarted.
program checkpoint
    use, intrinsic :: iso_c_binding, only: c_int
    use, intrinsic :: iso_fortran_env, only: error_unit, output_unit, real64
    use csparse
    implicit none

    interface
        integer(c_int) function raise(signal) bind(c)
            import
            integer(c_int), value :: signal
        end function
    end interface

    integer, parameter :: points = 1000, steps = 500, steps_per_checkpoint = 50, sigkill = 9
    character(256) :: path, argument
    integer :: step, fatal_step = -1
    real(real64) :: u(points)
    type(csparse_matrix) :: A
    type(csparse_writer) :: file
    type(csparse_task) :: saving

    if (command_argument_count() < 1) stop 'usage: checkpoint FILE [FATAL_STEP]'
    call get_command_argument(1, path)
    call get_command_argument(2, argument)
    if (argument /= '') read (argument, *) fatal_step

    call check(csparse_writer_open(file, path, &
                                   csparse_write_options(append=.true., background=.true.)))
    if (.not. restarted()) then
        call start()
        call save_state()
    end if
    print '(a, i0)', 'starting from step ', step
    flush (output_unit)

    do while (step < steps)
        call advance()
        if (mod(step, steps_per_checkpoint) == 0) call save_state()
        if (step == fatal_step) call check(raise(sigkill))
    end do
    call check(csparse_task_wait(saving))
    call csparse_writer_destroy(file)
    call csparse_destroy(A)
    print '(a, es24.16, a, i0)', 'u(1) is', u(1), ' after step ', step

contains

    ! Each row has its diagonal and then its two neighbours.
    subroutine start()
        integer :: i

        call check(csparse_csr_create(A, points, points, [(3*i + 1, i=0, points)], &
                                      [(i, modulo([i - 2, i], points) + 1, i=1, points)], &
                                      [(0.5d0, 0.25d0, 0.25d0, i=1, points)]))
        u = [(merge(1, 0, mod(i, 100) < 10), i=0, points - 1)]
        step = 0
    end subroutine

    subroutine advance()
        real(real64) :: before(points)
        real(real64), pointer :: values(:)

        before = u
        call check(csparse_spmv(CSPARSE_OP_N, 1d0, A, before, 0d0, u))
        call check(csparse_mutable_values(A, values))
        values(2::3) = values(2::3)*(1 - u/1000)
        values(3::3) = values(2::3)
        values(1::3) = 1 - 2*values(2::3)
        step = step + 1
    end subroutine

    ! Such as 'u 150'. No two entries of a file may have the same name.
    character(32) function name_now(what)
        character(*), intent(in) :: what

        write (name_now, '(a, 1x, i0)') what, step
    end function

    ! The calls return once they have copied the values, and the solver goes on. The pattern is
    ! saved once. The step's number comes last, where a restart looks for it.
    subroutine save_state()
        type(csparse_write_options) :: options

        call check(csparse_task_wait(saving)) ! the one before, which has had time to finish
        call check(csparse_writer_add(file, A, csparse_write_options(name=name_now('A'), &
                                                                     values_only=step > 0)))
        options%name = name_now('u')
        options%metadata = [csparse_pair('unit', 'K')]
        call check(csparse_writer_add_dense(file, u, options))
        call check(csparse_writer_add_dense(file, step, &
                                            csparse_write_options(name=name_now('step'))))
        call check(csparse_writer_commit_async(saving, file))
    end subroutine

    ! False if the file has no checkpoint yet.
    logical function restarted()
        type(csparse_reader) :: reader
        type(csparse_entry), allocatable :: entry
        integer :: status

        call check(csparse_reader_open(reader, csparse_path(path)))
        status = csparse_reader_last(entry, reader)
        restarted = status /= CSPARSE_NOT_FOUND
        if (restarted) then
            call check(status)
            call check(csparse_reader_load_dense_into(step, reader))
            call check(csparse_reader_find(entry, reader, name_now('u')))
            call check(csparse_reader_load_dense_into(u, reader))
            call check(csparse_load(A, path, csparse_read_options(name='A 0')))
            if (step > 0) &
                call check(csparse_load_values(A, path, csparse_read_options(name=name_now('A'))))
        end if
        call csparse_reader_destroy(reader)
    end function

    subroutine check(status)
        integer, intent(in) :: status

        if (status == CSPARSE_OK) return
        write (error_unit, '(a)') csparse_last_error()
        stop 1
    end subroutine
end program

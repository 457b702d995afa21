! The calls of libcsparse_mpi as C declares them.
module csparse_mpi_prototypes
    use csparse_mirrors
    implicit none

    ! The standard takes this for the type of mpi_f08, whose name and component it has. So no
    ! Fortran module of MPI is needed here, which might have come from another compiler.
    type, bind(c) :: MPI_Comm
        integer(c_int) :: MPI_VAL
    end type

    interface
        integer(c_intptr_t) function c_comm(comm) bind(c, name='csparse_fortran_communicator')
            import
            integer(c_int), value :: comm
        end function
    end interface

    ! <csparse/mpi.h>
    interface
        integer(c_int) function c_mpi_send(matrix, destination, tag, comm, options) &
            bind(c, name='csparse_mpi_send')
            import
            type(csparse_matrix), value :: matrix
            integer(c_int), value :: destination, tag
            integer(c_intptr_t), value :: comm
            type(c_write_options), intent(in), optional :: options
        end function

        integer(c_int) function c_mpi_recv(out, source, tag, comm, options) &
            bind(c, name='csparse_mpi_recv')
            import
            type(csparse_matrix), intent(out) :: out
            integer(c_int), value :: source, tag
            integer(c_intptr_t), value :: comm
            type(c_read_options), intent(in), optional :: options
        end function

        integer(c_int) function c_mpi_broadcast(matrix, root, comm, options) &
            bind(c, name='csparse_mpi_broadcast')
            import
            type(csparse_matrix), intent(inout) :: matrix
            integer(c_int), value :: root
            integer(c_intptr_t), value :: comm
            type(c_read_options), intent(in), optional :: options
        end function

        integer(c_int) function c_mpi_scatter(out, first, matrix, range, root, comm, options) &
            bind(c, name='csparse_mpi_scatter')
            import
            type(csparse_matrix), intent(out) :: out
            integer(c_int64_t), intent(out), optional :: first
            type(csparse_matrix), value :: matrix
            integer(c_int64_t), intent(in), optional :: range(2)
            integer(c_int), value :: root
            integer(c_intptr_t), value :: comm
            type(c_read_options), intent(in), optional :: options
        end function

        integer(c_int) function c_mpi_gather(out, block, settings, root, comm, options) &
            bind(c, name='csparse_mpi_gather')
            import
            type(csparse_matrix), intent(out) :: out
            type(csparse_matrix), value :: block
            type(csparse_settings), intent(in), optional :: settings
            integer(c_int), value :: root
            integer(c_intptr_t), value :: comm
            type(c_read_options), intent(in), optional :: options
        end function

        integer(c_int) function c_mpi_save(block, settings, path, comm, options) &
            bind(c, name='csparse_mpi_save')
            import
            type(csparse_matrix), value :: block
            type(csparse_settings), intent(in), optional :: settings
            character(kind=c_char), intent(in) :: path(*)
            integer(c_intptr_t), value :: comm
            type(c_write_options), intent(in), optional :: options
        end function

        integer(c_int) function c_mpi_load(out, first, path, range, comm, options) &
            bind(c, name='csparse_mpi_load')
            import
            type(csparse_matrix), intent(out) :: out
            integer(c_int64_t), intent(out), optional :: first
            character(kind=c_char), intent(in) :: path(*)
            integer(c_int64_t), intent(in), optional :: range(2)
            integer(c_intptr_t), value :: comm
            type(c_read_options), intent(in), optional :: options
        end function

        integer(c_int) function c_mpi_load_dense_into(view, path, first, comm, options) &
            bind(c, name='csparse_mpi_load_dense_into')
            import
            type(csparse_dense), value :: view
            character(kind=c_char), intent(in) :: path(*)
            integer(c_int64_t), value :: first
            integer(c_intptr_t), value :: comm
            type(c_read_options), intent(in), optional :: options
        end function

        integer(c_int) function c_mpi_load_values(block, path, comm, options) &
            bind(c, name='csparse_mpi_load_values')
            import
            type(csparse_matrix), value :: block
            character(kind=c_char), intent(in) :: path(*)
            integer(c_intptr_t), value :: comm
            type(c_read_options), intent(in), optional :: options
        end function

        integer(c_int) function c_mpi_writer_open(out, path, comm, options) &
            bind(c, name='csparse_mpi_writer_open')
            import
            type(csparse_writer), intent(out) :: out
            character(kind=c_char), intent(in) :: path(*)
            integer(c_intptr_t), value :: comm
            type(c_write_options), intent(in), optional :: options
        end function

        integer(c_int) function c_mpi_writer_add(file, block, settings, options) &
            bind(c, name='csparse_mpi_writer_add')
            import
            type(csparse_writer), value :: file
            type(csparse_matrix), value :: block
            type(csparse_settings), intent(in), optional :: settings
            type(c_write_options), intent(in), optional :: options
        end function

        integer(c_int) function c_mpi_writer_add_dense(file, rows, options) &
            bind(c, name='csparse_mpi_writer_add_dense')
            import
            type(csparse_writer), value :: file
            type(csparse_dense), value :: rows
            type(c_write_options), intent(in), optional :: options
        end function
    end interface
end module

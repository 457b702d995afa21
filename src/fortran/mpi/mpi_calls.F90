! The MPI calls, for the communicators of `use mpi` and for those of `use mpi_f08`.

#define COMMUNICATOR integer(c_int)
module csparse_mpi_integer_calls
#include "mpi_calls.fi"
end module

#define COMMUNICATOR type(MPI_Comm)
module csparse_mpi_f08_calls
#include "mpi_calls.fi"
end module

module csparse_mpi_calls
    use csparse_mpi_f08_calls
    use csparse_mpi_integer_calls
    use csparse_mpi_prototypes
    use csparse_support
    implicit none
    private
    public :: csparse_mpi_send, csparse_mpi_recv, csparse_mpi_broadcast, csparse_mpi_scatter, &
              csparse_mpi_gather, csparse_mpi_save, csparse_mpi_load, csparse_mpi_load_dense_into, &
              csparse_mpi_load_values, csparse_mpi_writer_open
    public :: csparse_mpi_writer_add, csparse_mpi_writer_add_dense

    interface csparse_mpi_writer_add_dense
        module procedure writer_add_dense_view
    end interface

contains

    integer(c_int) function csparse_mpi_writer_add(file, block, settings, options) result(status)
        type(csparse_writer), intent(in) :: file
        type(csparse_matrix), intent(in) :: block
        type(csparse_settings), intent(in), optional :: settings
        type(csparse_write_options), intent(in), optional :: options
        type(held_write_options), target :: held

        status = c_mpi_writer_add(file, block, settings, hold(held, options))
    end function

    integer(c_int) function writer_add_dense_view(file, rows, options) result(status)
        type(csparse_writer), intent(in) :: file
        type(csparse_dense), intent(in) :: rows
        type(csparse_write_options), intent(in), optional :: options
        type(held_write_options), target :: held

        status = c_mpi_writer_add_dense(file, rows, hold(held, options))
    end function
end module

! A user's MPI program: each rank saves one row of a diagonal matrix, and then loads the whole.
program user_mpi
    use mpi
    use csparse_mpi
    implicit none

    integer :: rank, ranks, error
    type(csparse_matrix) :: row, whole
    type(csparse_info) :: info

    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
    call check(csparse_csr_create(row, 1, ranks, [1, 2], [rank + 1], [1d0]))
    call check(csparse_mpi_save(row, path='rows.csp', comm=MPI_COMM_WORLD))
    call check(csparse_load(whole, 'rows.csp'))
    info = csparse_get_info(whole)
    if (info%rows /= ranks) error stop 'a row is missing'
    call csparse_destroy(row)
    call csparse_destroy(whole)
    call MPI_Finalize(error)

contains

    subroutine check(status)
        integer, intent(in) :: status

        if (status /= CSPARSE_OK) error stop csparse_last_error()
    end subroutine
end program

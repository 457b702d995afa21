! Every MPI call on two ranks, with the communicators of mpi_f08 and the integers of older code.
program ranks
    use mpi_f08
    use csparse_mpi
    use support
    implicit none

    integer :: rank, last
    integer(long) :: first, range(2)
    real(dp), allocatable :: own(:)
    real(dp), target :: wide(3)
    type(MPI_Comm) :: reversed
    type(csparse_matrix) :: A, B, block
    type(csparse_writer) :: file

    call refused(csparse_mpi_load(A, path='a.csp', comm=MPI_COMM_WORLD), 'not initialized')
    call MPI_Init()
    ! Rank 0 of this one is not the world's, so a call on the wrong communicator shows.
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, reversed)
    call MPI_Comm_rank(reversed, rank)
    range = merge([0, 2], [2, 3], rank == 0)
    last = int(range(2))

    if (rank == 0) then
        A = sample()
        call ok(csparse_mpi_send(A, 1, 7, reversed))
    else
        call made(csparse_mpi_recv(B, MPI_ANY_SOURCE, 7, reversed%MPI_VAL), B, dense)
    end if
    call ok(csparse_mpi_broadcast(A, 0, reversed))
    call expect_elements(A, dense)
    call ok(csparse_mpi_scatter(block, matrix=A, root=0, comm=reversed))
    call ok(csparse_mpi_gather(B, block, root=1, comm=reversed))
    if (rank == 1) call made(CSPARSE_OK, B, dense)
    call csparse_destroy(block)

    call ok(csparse_mpi_scatter(block, first, A, range, 0, reversed%MPI_VAL))
    call expect(first == range(1))
    call ok(csparse_mpi_save(block, path='a.csp  ', comm=reversed))
    call made(csparse_load(B, 'a.csp'), B, dense)
    call made(csparse_mpi_load(B, first, 'a.csp', range, reversed), B, dense(first + 1:last, :))

    call ok(csparse_mpi_writer_open(file, 'b.csp', reversed))
    call ok(csparse_mpi_writer_add(file, block, options=csparse_write_options(values_only=.true.)))
    call ok(csparse_mpi_writer_add_dense(file, x(first + 1:last)))
    call ok(csparse_writer_commit(file))
    call csparse_writer_destroy(file)
    allocate (own(last - first))
    call ok(csparse_mpi_load_dense_into(own, 'b.csp', first, reversed))
    call expect(all(own == x(first + 1:last)))
    call ok(csparse_mpi_load_dense_into(own(:1), 'b.csp', 1_long, reversed%MPI_VAL))
    call expect(own(1) == x(2))
    ! Only rank 1 has a gap, and both hear of it.
    call refused(csparse_mpi_load_dense_into(csparse_host_vector(wide(::rank + 1)), 'b.csp', &
                                             0_long, reversed), 'not contiguous')
    call ok(csparse_scale(block, 0*own))
    call made(csparse_mpi_load_values(block, 'b.csp', reversed), block, dense(first + 1:last, :))

    call expect(csparse_mpi_load(B, path='missing.csp', comm=reversed) == CSPARSE_IO_ERROR)
    call refused(csparse_mpi_broadcast(A, 0, MPI_COMM_NULL), 'MPI_COMM_NULL')
    call csparse_destroy(A)
    call MPI_Finalize()
end program

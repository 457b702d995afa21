/* Only C can turn a Fortran communicator into its own. */
#include <mpi.h>

#include <stdint.h>

intptr_t csparse_fortran_communicator(int comm);

/* An MPI_Comm is a pointer or an int, and on the systems that libcsparse runs on either is passed
 * as an intptr_t is. MPI may abort if it is asked while it is not running; libcsparse_mpi says so
 * in a status instead. */
intptr_t csparse_fortran_communicator(int comm)
{
    int started, finished;
    MPI_Initialized(&started);
    MPI_Finalized(&finished);
    return (intptr_t)(started && !finished ? MPI_Comm_f2c(comm) : MPI_COMM_NULL);
}

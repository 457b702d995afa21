/* Matrices across MPI ranks. Link libcsparse_mpi: pkg-config csparse-mpi, or CMake's csparse::mpi.
 *
 * A distributed matrix is one block on each rank, in rank order: consecutive rows of a CSR matrix
 * with global column indices, or consecutive columns of a CSC one. A rank with no share holds a
 * block of no rows (columns). Matrices may be of any size and in any place, which may differ from
 * rank to rank; MPI need not know CUDA. All that arrives is checked as <csparse/io.h> describes.
 *
 * Errors. If a call fails on one rank, it returns the same status on all that take part, with the
 * same message, which names the rank and the cause. Outputs are then NULL, and the communicator is
 * fit for the next call. Only a bad communicator, or a bad peer or tag for send and receive, is
 * refused on the spot, since nobody can be told. timeout_ms plays no part. `progress` and
 * deadline_ms apply as a rank reads a file, writes its part or receives a matrix, and never end a
 * wait inside MPI.
 *
 * If a process dies, MPI decides: mpirun normally ends the whole job, and otherwise the others may
 * wait for good, as they do for a rank that never makes the call. An MPI error goes to the
 * communicator's handler; if that returns, the status is CSPARSE_IO_ERROR, perhaps on one rank
 * only. A save that is cut short leaves the old file whole, and may leave a .csparse-*.tmp by it.
 *
 * Collective calls work on a duplicate of the communicator, so they never meet the caller's own
 * messages. Only the calling thread calls MPI, so MPI_THREAD_FUNNELED is enough, except for a
 * writer in the background. */
#ifndef CSPARSE_MPI_H
#define CSPARSE_MPI_H

#include <csparse/background.h>

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Between two ranks. ----
 *
 * A matrix travels as several messages with the tag, and answers come back with it, so neither rank
 * may have other messages for the other under way with that tag. Like MPI_Ssend, a send returns
 * only once the matrix is received. The source may be MPI_ANY_SOURCE and the tag MPI_ANY_TAG; to
 * learn them, call MPI_Probe first. A send refuses values_only and other formats than .csp. The
 * caller destroys *out. */
CSPARSE_API csparse_status csparse_mpi_send(const csparse_matrix *matrix, int destination, int tag,
                                            MPI_Comm comm, const csparse_write_options *options);
CSPARSE_API csparse_status csparse_mpi_recv(csparse_matrix **out, int source, int tag,
                                            MPI_Comm comm, const csparse_read_options *options);

/* ---- Collective calls. A matrix that is an input is read after the options' stream. ---- */

/* Gives every other rank its own copy of the root's *matrix, to destroy. The root's stays as it is,
 * on failure too. */
CSPARSE_API csparse_status csparse_mpi_broadcast(csparse_matrix **matrix, int root, MPI_Comm comm,
                                                 const csparse_read_options *options);

/* Gives each rank, the root too, a block of the root's matrix, to destroy; other ranks' `matrix` is
 * ignored. This rank gets rows (columns, for CSC) [range[0], range[1]), counted from 0; ranges may
 * overlap or leave gaps. NULL ranges split the matrix in rank order, evenly by stored entries.
 * Unless `first` is NULL, *first is where the block starts.
 *
 * Blocks are general: those of a symmetric, Hermitian or triangular matrix hold their rows of the
 * whole matrix that it stands for, or with the root's option stored_only just their stored entries.
 * options->layout converts a block after the split. */
CSPARSE_API csparse_status csparse_mpi_scatter(csparse_matrix **out, int64_t *first,
                                               const csparse_matrix *matrix, const int64_t *range,
                                               int root, MPI_Comm comm,
                                               const csparse_read_options *options);

/* Joins the blocks into a matrix for the root to destroy. Elsewhere *out is NULL.
 *
 * The blocks agree in layout, base, index type, value type and the dimension that they share. The
 * offsets become 64-bit if any block's are, or if the entries need it. `settings`, the same on all
 * ranks, are the whole matrix's: so the blocks of a symmetric matrix may hold one triangle. With
 * NULL they are the blocks' own, which must be alike and, on more than one rank, general. */
CSPARSE_API csparse_status csparse_mpi_gather(csparse_matrix **out, const csparse_matrix *block,
                                              const csparse_settings *settings, int root,
                                              MPI_Comm comm, const csparse_read_options *options);

/* Saves the matrix that csparse_mpi_gather would make in one .csp file, or with `append` adds it to
 * one, as atomically and durably as csparse_save. Each rank writes its own block, so all must see
 * the path's folder. The name, metadata, compression, codec_version, append and no_fsync are rank
 * 0's; values_only is refused. */
CSPARSE_API csparse_status csparse_mpi_save(const csparse_matrix *block,
                                            const csparse_settings *settings, const char *path,
                                            MPI_Comm comm, const csparse_write_options *options);

/* Gives each rank the block that csparse_mpi_scatter would, from any .csp file, whoever wrote it.
 * A rank reads only the chunks that hold its block, unless it must expand the matrix. If the ranks
 * do not all find the same content, as when a save replaces the file meanwhile, the status is
 * CSPARSE_IO_ERROR. Of another format or a pipe, rank 0 loads the whole matrix and scatters it. */
CSPARSE_API csparse_status csparse_mpi_load(csparse_matrix **out, int64_t *first, const char *path,
                                            const int64_t *range, MPI_Comm comm,
                                            const csparse_read_options *options);

/* Gives each rank the rows of a dense entry from `first` on, as csparse_reader_load_dense_into
 * does. The view has all the array's columns, in either order. To split a vector like its matrix,
 * pass the `first` and the rows of the block from csparse_mpi_load. Of another format each rank
 * reads the whole file. A pipe gives CSPARSE_UNSUPPORTED. */
CSPARSE_API csparse_status csparse_mpi_load_dense_into(csparse_dense view, const char *path,
                                                       int64_t first, MPI_Comm comm,
                                                       const csparse_read_options *options);

/* Applies an update as csparse_load_values does, to blocks that together have its pattern, however
 * they are split. For a matrix that is not general, load the blocks with stored_only. No block
 * changes unless all ranks have read their values. */
CSPARSE_API csparse_status csparse_mpi_load_values(csparse_matrix *block, const char *path,
                                                   MPI_Comm comm,
                                                   const csparse_read_options *options);

/* ---- The collective writer. ---- */

/* Opens a csparse_writer on one regular file, whose directory all ranks must see. The options
 * append, background and no_fsync are rank 0's. `background` needs MPI_THREAD_MULTIPLE, and gives
 * CSPARSE_UNSUPPORTED without it.
 *
 * On this writer csparse_writer_commit, csparse_writer_commit_async and csparse_writer_destroy are
 * collective, and a commit's task has the same status on every rank. Waiting for a task is not
 * collective. Destroy the writer before MPI_Finalize; that waits for tasks that are under way, and
 * an exit without it does not.
 *
 * Rank 0 alone may add entries of its own, with the calls of <csparse/entries.h>. If one fails
 * after it has begun to write, the next collective call fails on all ranks. */
CSPARSE_API csparse_status csparse_mpi_writer_open(csparse_writer **out, const char *path,
                                                   MPI_Comm comm,
                                                   const csparse_write_options *options);

/* Collective. The first adds the matrix that csparse_mpi_gather would make, or its values only. The
 * second adds the dense array that has each rank's rows, in rank order; the ranks agree in type and
 * columns, and an array of several columns is stored row-major. The name, metadata, compression,
 * codec_version and values_only are rank 0's. A `file` that csparse_mpi_writer_open did not make is
 * refused on the spot. */
CSPARSE_API csparse_status csparse_mpi_writer_add(csparse_writer *file, const csparse_matrix *block,
                                                  const csparse_settings *settings,
                                                  const csparse_write_options *options);
CSPARSE_API csparse_status csparse_mpi_writer_add_dense(csparse_writer *file, csparse_dense rows,
                                                        const csparse_write_options *options);

#ifdef __cplusplus
}
#endif

#endif

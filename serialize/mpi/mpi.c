/* libcsparse_mpi: makes a group of a communicator, and leaves the rest to libcsparse. */
#include "serialize/ranks/private.h"
#include "src/base/status.h"

#include <csparse/mpi.h>

#include <time.h>

enum {
    MOST_UNDER_WAY = 64,
    SHORTEST_NAP_NS = 1000,
    LONGEST_NAP_NS = 500000
};

typedef struct mpi_group {
    group base;
    const group_calls *calls;
    MPI_Comm comm;
    int tag;
    MPI_Request sends[MOST_UNDER_WAY]; /* a ring */
    size_t started;
} mpi_group;

#define refuse(m, ...) ((m)->calls->set_message(__VA_ARGS__), CSPARSE_BAD_ARGUMENT)

static csparse_status checked(const mpi_group *m, int error)
{
    if (error == MPI_SUCCESS)
        return CSPARSE_OK;
    char words[MPI_MAX_ERROR_STRING] = "";
    int length;
    MPI_Error_string(error, words, &length);
    m->calls->set_message("MPI failed: %s", words);
    return CSPARSE_IO_ERROR;
}

static csparse_status send_bytes(group *g, int peer, const void *bytes, size_t size, bool lasting)
{
    mpi_group *m = (mpi_group *)g;
    if (!lasting)
        return checked(m, MPI_Send(bytes, (int)size, MPI_BYTE, peer, m->tag, m->comm));
    MPI_Request *request = &m->sends[m->started++ % MOST_UNDER_WAY];
    TRY(checked(m, MPI_Waitall(1, request, MPI_STATUSES_IGNORE)));
    return checked(m, MPI_Isend(bytes, (int)size, MPI_BYTE, peer, m->tag, m->comm, request));
}

static csparse_status wait_for_sends(group *g)
{
    mpi_group *m = (mpi_group *)g;
    return checked(m, MPI_Waitall(MOST_UNDER_WAY, m->sends, MPI_STATUSES_IGNORE));
}

static csparse_status receive_bytes(group *g, int peer, void *bytes, size_t capacity, size_t *size)
{
    const mpi_group *m = (mpi_group *)g;
    MPI_Status status;
    int count;
    TRY(checked(m, MPI_Recv(bytes, (int)capacity, MPI_BYTE, peer, m->tag, m->comm, &status)));
    TRY(checked(m, MPI_Get_count(&status, MPI_BYTE, &count)));
    *size = (size_t)count;
    return CSPARSE_OK;
}

static csparse_status broadcast_bytes(group *g, int root, void *bytes, size_t size)
{
    const mpi_group *m = (mpi_group *)g;
    return checked(m, MPI_Bcast(bytes, (int)size, MPI_BYTE, root, m->comm));
}

static csparse_status minimum(group *g, int *value)
{
    const mpi_group *m = (mpi_group *)g;
    const int own = *value;
    return checked(m, MPI_Allreduce(&own, value, 1, MPI_INT, MPI_MIN, m->comm));
}

/* Ranks wait for each other here, and MPI would spin on a core that the solver needs. */
static csparse_status minimum_with_naps(group *g, int *value)
{
    const mpi_group *m = (mpi_group *)g;
    const int own = *value;
    MPI_Request request;
    TRY(checked(m, MPI_Iallreduce(&own, value, 1, MPI_INT, MPI_MIN, m->comm, &request)));
    for (long nap = SHORTEST_NAP_NS;; nap += nap < LONGEST_NAP_NS ? nap / 4 : 0) {
        int is_done;
        TRY(checked(m, MPI_Test(&request, &is_done, MPI_STATUS_IGNORE)));
        if (is_done)
            return CSPARSE_OK;
        (void)nanosleep(&(struct timespec){0, nap}, NULL);
    }
}

static csparse_status add_up(group *g, int64_t *values, int count)
{
    const mpi_group *m = (mpi_group *)g;
    return checked(m, MPI_Scan(MPI_IN_PLACE, values, count, MPI_INT64_T, MPI_SUM, m->comm));
}

static csparse_status count_neighbours(group *g, int *count)
{
    const mpi_group *m = (mpi_group *)g;
    MPI_Comm machine;
    TRY(checked(m, MPI_Comm_split_type(m->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine)));
    const int error = MPI_Comm_size(machine, count);
    MPI_Comm_free(&machine);
    return checked(m, error);
}

static int before_finalizing(MPI_Comm comm, int key, void *calls, void *unused)
{
    (void)comm, (void)key, (void)unused;
    ((const group_calls *)calls)->await_tasks();
    return MPI_SUCCESS;
}

/* MPI_Finalize deletes the attributes of MPI_COMM_SELF while MPI still works. */
static csparse_status allow_background(const mpi_group *m)
{
    static _Atomic bool is_hooked;
    int level, key;
    TRY(checked(m, MPI_Query_thread(&level)));
    if (level < MPI_THREAD_MULTIPLE) {
        m->calls->set_message("a collective writer in the background needs MPI_Init_thread to "
                              "provide MPI_THREAD_MULTIPLE");
        return CSPARSE_UNSUPPORTED;
    }
    if (is_hooked)
        return CSPARSE_OK;
    TRY(checked(m, MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, before_finalizing, &key, NULL)));
    TRY(checked(m, MPI_Comm_set_attr(MPI_COMM_SELF, key, (void *)m->calls)));
    is_hooked = true;
    return checked(m, MPI_Comm_free_keyval(&key));
}

static csparse_status duplicate(group *g, group *out, bool for_background)
{
    const mpi_group *m = (mpi_group *)g;
    mpi_group *copy = (mpi_group *)out;
    *copy = *m;
    copy->comm = MPI_COMM_NULL;
    TRY(checked(m, MPI_Comm_dup(m->comm, &copy->comm)));
    if (!for_background)
        return CSPARSE_OK;
    out->minimum = minimum_with_naps;
    return allow_background(m);
}

static void release(group *g)
{
    mpi_group *m = (mpi_group *)g;
    if (m->comm != MPI_COMM_NULL)
        MPI_Comm_free(&m->comm);
}

static csparse_status open_group(mpi_group *m, MPI_Comm comm)
{
    *m = (mpi_group){{0, 0, send_bytes, wait_for_sends, receive_bytes, broadcast_bytes, minimum,
                      add_up, count_neighbours, sizeof *m, duplicate, release},
                     .comm = comm};
    for (int i = 0; i < MOST_UNDER_WAY; i++)
        m->sends[i] = MPI_REQUEST_NULL;
    TRY(csparse_private_group_calls(&m->calls, GROUP_INTERFACE));
    int started, finished, is_inter;
    MPI_Initialized(&started);
    MPI_Finalized(&finished);
    if (!started || finished)
        return refuse(m, "MPI is %s", finished ? "finalized" : "not initialized");
    if (comm == MPI_COMM_NULL)
        return refuse(m, "the communicator is MPI_COMM_NULL");
    TRY(checked(m, MPI_Comm_test_inter(comm, &is_inter)));
    if (is_inter)
        return refuse(m, "the communicator is an intercommunicator");
    TRY(checked(m, MPI_Comm_rank(comm, &m->base.rank)));
    return checked(m, MPI_Comm_size(comm, &m->base.size));
}

static csparse_status check_peer(const mpi_group *m, int peer)
{
    if (peer < 0 || peer >= m->base.size || peer == m->base.rank)
        return refuse(m, "the peer is %d, expected another of the %d ranks", peer, m->base.size);
    return CSPARSE_OK;
}

static csparse_status use_tag(mpi_group *m, int tag)
{
    int *most, found;
    TRY(checked(m, MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, (void *)&most, &found)));
    if (tag < 0 || (found && tag > *most))
        return refuse(m, "the tag is %d, which is negative or above MPI_TAG_UB", tag);
    m->tag = tag;
    return CSPARSE_OK;
}

csparse_status csparse_mpi_send(const csparse_matrix *matrix, int destination, int tag,
                                MPI_Comm comm, const csparse_write_options *options)
{
    mpi_group m;
    TRY(open_group(&m, comm));
    TRY(check_peer(&m, destination));
    TRY(use_tag(&m, tag));
    return m.calls->send(&m.base, matrix, destination, options);
}

csparse_status csparse_mpi_recv(csparse_matrix **out, int source, int tag, MPI_Comm comm,
                                const csparse_read_options *options)
{
    if (out)
        *out = NULL;
    mpi_group m;
    TRY(open_group(&m, comm));
    if (source != MPI_ANY_SOURCE)
        TRY(check_peer(&m, source));
    if (tag != MPI_ANY_TAG)
        TRY(use_tag(&m, tag));
    MPI_Status first;
    int bytes;
    TRY(checked(&m, MPI_Probe(source, tag, comm, &first)));
    TRY(checked(&m, MPI_Get_count(&first, MPI_BYTE, &bytes)));
    if (bytes != GREETING_BYTES) {
        m.calls->set_message("the next message, from rank %d with tag %d, is not a matrix",
                             first.MPI_SOURCE, first.MPI_TAG);
        return CSPARSE_WRONG_FORMAT;
    }
    m.tag = first.MPI_TAG;
    return m.calls->receive(&m.base, out, first.MPI_SOURCE, options);
}

static csparse_status begin_collective(mpi_group *m, MPI_Comm comm, csparse_matrix **out)
{
    if (out)
        *out = NULL;
    TRY(open_group(m, comm));
    return checked(m, MPI_Comm_dup(comm, &m->comm));
}

static csparse_status end_collective(mpi_group *m, csparse_status status)
{
    MPI_Comm_free(&m->comm);
    return status;
}

csparse_status csparse_mpi_broadcast(csparse_matrix **matrix, int root, MPI_Comm comm,
                                     const csparse_read_options *options)
{
    mpi_group m;
    TRY(begin_collective(&m, comm, NULL));
    return end_collective(&m, m.calls->broadcast(&m.base, matrix, root, options));
}

csparse_status csparse_mpi_scatter(csparse_matrix **out, int64_t *first,
                                   const csparse_matrix *matrix, const int64_t *range, int root,
                                   MPI_Comm comm, const csparse_read_options *options)
{
    mpi_group m;
    TRY(begin_collective(&m, comm, out));
    return end_collective(&m, m.calls->scatter(&m.base, out, first, matrix, range, root, options));
}

csparse_status csparse_mpi_gather(csparse_matrix **out, const csparse_matrix *block,
                                  const csparse_settings *settings, int root, MPI_Comm comm,
                                  const csparse_read_options *options)
{
    mpi_group m;
    TRY(begin_collective(&m, comm, out));
    return end_collective(&m, m.calls->gather(&m.base, out, block, settings, root, options));
}

csparse_status csparse_mpi_save(const csparse_matrix *block, const csparse_settings *settings,
                                const char *path, MPI_Comm comm,
                                const csparse_write_options *options)
{
    mpi_group m;
    TRY(begin_collective(&m, comm, NULL));
    return end_collective(&m, m.calls->save(&m.base, block, settings, path, options));
}

csparse_status csparse_mpi_load(csparse_matrix **out, int64_t *first, const char *path,
                                const int64_t *range, MPI_Comm comm,
                                const csparse_read_options *options)
{
    mpi_group m;
    TRY(begin_collective(&m, comm, out));
    return end_collective(&m, m.calls->load(&m.base, out, first, path, range, options));
}

csparse_status csparse_mpi_load_dense_into(csparse_dense view, const char *path, int64_t first,
                                           MPI_Comm comm, const csparse_read_options *options)
{
    mpi_group m;
    TRY(begin_collective(&m, comm, NULL));
    return end_collective(&m, m.calls->load_dense(&m.base, view, path, first, options));
}

csparse_status csparse_mpi_load_values(csparse_matrix *block, const char *path, MPI_Comm comm,
                                       const csparse_read_options *options)
{
    mpi_group m;
    TRY(begin_collective(&m, comm, NULL));
    return end_collective(&m, m.calls->load_values(&m.base, block, path, options));
}

csparse_status csparse_mpi_writer_open(csparse_writer **out, const char *path, MPI_Comm comm,
                                       const csparse_write_options *options)
{
    if (out)
        *out = NULL;
    mpi_group m;
    TRY(begin_collective(&m, comm, NULL));
    return end_collective(&m, m.calls->open_writer(&m.base, out, path, options));
}

csparse_status csparse_mpi_writer_add(csparse_writer *file, const csparse_matrix *block,
                                      const csparse_settings *settings,
                                      const csparse_write_options *options)
{
    const group_calls *calls;
    TRY(csparse_private_group_calls(&calls, GROUP_INTERFACE));
    return calls->add(file, block, settings, options);
}

csparse_status csparse_mpi_writer_add_dense(csparse_writer *file, csparse_dense rows,
                                            const csparse_write_options *options)
{
    const group_calls *calls;
    TRY(csparse_private_group_calls(&calls, GROUP_INTERFACE));
    return calls->add_dense(file, rows, options);
}

/* All that libcsparse and libcsparse_mpi know of each other. The first moves matrices within a
 * group of processes; the second makes such a group of a communicator. Not installed. */
#ifndef CSPARSE_RANKS_PRIVATE_H
#define CSPARSE_RANKS_PRIVATE_H

#include <csparse/entries.h>

#include <stdbool.h>

/* Raise the last number with any change to this file. */
#define GROUP_INTERFACE CSPARSE_VERSION "/4"

enum {
    GREETING_BYTES = 1044 /* of the first message from `send` below to `receive` */
};

typedef struct group group;

/* Sizes fit an int. */
struct group {
    int rank, size;

    /* Messages between two ranks keep their order. `lasting` bytes stay as they are until the next
     * call of `wait`, so sending them need not block. */
    csparse_status (*send)(group *g, int peer, const void *bytes, size_t size, bool lasting);
    csparse_status (*wait)(group *g);
    csparse_status (*receive)(group *g, int peer, void *bytes, size_t capacity, size_t *size);

    /* Collective. `add_up` gives the sums over this rank and those below it. */
    csparse_status (*broadcast)(group *g, int root, void *bytes, size_t size);
    csparse_status (*minimum)(group *g, int *value);
    csparse_status (*add_up)(group *g, int64_t *values, int count);
    csparse_status (*count_neighbours)(group *g,
                                       int *count); /* that share this rank's memory, and itself */

    /* Collective: makes a group of the same ranks in `bytes` of the caller's memory, which outlives
     * the call and meets no other group's messages. One for the background sleeps while it waits,
     * and is refused unless it can be used on any thread. The caller releases it, collectively. */
    size_t bytes;
    csparse_status (*duplicate)(group *g, group *out, bool for_background);
    void (*release)(group *g);
};

/* The calls of <csparse/mpi.h>, and a way to set the message of csparse_last_error. */
typedef struct group_calls {
    void (*set_message)(const char *format, ...);
    csparse_status (*send)(group *g, const csparse_matrix *matrix, int peer,
                           const csparse_write_options *options);
    csparse_status (*receive)(group *g, csparse_matrix **out, int peer,
                              const csparse_read_options *options);
    csparse_status (*broadcast)(group *g, csparse_matrix **matrix, int root,
                                const csparse_read_options *options);
    csparse_status (*scatter)(group *g, csparse_matrix **out, int64_t *first,
                              const csparse_matrix *matrix, const int64_t *range, int root,
                              const csparse_read_options *options);
    csparse_status (*gather)(group *g, csparse_matrix **out, const csparse_matrix *block,
                             const csparse_settings *settings, int root,
                             const csparse_read_options *options);
    csparse_status (*save)(group *g, const csparse_matrix *block, const csparse_settings *settings,
                           const char *path, const csparse_write_options *options);
    csparse_status (*load)(group *g, csparse_matrix **out, int64_t *first, const char *path,
                           const int64_t *range, const csparse_read_options *options);
    csparse_status (*load_dense)(group *g, csparse_dense view, const char *path, int64_t first,
                                 const csparse_read_options *options);
    csparse_status (*load_values)(group *g, csparse_matrix *block, const char *path,
                                  const csparse_read_options *options);
    csparse_status (*open_writer)(group *g, csparse_writer **out, const char *path,
                                  const csparse_write_options *options);
    csparse_status (*add)(csparse_writer *file, const csparse_matrix *block,
                          const csparse_settings *settings, const csparse_write_options *options);
    csparse_status (*add_dense)(csparse_writer *file, csparse_dense rows,
                                const csparse_write_options *options);
    void (*await_tasks)(void);
} group_calls;

/* CSPARSE_UNSUPPORTED unless `version` is this library's GROUP_INTERFACE. */
CSPARSE_API csparse_status csparse_private_group_calls(const group_calls **out,
                                                       const char *version);

#endif

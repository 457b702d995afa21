/* The members of group_calls. Outputs that are not NULL have been cleared. */
#ifndef CSPARSE_RANKS_CALLS_H
#define CSPARSE_RANKS_CALLS_H

#include "serialize/ranks/private.h"

csparse_status group_send(group *g, const csparse_matrix *matrix, int peer,
                          const csparse_write_options *options);
csparse_status group_receive(group *g, csparse_matrix **out, int peer,
                             const csparse_read_options *options);
csparse_status group_broadcast(group *g, csparse_matrix **matrix, int root,
                               const csparse_read_options *options);
csparse_status group_scatter(group *g, csparse_matrix **out, int64_t *first,
                             const csparse_matrix *matrix, const int64_t *range, int root,
                             const csparse_read_options *options);
csparse_status group_gather(group *g, csparse_matrix **out, const csparse_matrix *block,
                            const csparse_settings *settings, int root,
                            const csparse_read_options *options);
csparse_status group_save(group *g, const csparse_matrix *block, const csparse_settings *settings,
                          const char *path, const csparse_write_options *options);
csparse_status group_load(group *g, csparse_matrix **out, int64_t *first, const char *path,
                          const int64_t *range, const csparse_read_options *options);
csparse_status group_load_dense(group *g, csparse_dense view, const char *path, int64_t first,
                                const csparse_read_options *options);
csparse_status group_load_values(group *g, csparse_matrix *block, const char *path,
                                 const csparse_read_options *options);
csparse_status group_open_writer(group *g, csparse_writer **out, const char *path,
                                 const csparse_write_options *options);
csparse_status group_add(csparse_writer *file, const csparse_matrix *block,
                         const csparse_settings *settings, const csparse_write_options *options);
csparse_status group_add_dense(csparse_writer *file, csparse_dense rows,
                               const csparse_write_options *options);

#endif

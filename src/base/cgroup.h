/* What the control groups of a container or a batch job allow this process. */
#ifndef CSPARSE_BASE_CGROUP_H
#define CSPARSE_BASE_CGROUP_H

#include <stdint.h>

/* INT64_MAX where nothing is limited, or nothing can be read. */
typedef struct cgroup_limits {
    int64_t bytes;
    int64_t cpus; /* the quota of CPU time, rounded up to whole CPUs */
} cgroup_limits;

/* The tightest of the process's groups and their ancestors, under version 1 or 2. `membership` is a
 * file like /proc/self/cgroup, and `mount` a directory like /sys/fs/cgroup. */
cgroup_limits cgroup_read(const char *membership, const char *mount);

/* Those of this process, read on first need. */
cgroup_limits cgroup_own(void);

#endif

#include "src/base/cgroup.h"

#include "src/base/arithmetic.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The first or second number of a file; 0 for "max", -1 or a file that is not there. */
static int64_t number_in(const char *folder, const char *name, bool second)
{
    char path[PATH_MAX], text[64] = "";
    if (snprintf(path, sizeof path, "%s/%s", folder, name) >= (int)sizeof path)
        return 0;
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    const char *number = fgets(text, sizeof text, file) && second ? strchr(text, ' ') : text;
    (void)fclose(file);
    return number ? max_i64(strtoll(number, NULL, 10), 0) : 0;
}

static void tighten(cgroup_limits *limits, const char *folder, bool unified)
{
    const int64_t bytes =
        number_in(folder, unified ? "memory.max" : "memory.limit_in_bytes", false);
    const int64_t quota = number_in(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", false);
    const int64_t period =
        quota ? number_in(folder, unified ? "cpu.max" : "cpu.cfs_period_us", unified) : 0;
    if (bytes > 0)
        limits->bytes = min_i64(limits->bytes, bytes);
    if (period > 0)
        limits->cpus = min_i64(limits->cpus, divide_up(quota, period));
}

/* A line is "ID:CONTROLLERS:PATH". Version 2 lists no controllers; version 1 mounts each list under
 * its own name. A container may have its own group at the mount's root and no such path, which the
 * walk up to the root covers too. */
static void follow_line(cgroup_limits *limits, char *line, const char *mount)
{
    (void)strsep(&line, ":");
    const char *controllers = strsep(&line, ":"), *group = strsep(&line, "\n");
    if (!group || (*controllers && !strstr(controllers, "memory") && !strstr(controllers, "cpu")))
        return;
    char folder[PATH_MAX];
    if (snprintf(folder, sizeof folder, "%s/%s%s", mount, controllers, group) >= (int)sizeof folder)
        return;
    char *below_root = folder + strlen(folder) - strlen(group);
    for (char *cut = folder + strlen(folder); cut; cut = strrchr(below_root, '/')) {
        *cut = '\0';
        tighten(limits, folder, !*controllers);
    }
}

cgroup_limits cgroup_read(const char *membership, const char *mount)
{
    cgroup_limits limits = {INT64_MAX, INT64_MAX};
    FILE *file = fopen(membership, "re");
    if (!file)
        return limits;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);)
        follow_line(&limits, line, mount);
    (void)fclose(file);
    return limits;
}

/* Threads that race store the same. Unlike a lock, that holds up no child of a fork. */
cgroup_limits cgroup_own(void)
{
    static _Atomic int64_t bytes, cpus;
    if (cpus == 0) {
        const cgroup_limits found = cgroup_read("/proc/self/cgroup", "/sys/fs/cgroup");
        bytes = found.bytes;
        cpus = found.cpus;
    }
    return (cgroup_limits){bytes, cpus};
}

#include "src/base/cgroup.h"
#include "tests/support/check.h"
#include "tests/support/files.h"

#include <stdio.h>
#include <sys/stat.h>

TEST_SUITE(cgroups);

static void put(const char *name, const char *text)
{
    char path[4096];
    (void)snprintf(path, sizeof path, "%s", temp_path(name));
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        (void)mkdir(path, 0700);
        *slash = '/';
    }
    write_file(path, text, strlen(text));
}

static void assert_limits(int64_t bytes, int64_t cpus)
{
    const cgroup_limits found = cgroup_read(temp_path("membership"), temp_path("fs"));
    assert_equal(found.bytes, bytes);
    assert_equal(found.cpus, cpus);
}

Test(cgroups, a_task_of_a_batch_job_has_the_tightest_limits_above_it)
{
    assert_limits(INT64_MAX, INT64_MAX);
    put("membership", "0::/slurm/job_7/task_0\n");
    put("fs/slurm/job_7/task_0/memory.max", "max\n");
    put("fs/slurm/job_7/task_0/cpu.max", "max 100000\n");
    assert_limits(INT64_MAX, INT64_MAX);
    put("fs/slurm/job_7/memory.max", "4294967296\n");
    put("fs/slurm/memory.max", "8589934592\n");
    put("fs/slurm/job_8/memory.max", "4096\n");
    put("fs/slurm/cpu.max", "250000 100000\n");
    assert_limits(INT64_C(1) << 32, 3);
}

Test(cgroups, a_container_has_its_own_at_the_root)
{
    put("membership", "0::/\n");
    put("fs/memory.max", "1048576\n");
    put("fs/cpu.max", "5000 100000\n");
    assert_limits(1 << 20, 1);
}

Test(cgroups, version_1_has_a_tree_for_each_controller)
{
    put("membership", "odd\n5:pids:/docker/a\n4:memory:/docker/a\n2:cpu,cpuacct:/docker/a\n0::/\n");
    put("fs/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    put("fs/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    put("fs/memory/memory.limit_in_bytes", "2097152\n");
    assert_limits(2 << 20, INT64_MAX);
    put("fs/cpu,cpuacct/docker/a/cpu.cfs_quota_us", "100000\n");
    put("fs/cpu,cpuacct/docker/a/cpu.cfs_period_us", "50000\n");
    assert_limits(2 << 20, 2);
}

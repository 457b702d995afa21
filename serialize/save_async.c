/* The public calls that write one matrix in the background. */
#include "serialize/csp/records/label.h"
#include "serialize/save.h"
#include "src/base/cpu.h"
#include "src/base/task.h"
#include "src/matrix/snapshot.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

typedef struct saving {
    snapshot taken;
    csparse_write_options options;
    csparse_endpoint shown; /* as the caller gave it, for messages */
    csparse_endpoint to;    /* a path from the root, or a descriptor of our own */
    char *room[];           /* for the label and the path */
} saving;

static void saving_free(saving *job)
{
    if (!job)
        return;
    snapshot_free(&job->taken);
    if (job->to.kind == CSPARSE_ENDPOINT_FD && job->to.fd >= 0)
        close(job->to.fd);
    free(job);
}

static csparse_status run(void *context)
{
    saving *job = context;
    csparse_status status = snapshot_await(&job->taken, &job->options.stream);
    if (status == CSPARSE_OK)
        status = save_snapshot(job->taken.matrix, job->to, &job->options);
    status = at_endpoint(&job->shown, status);
    saving_free(job);
    return status;
}

/* The caller may change its directory, close its descriptor and free its texts. */
static csparse_status saving_new(saving **out, csparse_endpoint to,
                                 const csparse_write_options *options)
{
    const label given = {options->name, options->metadata};
    const char *path = to.path ? to.path : "";
    const int fd = to.path ? channel_named_fd(path) : to.fd;
    const bool has_fd = fd >= 0 || !to.path, is_relative = !has_fd && *path != '/';
    char folder[PATH_MAX] = "";
    if (is_relative && !getcwd(folder, sizeof folder))
        return fail_errno(errno, "cannot find the current directory");
    const size_t path_bytes = strlen(folder) + strlen(path) + 2;
    saving *job = *out = memory_zeroed(1, sizeof *job + label_bytes(given) + path_bytes);
    if (!job)
        return CSPARSE_OUT_OF_MEMORY;
    const label copy = label_copy(job->room, given);
    char *whole = (char *)job->room + label_bytes(given);
    (void)snprintf(whole, path_bytes, "%s%s%s", folder, is_relative ? "/" : "", path);
    job->options = *options;
    job->options.name = copy.name;
    job->options.metadata = copy.metadata;
    job->shown = to.path ? csparse_path(whole + strlen(whole) - strlen(path)) : to;
    job->to = has_fd ? csparse_fd(fcntl(fd, F_DUPFD_CLOEXEC, 0)) : csparse_path(whole);
    return job->to.fd >= 0 ? CSPARSE_OK : fail_errno(errno, "cannot duplicate it");
}

static csparse_status prepare(csparse_task **task, saving **job, const csparse_matrix *matrix,
                              csparse_endpoint to, const csparse_write_options *options)
{
    const csparse_info info = csparse_get_info(matrix);
    task_plan plan = {.bytes = array_bytes(&info, ARRAY_VALUES),
                      .has_handle = true,
                      .uses_device = on_device(matrix->place)};
    TRY(endpoint_key(&plan.key, to));
    TRY(task_reserve(task, plan));
    TRY(saving_new(job, to, options));
    (*job)->options.threads = task_threads(options->threads, plan.uses_device);
    return snapshot_matrix(&(*job)->taken, matrix, options->stream);
}

static csparse_status start(csparse_task **out, const csparse_matrix *matrix, csparse_endpoint to,
                            const csparse_write_options *given)
{
    csparse_write_options options;
    csparse_info info;
    TRY(matrix_describe(&info, matrix));
    TRY(write_options_resolve(&options, given));
    csparse_task *task = NULL;
    saving *job = NULL;
    const int outer = cpu_exchange_threads(options.threads);
    const csparse_status status = prepare(&task, &job, matrix, to, &options);
    cpu_exchange_threads(outer);
    if (status != CSPARSE_OK) {
        saving_free(job);
        task_cancel(task);
        return at_endpoint(&to, status);
    }
    task_start(*out = task, run, job);
    return CSPARSE_OK;
}

csparse_status csparse_save_async(csparse_task **out, const csparse_matrix *matrix,
                                  const char *path, const csparse_write_options *options)
{
    REQUIRE(out);
    *out = NULL;
    REQUIRE(path);
    return start(out, matrix, csparse_path(path), options);
}

csparse_status csparse_send_async(csparse_task **out, const csparse_matrix *matrix, int fd,
                                  const csparse_write_options *options)
{
    REQUIRE(out);
    *out = NULL;
    return start(out, matrix, csparse_fd(fd), options);
}

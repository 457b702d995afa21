#include "serialize/ranks/team.h"

#include "serialize/writer.h"
#include "src/base/arithmetic.h"
#include "src/base/task.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* What the other ranks need to find rank 0's file. */
typedef struct invitation {
    atomic_file file; /* with no temporary name, it is appended to in place */
    int64_t position; /* past its last commit, where the token is */
    struct timespec token;
} invitation;

static csparse_status check_regular(const char *path)
{
    struct stat about;
    const bool exists = stat(path, &about) == 0;
    if (!exists && errno != ENOENT)
        return fail_errno(errno, "cannot create");
    if (channel_named_fd(path) >= 0 || (exists && !S_ISREG(about.st_mode)))
        return fail(CSPARSE_IO_ERROR, "ranks can save together only to a regular file");
    return CSPARSE_OK;
}

/* A rank might find a copy of the file on a disk of its own, but not with this in it. */
static csparse_status leave_token(invitation *out, output *o)
{
    out->position = o->out.position;
    clock_gettime(CLOCK_REALTIME, &out->token);
    TRY(sink_rewrite(&o->out, &out->token, sizeof out->token, out->position));
    return file_settle(out->file.fd, false);
}

static csparse_status invite(invitation *out, csparse_writer *w)
{
    output *o = &w->file;
    locked_file *locked = &o->appending.file;
    TRY(check_regular(w->path));
    TRY(writer_open_output(w));
    atomic_file *new_file = !o->appends              ? &o->out.file
                            : locked->is_replacement ? &locked->next
                                                     : NULL;
    if (w->team->callers->size == 1)
        return CSPARSE_OK;
    if (new_file)
        TRY(atomic_file_reveal(new_file));
    out->file = new_file ? *new_file : locked->at;
    return new_file ? CSPARSE_OK : leave_token(out, o);
}

static csparse_status join(csparse_writer *w, const invitation *given)
{
    int *fd = &w->team->file.fd;
    if (given->file.temporary[0])
        return atomic_file_join(fd, w->path, &given->file);
    TRY(check_regular(w->path));
    if ((*fd = (int)TEMP_FAILURE_RETRY(open(w->path, O_RDWR | O_CLOEXEC | O_NOCTTY))) < 0)
        return fail_errno(errno, "cannot open it; do all see the same folder?");
    struct timespec token = {0};
    if (TEMP_FAILURE_RETRY(pread(*fd, &token, sizeof token, given->position)) < 0)
        return fail_errno(errno, "cannot read");
    if (token.tv_sec != given->token.tv_sec || token.tv_nsec != given->token.tv_nsec)
        return fail(CSPARSE_BAD_ARGUMENT, "its own path, %s, names another file", w->path);
    return CSPARSE_OK;
}

static csparse_status open_file(csparse_writer *w)
{
    group *g = w->team->callers;
    invitation given = {0};
    TRY(agree(g, g->rank == 0 ? invite(&given, w) : CSPARSE_OK));
    TRY(g->broadcast(g, 0, &given, sizeof given));
    return agree(g, g->rank == 0 ? CSPARSE_OK : join(w, &given));
}

static csparse_status form_team(csparse_writer *w, group *g, const team_calls *calls)
{
    int64_t choices[] = {w->usual.append, w->usual.background, w->usual.no_fsync};
    TRY(g->broadcast(g, 0, choices, sizeof choices));
    w->usual.append = choices[0];
    w->usual.background = choices[1];
    w->usual.no_fsync = (int32_t)choices[2];
    const size_t each = round_up(g->bytes, sizeof(max_align_t));
    char *room = memory_zeroed(1, 2 * each + sizeof(team));
    const csparse_status allocated = agree(g, room ? CSPARSE_OK : CSPARSE_OUT_OF_MEMORY);
    if (allocated != CSPARSE_OK) {
        free(room);
        return allocated;
    }
    team *t = w->team = (team *)(room + 2 * each);
    *t = (team){(group *)room, (group *)(room + each), .file = {-1, .durable = !w->usual.no_fsync}};
    w->team_calls = calls;
    w->process = getpid();
    w->is_helper = g->rank > 0;
    w->file.out.kind = SINK_FILE;
    const csparse_status status = g->duplicate(g, t->callers, false);
    return agree(g, first_failure(status, g->duplicate(g, t->steps, w->usual.background != 0)));
}

csparse_status team_open(csparse_writer *w, group *g, const team_calls *calls)
{
    TRY(form_team(w, g, calls));
    const csparse_status status = open_file(w);
    /* From now on all name the path as rank 0 does. */
    char shown[MESSAGE_BYTES] = "";
    memcpy(shown, w->path, strnlen(w->path, sizeof shown - 1));
    TRY(g->broadcast(g, 0, shown, sizeof shown));
    if (g->rank > 0)
        memcpy(w->path, shown, sizeof shown);
    return status == CSPARSE_OK ? status : fail_within(status, "%s", shown);
}

static csparse_status close_own(team *t)
{
    const int fd = t->file.fd;
    t->file.fd = -1;
    return fd < 0 || close(fd) == 0 ? CSPARSE_OK : fail_errno(errno, "cannot finish writing");
}

static csparse_status settle_own(csparse_writer *w)
{
    if (!w->is_helper)
        return CSPARSE_OK;
    TRY(file_settle(w->team->file.fd, w->team->file.durable));
    if (w->team->file.durable)
        TRY(meter_confirm(&w->file.meter));
    return w->usual.append ? CSPARSE_OK : close_own(w->team);
}

csparse_status team_commit(csparse_writer *w)
{
    group *g = w->team->steps;
    TRY(agree(g, settle_own(w)));
    tasks_await(w->key);
    return agree(g, w->is_helper ? CSPARSE_OK : output_commit(&w->file));
}

/* The others stop writing first, so that nothing of theirs can land in a later commit. */
void team_abandon(csparse_writer *w, csparse_status status)
{
    team *t = w->team;
    if (t->has_left)
        return;
    failure_keep(&t->cause, status);
    t->has_left = true;
    (void)close_own(t);
    (void)agree(t->steps, CSPARSE_OK);
    output_abandon(&w->file);
    (void)agree(t->steps, CSPARSE_OK);
    (void)failure_repeat(&t->cause);
}

void team_leave(csparse_writer *w)
{
    team *t = w->team;
    group *callers = t->callers;
    team_abandon(w, CSPARSE_IO_ERROR);
    t->steps->release(t->steps);
    callers->release(callers);
    free(callers); /* the team lies in the same memory */
}

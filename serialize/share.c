/* The public hand-over calls: a message that holds no arrays, and the descriptor of their memory.
 */
#include "serialize/csp/write/writer.h"
#include "serialize/cursor.h"
#include "src/base/cpu.h"
#include "src/matrix/region.h"
#include "src/matrix/validate.h"

#include <csparse/share.h>

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

/* The file is written, not mapped: a lack of memory is then an error instead of a signal, and no
 * child that another thread forks meanwhile keeps a writable mapping, which would forbid the seal.
 */
static csparse_status write_and_seal(int fd, const csparse_matrix *matrix, const csparse_info *info)
{
    const channel file = {.fd = fd, .is_file = true};
    for (array_id array = 0; array < ARRAY_COUNT; array++) {
        if (lseek(fd, region_position(info, array), SEEK_SET) < 0)
            return fail_errno(errno, "cannot seek");
        TRY(channel_write(&file, matrix_array(matrix, array), (size_t)array_bytes(info, array)));
    }
    if (fcntl(fd, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0)
        return fail_errno(errno, "cannot seal");
    return CSPARSE_OK;
}

static csparse_status copy_on_host(csparse_matrix **out, const csparse_matrix *matrix)
{
    const csparse_info info = csparse_get_info(matrix);
    const int fd = memfd_create("csparse", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd < 0)
        return fail_errno(errno, "cannot create shareable memory");
    const csparse_status status = write_and_seal(fd, matrix, &info);
    if (status == CSPARSE_OK)
        return region_open(out, &info, fd, (size_t)region_bytes(&info), csparse_host(NULL));
    close(fd);
    return fail_within(status, "shareable memory");
}

static csparse_status copy_shareable(csparse_matrix **out, const csparse_matrix *matrix,
                                     csparse_place place)
{
    void *stream = place.stream;
    TRY(place_await(matrix->place, &stream));
    TRY(place_await(place, &place.stream));
    TRY(validate_matrix(matrix, stream, 0, CSPARSE_BAD_ARGUMENT));
    if (on_device(place))
        return region_copy_to_device(out, matrix, place);
    csparse_matrix *fetched = NULL;
    if (on_device(matrix->place))
        TRY(csparse_copy(&fetched, matrix, place));
    const csparse_status status = copy_on_host(out, fetched ? fetched : matrix);
    csparse_destroy(fetched);
    return status;
}

csparse_status csparse_copy_shareable(csparse_matrix **out, const csparse_matrix *matrix,
                                      csparse_place place)
{
    REQUIRE(out);
    *out = NULL;
    csparse_info info;
    TRY(matrix_describe(&info, matrix));
    TRY(place_check(place));
    return copy_shareable(out, matrix, place);
}

static csparse_status send_region(const region *r, const csparse_info *info, sink *out)
{
    shared_memory memory = {.memory = r->place.memory, .bytes = (int64_t)r->bytes};
    if (on_device(r->place))
        TRY(device_identify(&memory.device, r->place.device));
    rights passed = {.fd = r->fd};
    out->channel.passed = &passed;
    writer w;
    csparse_status status = writer_open(&w, out);
    if (status == CSPARSE_OK)
        status = writer_head(&w, &(head){CSPARSE_ENTRY_MATRIX, *info, .shared = memory});
    if (status == CSPARSE_OK)
        status = writer_end(&w, info->nnz);
    status = sink_close(out, writer_close(&w, status));
    out->channel.passed = NULL;
    return status;
}

csparse_status csparse_hand_over(const csparse_matrix *matrix, int socket,
                                 const csparse_write_options *options)
{
    csparse_info info;
    csparse_write_options resolved;
    sink out;
    TRY(matrix_describe(&info, matrix));
    TRY(write_options_resolve(&resolved, options));
    if (resolved.format > CSPARSE_FORMAT_CSP || resolved.name || resolved.metadata ||
        resolved.values_only)
        return fail(CSPARSE_BAD_ARGUMENT,
                    "a hand-over takes no format, name, metadata or values_only");
    meter progress;
    meter_start(&progress, METER_OPTIONS(resolved));
    TRY(sink_open(&out, csparse_fd(socket), &resolved, &progress));
    TRY(rights_check_socket(socket));
    csparse_matrix *copy = NULL;
    const int outer = cpu_exchange_threads(resolved.threads);
    csparse_status status =
        region_is_current(matrix)
            ? CSPARSE_OK
            : copy_shareable(&copy, matrix, matrix_place(matrix, resolved.stream));
    cpu_exchange_threads(outer);
    TRY(status);
    status = send_region((copy ? copy : matrix)->region, &info, &out);
    csparse_destroy(copy);
    return at_endpoint(&out.to, status);
}

/* Holds the sender's memory against what the caller expects, and finds its place here. */
static csparse_status find_place(csparse_place *out, const shared_memory *memory,
                                 csparse_place expected)
{
    *out = expected;
    if (memory->memory != expected.memory)
        return fail(CSPARSE_UNSUPPORTED, "the matrix is %s, but options->place expects it %s",
                    on_device(expected) ? "on the host" : "on a GPU",
                    on_device(expected) ? "on a GPU" : "on the host");
    if (on_device(expected))
        TRY(device_find(&out->device, &memory->device));
    return out->device == expected.device ? CSPARSE_OK : place_await(*out, &out->stream);
}

/* The message has one entry, which has no segments. */
static csparse_status read_message(walker *w)
{
    bool found;
    w->takes_hand_over = true;
    TRY(walker_next_entry(w, &found));
    if (!found || !w->entry.shared.bytes)
        return fail(CSPARSE_UNSUPPORTED,
                    "the message is not a hand-over; csparse_recv reads what csparse_send wrote");
    TRY(walker_next_entry(w, &found));
    return found ? fail(CSPARSE_CORRUPT, "the hand-over has more than one entry") : CSPARSE_OK;
}

static csparse_status receive(csparse_matrix **out, cursor *c, rights *passed)
{
    const csparse_read_options *options = &c->options;
    if (options->offset_type || options->index_type || options->value_type || options->base ||
        options->layout || options->name || options->position)
        return fail(CSPARSE_BAD_ARGUMENT, "a hand-over takes no conversion, format or name");
    TRY(rights_check_socket(c->from.fd));
    c->in.channel.passed = passed;
    TRY(read_message(&c->walk));
    csparse_info info = c->walk.entry.info;
    const shared_memory memory = c->walk.entry.shared;
    csparse_place place;
    TRY(rights_check_one(passed));
    TRY(info_as_requested(&info, options));
    TRY(find_place(&place, &memory, options->place));
    const int fd = passed->fd;
    passed->fd = -1;
    TRY(region_open(out, &info, fd, (size_t)memory.bytes, place));
    return validate_matrix(*out, place.stream, options->threads, CSPARSE_CORRUPT);
}

csparse_status csparse_take_over(csparse_matrix **out, int socket,
                                 const csparse_read_options *options)
{
    REQUIRE(out);
    cursor c;
    rights passed = {.fd = -1};
    csparse_matrix *made = NULL;
    csparse_status status = cursor_open(&c, csparse_fd(socket), options);
    if (status == CSPARSE_OK)
        status = receive(&made, &c, &passed);
    if (passed.fd >= 0)
        close(passed.fd);
    return matrix_publish(out, made, cursor_close(&c, status));
}

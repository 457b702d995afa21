/* Hand-overs from a peer that the test plays itself, with messages and memory that it makes from
 * docs/format.md. */
#include "serialize/transport/rights.h"
#include "src/device/exported.h"
#include "src/matrix/region.h"
#include "tests/support/forge.h"
#include "tests/support/gpu.h"
#include "tests/support/transports.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

TEST_SUITE(share_faults);
TEST_SUITE(gpu_share_faults);

enum {
    BLOCK = 65536,
    BYTES = 2 * BLOCK + 24,
    SEALS = F_SEAL_WRITE | F_SEAL_SHRINK | F_SEAL_GROW
};

#define HOST_MEMORY "place:host bytes:131096"

static int count_descriptors(bool inherited_only)
{
    int count = 0;
    for (int fd = 0; fd < 256; fd++) {
        const int flags = fcntl(fd, F_GETFD);
        count += flags >= 0 && !(inherited_only && (flags & FD_CLOEXEC));
    }
    return count;
}

/* The arrays of reference_example, with `column` as the last index. */
static int example_memory(int seals, int bytes, int32_t column)
{
    const int fd = memfd_create("test", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    assert_equal(pwrite(fd, (int32_t[]){0, 2, 3}, 12, 0), 12);
    assert_equal(pwrite(fd, (int32_t[]){0, 2, column}, 12, BLOCK), 12);
    assert_equal(pwrite(fd, (double[]){1, 2, 3}, 24, 2 * BLOCK), 24);
    assert_equal(ftruncate(fd, bytes), 0);
    assert_equal(fcntl(fd, F_ADD_SEALS, seals), 0);
    return fd;
}

static blob example_message(const char *memory)
{
    char head[200];
    snprintf(head, sizeof head, "is:matrix requires:[hand-over] memory:{%s}", memory);
    reference r = reference_example(CSPARSE_CSR);
    const blob message = forge(&r, (forgery){.from = "is:matrix", .to = head, .no_segments = true});
    reference_free(&r);
    return message;
}

static void send_with(int socket, const void *bytes, size_t size, int fd, size_t copies)
{
    union {
        struct cmsghdr part;
        char bytes[CMSG_SPACE(253 * sizeof fd)];
    } control = {.bytes = {0}};
    control.part.cmsg_len = CMSG_LEN(copies * sizeof fd);
    control.part.cmsg_level = SOL_SOCKET;
    control.part.cmsg_type = SCM_RIGHTS;
    for (size_t i = 0; i < copies; i++)
        memcpy(control.bytes + CMSG_LEN(i * sizeof fd), &fd, sizeof fd);
    const struct msghdr message = {.msg_iov = &(struct iovec){(void *)bytes, size},
                                   .msg_iovlen = 1,
                                   .msg_control = &control,
                                   .msg_controllen = copies ? CMSG_SPACE(copies * sizeof fd) : 0};
    assert_equal(sendmsg(socket, &message, 0), size);
}

typedef struct play {
    const char *memory; /* default HOST_MEMORY */
    int fd;             /* closed afterwards */
    size_t first, last; /* copies of it with the first bytes, and with the last */
    size_t cut;         /* bytes left off the end */
    bool stalls;        /* else the peer closes */
    csparse_place place;
} play;

/* Checks a matrix that arrives, and that no descriptor leaks either way. */
static csparse_status take(play how)
{
    const int before = count_descriptors(false), inherited = count_descriptors(true);
    const blob message = example_message(how.memory ? how.memory : HOST_MEMORY);
    int ends[2];
    open_ends(BY_UNIX_SOCKET, ends);
    assert_equal(setsockopt(ends[0], SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int)), 0);
    send_with(ends[1], message.data, 3, how.fd, how.first);
    send_with(ends[1], message.data + 3, message.size - 3 - how.cut, how.fd, how.last);
    free(message.data);
    if (!how.stalls)
        assert_equal(shutdown(ends[1], SHUT_WR), 0);
    const csparse_read_options options = {
        .size = sizeof options, .place = how.place, .timeout_ms = 20};
    csparse_matrix *taken;
    const csparse_status status = csparse_take_over(&taken, ends[0], &options);
    assert_equal(taken != NULL, status == CSPARSE_OK);
    assert_equal(count_descriptors(true), inherited);
    if (taken) {
        reference r = reference_example(CSPARSE_CSR);
        assert_matches(taken, &r);
        reference_free(&r);
        csparse_destroy(taken);
    }
    close(ends[0]);
    close(ends[1]);
    assert_equal(count_descriptors(false), before);
    close(how.fd);
    return status;
}

static int good_memory(void)
{
    return example_memory(SEALS, BYTES, 1);
}

static csparse_status take_memory(int fd, const char *memory)
{
    return take((play){.fd = fd, .first = 1, .memory = memory});
}

Test(share_faults, exactly_one_descriptor_must_come)
{
    assert_ok(take((play){.fd = good_memory(), .first = 1}));
    assert_ok(take((play){.fd = good_memory(), .last = 1}));
    assert_fails(take((play){.fd = good_memory()}), CSPARSE_CORRUPT, "0 descriptors");
    assert_fails(take((play){.fd = good_memory(), .first = 2}), CSPARSE_CORRUPT, "2 descriptors");
    assert_fails(take((play){.fd = good_memory(), .first = 1, .last = 1}), CSPARSE_CORRUPT,
                 "2 descriptors");
    assert_fails(take((play){.fd = good_memory(), .first = 253}), CSPARSE_CORRUPT, "expected 1");
}

Test(share_faults, the_memory_is_checked)
{
    assert_fails(take_memory(example_memory(SEALS & ~F_SEAL_WRITE, BYTES, 1), NULL),
                 CSPARSE_CORRUPT, "against writing");
    assert_fails(take_memory(example_memory(SEALS & ~F_SEAL_SHRINK, BYTES, 1), NULL),
                 CSPARSE_CORRUPT, "against shrinking");
    assert_fails(take_memory(example_memory(SEALS, BLOCK, 1), NULL), CSPARSE_CORRUPT,
                 "has 65536 bytes");
    assert_fails(take_memory(example_memory(SEALS, BLOCK, 1), "place:host bytes:65536"),
                 CSPARSE_CORRUPT, "the arrays take 131096");
    assert_fails(take_memory(example_memory(SEALS, BYTES, 3), NULL), CSPARSE_CORRUPT,
                 "indices[2] is 3");
    assert_fails(take_memory(open("/dev/null", O_RDONLY | O_CLOEXEC), NULL), CSPARSE_CORRUPT,
                 "not a memfd");
    assert_fails(take_memory(good_memory(), "place:rocm bytes:131096"), CSPARSE_UNSUPPORTED,
                 "rocm");
    assert_fails(take_memory(good_memory(), "place:cuda bytes:131096 uuid:#00"), CSPARSE_CORRUPT,
                 "expected 16");
    assert_fails(take_memory(good_memory(),
                             "place:cuda bytes:131096 uuid:#00112233445566778899aabbccddeeff"),
                 CSPARSE_UNSUPPORTED, "on a GPU");
}

Test(share_faults, a_peer_may_die_or_stall_anywhere)
{
    const blob message = example_message(HOST_MEMORY);
    for (size_t cut = 1; cut + 3 < message.size; cut++) {
        set_case("%zu bytes short", cut);
        const bool stalls = cut % 64 == 1;
        assert_fails(take((play){.fd = good_memory(), .first = 1, .cut = cut, .stalls = stalls}),
                     stalls ? CSPARSE_TIMEOUT : CSPARSE_TRUNCATED, "");
    }
    free(message.data);
}

Test(share_faults, a_process_out_of_descriptors_is_told_so)
{
    reference r = reference_example(CSPARSE_CSR);
    csparse_matrix *matrix = matrix_from(&r, csparse_host(NULL)), *taken;
    int ends[2];
    open_ends(BY_UNIX_SOCKET, ends);
    assert_ok(csparse_hand_over(matrix, ends[1], NULL));
    struct rlimit limit;
    assert_equal(getrlimit(RLIMIT_NOFILE, &limit), 0);
    assert_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, limit.rlim_max}), 0);
    assert_fails(csparse_take_over(&taken, ends[0], NULL), CSPARSE_IO_ERROR, "too many open files");
    assert_fails(csparse_hand_over(matrix, ends[1], NULL), CSPARSE_IO_ERROR, "cannot create");
    assert_equal(setrlimit(RLIMIT_NOFILE, &limit), 0);
    csparse_destroy(matrix);
    reference_free(&r);
}

/* Hands a matrix over, and returns the descriptor that comes. */
static int intercept(const csparse_matrix *matrix)
{
    int ends[2];
    char byte;
    rights passed = {.fd = -1};
    open_ends(BY_UNIX_SOCKET, ends);
    assert_ok(csparse_hand_over(matrix, ends[1], NULL));
    assert_equal(rights_receive(&passed, ends[0], &byte, 1, 0), 1);
    close(ends[0]);
    close(ends[1]);
    return passed.fd;
}

static ino_t memory_handed_over(const csparse_matrix *matrix)
{
    struct stat about;
    const int fd = intercept(matrix);
    assert_equal(fstat(fd, &about), 0);
    assert_ok(take_memory(fd, NULL));
    return about.st_ino;
}

Test(share_faults, only_a_matrix_that_is_not_shareable_is_copied)
{
    reference r = reference_example(CSPARSE_CSR);
    csparse_matrix *plain = matrix_from(&r, csparse_host(NULL)), *shared;
    assert_ok(csparse_copy_shareable(&shared, plain, csparse_host(NULL)));
    const ino_t first = memory_handed_over(shared);
    assert_true(memory_handed_over(shared) == first);
    assert_true(memory_handed_over(plain) != first);
    assert_true(csparse_mutable_values(shared));
    assert_true(memory_handed_over(shared) != first);
    csparse_destroy(shared);
    csparse_destroy(plain);
    reference_free(&r);
}

static const char *device_memory(const device_uuid *uuid, size_t bytes)
{
    static char text[100];
    char *at = text + sprintf(text, "place:cuda bytes:%zu uuid:#", bytes);
    for (size_t i = 0; i < sizeof uuid->bytes; i++)
        at += sprintf(at, "%02x", uuid->bytes[i]);
    return text;
}

Test(gpu_share_faults, the_device_and_its_memory_are_checked)
{
    const csparse_place gpu = require_gpu();
    reference r = reference_example(CSPARSE_CSR);
    csparse_matrix *plain = matrix_from(&r, gpu), *shared, *other;
    assert_ok(csparse_copy_shareable(&shared, plain, gpu));
    assert_matches(shared, &r);
    const size_t bytes = shared->region->bytes;
    device_uuid uuid;
    assert_ok(device_identify(&uuid, 0));

    play how = {device_memory(&uuid, bytes), intercept(shared), .first = 1, .place = gpu};
    assert_ok(take(how));
    how.fd = good_memory();
    assert_fails(take(how), CSPARSE_CORRUPT, "cannot import");
    reference wide = reference_random((recipe){.rows = 2, .cols = 999, .nnz = 3, .seed = 1});
    put_index(wide.indices, CSPARSE_I32, 0, 998);
    other = matrix_from(&wide, gpu);
    how.fd = intercept(other);
    assert_fails(take(how), CSPARSE_CORRUPT, "indices[0] is 998");
    how.memory = device_memory(&uuid, 2 * bytes);
    how.fd = intercept(shared);
    assert_fails(take(how), CSPARSE_CORRUPT, "stated size");
    uuid.bytes[0] ^= 1;
    how.memory = device_memory(&uuid, bytes);
    how.fd = intercept(shared);
    assert_fails(take(how), CSPARSE_NO_GPU, "UUID");
    assert_fails(take((play){.fd = good_memory(), .first = 1, .place = gpu}), CSPARSE_UNSUPPORTED,
                 "is on the host");
    csparse_destroy(other);
    csparse_destroy(shared);
    csparse_destroy(plain);
    reference_free(&wide);
    reference_free(&r);
}

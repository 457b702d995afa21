/* Replacing a file gives nobody access that they lacked. */
#include "tests/support/transports.h"

#include <errno.h>
#include <grp.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

TEST_SUITE(permissions);

enum {
    WRITER = 40001, /* a user, and that user's group */
    TEAM = 40002
};

static void save_example(const char *path)
{
    reference r = reference_example(CSPARSE_CSR);
    csparse_matrix *matrix = matrix_from(&r, csparse_host(NULL));
    assert_ok(csparse_save(matrix, path, NULL));
    csparse_destroy(matrix);
    reference_free(&r);
}

static struct stat about(const char *path)
{
    struct stat found;
    assert_equal(stat(path, &found), 0);
    return found;
}

Test(permissions, a_group_that_cannot_be_kept_passes_nothing_on)
{
    static const mode_t modes[][2] = {{0660, 0600}, {0664, 0644}, {0606, 0600}, {02666, 0666}};
    const char *path = temp_path("a.csp");
    if (chown(temp_path(""), WRITER, WRITER) != 0 || setgroups(0, NULL) != 0)
        cr_skip_test("needs to act as another user");
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        save_example(path);
        assert_true(chown(path, WRITER, TEAM) == 0 && chmod(path, modes[i][0]) == 0);
        assert_true(setegid(WRITER) == 0 && seteuid(WRITER) == 0);
        save_example(path);
        assert_true(seteuid(0) == 0 && setegid(0) == 0);
        assert_equal(about(path).st_gid, WRITER);
        assert_equal(about(path).st_mode & 07777, modes[i][1]);
    }
}

/* user::rw- user:ID:rw- group::--- mask::rw- other::---, as the kernel stores it. */
static void set_acl(const char *path, const char *name, uint32_t acl[11])
{
    const uint32_t none = UINT32_MAX, rw = 6 << 16;
    memcpy(acl, (uint32_t[]){2, 1 | rw, none, 2 | rw, getuid(), 4, none, 16 | rw, none, 32, none},
           44);
    if (setxattr(path, name, acl, 44, 0) != 0)
        cr_skip_test("needs a file system with ACLs");
}

Test(permissions, an_acl_is_kept_and_the_directory_adds_none)
{
    static const char name[] = "system.posix_acl_access";
    uint32_t acl[11], found[12];
    save_example(temp_path("with"));
    save_example(temp_path("without"));
    assert_equal(chmod(temp_path("without"), 0660), 0);
    set_acl(temp_path("with"), name, acl);
    save_example(temp_path("with"));
    assert_equal(getxattr(temp_path("with"), name, found, sizeof found), sizeof acl);
    assert_bytes(found, acl, sizeof acl);

    set_acl(temp_path(""), "system.posix_acl_default", acl);
    save_example(temp_path("without"));
    assert_true(getxattr(temp_path("without"), name, NULL, 0) < 0 && errno == ENODATA);
    assert_equal(about(temp_path("without")).st_mode & 0777, 0660);
}

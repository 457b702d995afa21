#include "serialize/transport/permissions.h"

#include "src/base/memory.h"

#include <errno.h>
#include <linux/limits.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACL "system.posix_acl_access"

static bool means_no_acl(int error)
{
    return error == ENODATA || error == EOPNOTSUPP;
}

static csparse_status copy_acl(bool *copied, int fd, const char *path)
{
    void *acl = memory_new(XATTR_SIZE_MAX, 1);
    if (!acl)
        return CSPARSE_OUT_OF_MEMORY;
    const ssize_t size = getxattr(path, ACL, acl, XATTR_SIZE_MAX);
    const int error = size < 0 || fsetxattr(fd, ACL, acl, (size_t)size, 0) != 0 ? errno : 0;
    free(acl);
    *copied = error == 0;
    /* An ACL may name users who do not exist here, as in a container. */
    return error == 0 || error == EINVAL || error == EPERM || means_no_acl(error)
               ? CSPARSE_OK
               : fail_errno(error, "cannot keep the old file's ACL");
}

csparse_status permissions_inherit(int fd, const char *path, const struct stat *old)
{
    const bool same_owner = fchown(fd, old->st_uid, old->st_gid) == 0;
    const bool same_group = same_owner || fchown(fd, (uid_t)-1, old->st_gid) == 0;
    mode_t mode = old->st_mode & (same_owner ? 07777 : same_group ? 03777 : 0777);
    if (!same_group) {
        /* Members of the new group were others, and members of the old one become others. */
        const mode_t both = mode & mode >> 3 & 07;
        mode = (mode & 0700) | both << 3 | both;
    }

    const bool has_acl = getxattr(path, ACL, NULL, 0) >= 0;
    if (!has_acl && !means_no_acl(errno) && errno != ENOENT)
        return fail_errno(errno, "cannot read the old file's ACL");
    bool copied = false;
    if (has_acl && same_group)
        TRY(copy_acl(&copied, fd, path));
    if (has_acl && !copied) /* the mode's bits for the group were only the ACL's upper bound */
        mode &= 0700;
    /* The directory's default ACL may have given the new file one. */
    if (!copied && fremovexattr(fd, ACL) != 0 && !means_no_acl(errno) && errno != EPERM)
        return fail_errno(errno, "cannot remove the new file's ACL");

    if (fchmod(fd, mode) != 0 && errno != EPERM && errno != EOPNOTSUPP)
        return fail_errno(errno, "cannot keep the old file's mode");
    return CSPARSE_OK;
}

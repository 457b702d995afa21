/* The messages of the arguments that the Fortran module itself refuses. They are kept here because
 * each thread has its own, and Fortran has no thread-local variables. */
#include <csparse/csparse.h>

#include <stdio.h>
#include <string.h>

void csparse_fortran_refuse(const char *why);
const char *csparse_fortran_last_error(void);

static _Thread_local char reason[256], marker[256], reworded[1024];

/* The library is made to fail in a way that no Fortran call can: by a NULL count. As long as that
 * is its last error, the refusal is the thread's latest failure. */
void csparse_fortran_refuse(const char *why)
{
    (void)csparse_device_count(NULL);
    (void)snprintf(marker, sizeof marker, "%s", csparse_last_error());
    (void)snprintf(reason, sizeof reason, "%s", why);
}

/* Some faults are left to the library, so that a collective call fails on every rank. This puts
 * their messages in the terms of the Fortran program. */
static const char *in_fortran_terms(const char *message)
{
    /* C numbers its bases differently. */
    if (strstr(message, "options.base is "))
        return "options.base is not 0, 1 or CSPARSE_SAME_BASE";
    if (strstr(message, "options.input_base is "))
        return "options.input_base is not 0, 1 or CSPARSE_SAME_BASE";

    /* With gaps, a buffer has no address, and a view has has_gaps of views.f90. */
    if (strcmp(message, "bytes is NULL") == 0)
        return "bytes is not contiguous, or not allocated";
    const char *name_end = strstr(message, " cannot be ");
    if (!name_end || !strstr(name_end, "leading dimension -9223372036854775807"))
        return message;
    (void)snprintf(reworded, sizeof reworded,
                   "%.*s is not contiguous; pass the section itself, or a view of a copy",
                   (int)(name_end - message), message);
    return reworded;
}

const char *csparse_fortran_last_error(void)
{
    const char *message = csparse_last_error();
    return strcmp(message, marker) == 0 ? reason : in_fortran_terms(message);
}

/* The messages of the arguments that the Fortran module itself refuses. They are kept here because
 * each thread has its own, and Fortran has no thread-local variables. */
#include <csparse/csparse.h>

#include <stdio.h>
#include <string.h>

void csparse_fortran_refuse(const char *why);
const char *csparse_fortran_last_error(void);

static _Thread_local char reason[256], marker[256];

/* The library is made to fail in a way that no Fortran call can: by a NULL count. As long as that
 * is its last error, the refusal is the thread's latest failure. */
void csparse_fortran_refuse(const char *why)
{
    (void)csparse_device_count(NULL);
    (void)snprintf(marker, sizeof marker, "%s", csparse_last_error());
    (void)snprintf(reason, sizeof reason, "%s", why);
}

const char *csparse_fortran_last_error(void)
{
    const char *message = csparse_last_error();
    return strcmp(message, marker) == 0 ? reason : message;
}

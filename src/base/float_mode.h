/* A caller may round another way, trap on NaN or overflow, or flush subnormal numbers to zero, as a
 * program built with -Ofast does. Converting and parsing must not depend on that, so they run
 * between these two calls. Threads that are started meanwhile inherit the default mode. */
#ifndef CSPARSE_BASE_FLOAT_MODE_H
#define CSPARSE_BASE_FLOAT_MODE_H

#include <csparse/types.h>

#include <fenv.h>

static inline fenv_t float_mode_enter(void)
{
    fenv_t callers;
    (void)fegetenv(&callers);
    (void)fesetenv(FE_DFL_ENV);
    return callers;
}

/* Restores the caller's mode and exception flags, and returns `status`. */
static inline csparse_status float_mode_leave(const fenv_t *callers, csparse_status status)
{
    (void)fesetenv(callers);
    return status;
}

#endif

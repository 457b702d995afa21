/* Criterion's runner cannot map its memory under ThreadSanitizer, so this program stands in. */
#include "tests/threads/crowd.h"

#include <stdio.h>

/* libzip calls mktime, whose lock in glibc ThreadSanitizer cannot see. */
const char *suppressions(void) __asm__("__tsan_default_suppressions");
const char *suppressions(void)
{
    return "race:libzip.so\n";
}

int main(void)
{
    check_sharing(csparse_host(NULL));
    puts("many threads shared one matrix");
    return 0;
}

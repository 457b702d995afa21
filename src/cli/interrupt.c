#include "interrupt.h"
#include "progress.h"

#include <signal.h>
#include <stddef.h>

static volatile sig_atomic_t deferred, pending;

static void end_by(int number)
{
    progress_abandon();
    (void)signal(number, SIG_DFL);
    (void)raise(number); /* in a handler, it is delivered on return */
}

static void take_signal(int number)
{
    if (deferred)
        pending = number;
    else
        end_by(number);
}

void handle_interrupts(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    struct sigaction action = {.sa_handler = take_signal}, before;
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
}

void defer_interrupts(void)
{
    deferred = 1;
}

bool is_interrupted(void)
{
    return pending != 0;
}

void end_if_interrupted(void)
{
    deferred = 0;
    if (pending)
        end_by(pending);
}

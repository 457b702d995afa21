/* The csparse command: picks the subcommand. */
#include "help.h"
#include "interrupt.h"
#include "progress.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const command *const commands[] = {
    &convert_command, &bundle_command, &info_command, &verify_command,
    &diff_command,    &spy_command,    NULL};

static outcome run(const arguments *given)
{
    if (given->wants_help) {
        show_help(given->chosen);
        return OUTCOME_FINE;
    }
    progress_start();
    const outcome result = given->chosen->run(given);
    progress_stop();
    end_if_interrupted();
    return result;
}

static outcome dispatch(int count, char **argv)
{
    if (count == 0) {
        complain("no command given; see 'csparse --help'");
        return OUTCOME_TROUBLE;
    }
    if (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0) {
        show_overview(commands);
        return OUTCOME_FINE;
    }
    if (strcmp(argv[0], "--manual") == 0) {
        show_manual(commands);
        return OUTCOME_FINE;
    }
    if (strcmp(argv[0], "--version") == 0) {
        printf("csparse %s\n", csparse_version());
        return OUTCOME_FINE;
    }
    const command *const *chosen = commands;
    while (*chosen && strcmp(argv[0], (*chosen)->name) != 0)
        chosen++;
    if (!*chosen) {
        complain("unknown command '%s'; see 'csparse --help'", argv[0]);
        return OUTCOME_TROUBLE;
    }
    arguments given;
    const outcome result =
        parse_arguments(&given, *chosen, count, argv) ? run(&given) : OUTCOME_TROUBLE;
    free(given.repeated);
    return result;
}

int main(int argc, char **argv)
{
    /* A reader that went away and a file size limit are write errors like any other. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    handle_interrupts();
    learn_formats();
    /* Whole lines, since the commands of a pipeline share standard error. */
    (void)setvbuf(stderr, NULL, _IOLBF, 0);

    const outcome result = dispatch(argc - 1, argv + 1);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return (int)result;
    complain("cannot write to standard output: %s", strerror(errno));
    return OUTCOME_TROUBLE;
}

/* The csparse command: picks the subcommand, and shows the help. */
#include "command.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

static const command *const commands[] = {&convert_command, &info_command, &verify_command,
                                          &diff_command, NULL};

static void show_overview(void)
{
    printf("Convert, inspect and compare sparse matrix files: .csp, .mtx and .mtx.gz.\n\n"
           "usage: csparse COMMAND [OPTIONS] FILE...\n"
           "       csparse [COMMAND] --help\n"
           "       csparse --version\n\ncommands:\n");
    for (const command *const *each = commands; *each; each++)
        printf("  %-8s %-7s  %s\n", (*each)->name, (*each)->operands, (*each)->summary);
    printf("\nexamples:\n");
    for (const command *const *each = commands; *each; each++)
        printf("%.*s\n", (int)strcspn((*each)->examples, "\n"), (*each)->examples);
    printf("\nThe file - is standard input or output.\n"
           "Exit status: 0 fine, 1 the data is bad or differs, 2 wrong usage or an I/O error.\n");
}

static void show_help(const command *chosen)
{
    printf("usage: csparse %s %s [OPTIONS]\n\n%s\noptions:\n", chosen->name, chosen->operands,
           chosen->details);
    for (const option_spec *option = chosen->options; option->name; option++) {
        char form[64];
        (void)snprintf(form, sizeof form, "--%s %s", option->name,
                       option->value ? option->value : "");
        printf("  %-27s %s\n", form, option->help);
    }
    printf("  %-27s show this help\n\nexamples:\n%s", "-h, --help", chosen->examples);
}

static outcome dispatch(int count, char **argv)
{
    if (count == 0) {
        complain("no command given; see 'csparse --help'");
        return OUTCOME_TROUBLE;
    }
    if (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0) {
        show_overview();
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
    if (!parse_arguments(&given, *chosen, count, argv))
        return OUTCOME_TROUBLE;
    if (!given.wants_help)
        return (*chosen)->run(&given);
    show_help(*chosen);
    return OUTCOME_FINE;
}

int main(int argc, char **argv)
{
    /* A reader that went away and a file size limit are write errors like any other. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    /* Whole lines, since the commands of a pipeline share standard error. */
    (void)setvbuf(stderr, NULL, _IOLBF, 0);

    const outcome result = dispatch(argc - 1, argv + 1);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return (int)result;
    complain("cannot write to standard output: %s", strerror(errno));
    return OUTCOME_TROUBLE;
}

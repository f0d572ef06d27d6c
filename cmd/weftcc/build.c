#include "weftcc/build.h"
#include "weftcc/options.h"
#include "weftcc/scratch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

enum { LONGEST_COMMAND = 100000 }; /* Linux promises 128 KiB, the environment included */

static words fit_for_exec(words arguments) {
    const bytes text = join_words(arguments);
    if (text.size + arguments.count * sizeof(char *) <= LONGEST_COMMAND) return arguments;
    const char *path = scratch_file("arguments");
    write_file(path, text);
    words reference = {NULL, 0};
    add(&reference, text_of("@%s", path));
    return reference;
}

int run_step(const build *b, words program, words arguments, const char *log) {
    words command = {NULL, 0};
    add_all(&command, program);
    add_all(&command, fit_for_exec(arguments));
    for (size_t k = 0; b->line.verbose && k < command.count; k++)
        fprintf(stderr, "%s%c", command.item[k], k + 1 < command.count ? ' ' : '\n');
    const int status = wait_status_of(command, log);
    exit_if_interrupted();
    if (WIFEXITED(status)) return WEXITSTATUS(status);
    FILE *report = log ? fopen(log, "a") : stderr;
    if (!report) die("cannot write %s", log);
    fprintf(report, "weftcc: %s was killed: %s\n", *command.item, strsignal(WTERMSIG(status)));
    if (log) fclose(report);
    return 128 + WTERMSIG(status);
}

void must(int status) {
    if (status) exit(status);
}

const char *weft_include_option(const build *b) { return text_of("-I%s", b->tools.include_dir); }

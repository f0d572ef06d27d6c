/* One run of weftcc, and how it runs other programs. */
#ifndef WEFT_CMD_BUILD_H
#define WEFT_CMD_BUILD_H

#include "weftcc/command_line.h"
#include "weftcc/toolchain.h"

typedef struct {
    command_line line;
    toolchain tools;
} build;

/*
 * Returns the status as a shell would. All output goes to the file `log` unless that is NULL.
 * `program` may have leading arguments; the others go by response file if they are many.
 */
int run_step(const build *b, words program, words arguments, const char *log);

/* Ends weftcc unless `status` is success. The step has said why. */
void must(int status);

const char *weft_include_option(const build *b);

#endif

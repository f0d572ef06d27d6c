/* The steps before linking. Each returns the host compiler's status. */
#ifndef WEFT_CMD_COMPILE_H
#define WEFT_CMD_COMPILE_H

#include "weftcc/build.h"

/* Makes an object or, if that is the goal, assembly. For C, either carries the file's bitcode. */
int compile(const build *b, const input *file, words options, const char *output);

/* For -c and -S. */
int compile_all(const build *b);

/* For what makes no machine code from C, such as -E and --version. */
int pass_through(const build *b);

#endif

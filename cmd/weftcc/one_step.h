/* A command that links, and may compile sources on the way. */
#ifndef WEFT_CMD_ONE_STEP_H
#define WEFT_CMD_ONE_STEP_H

#include "weftcc/build.h"

void compile_and_link(const build *b);

#endif

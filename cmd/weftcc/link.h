/* Linking, with the GPU code and libweft for a program that uses them. */
#ifndef WEFT_CMD_LINK_H
#define WEFT_CMD_LINK_H

#include "weftcc/build.h"

/* `given` are the user's options and inputs, with the sources already compiled. */
void link_program(const build *b, words given, const char *output);

#endif

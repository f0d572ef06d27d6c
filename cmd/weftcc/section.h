/* A look into a linked file, far quicker than starting weft-lower. */
#ifndef WEFT_CMD_SECTION_H
#define WEFT_CMD_SECTION_H

#include <stdbool.h>

/* These are false for a file that is missing, or is not 64-bit ELF. */
bool has_section(const char *path, const char *name);
bool needs_library(const char *path, const char *name_prefix);

#endif

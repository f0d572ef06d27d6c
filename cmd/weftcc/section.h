/* A look into a compiled or linked file, far quicker than starting weft-lower. */
#ifndef WEFT_CMD_SECTION_H
#define WEFT_CMD_SECTION_H

#include "common/tool.h"

#include <elf.h>

typedef struct {
    const Elf64_Shdr *item;
    size_t count;
    bytes names;
} section_table;

typedef struct {
    bytes content;
    uint64_t offset;     /* in the file */
    section_table table; /* of all its sections */
} section_content;

/* These find nothing in a file that is missing, or is not 64-bit ELF. */
section_content read_section(const char *path, const char *name);
bool has_section(const char *path, const char *name);
bool needs_library(const char *path, const char *name_prefix);

#endif

/* Where Weft and the GPU tools are, and which GPUs to build for. */
#ifndef WEFT_CMD_TOOLCHAIN_H
#define WEFT_CMD_TOOLCHAIN_H

#include "common/tool.h"

typedef struct {
    const char *include_dir, *library_dir, *private_dir;
    const char *clang, *lld, *cuda_home, *rocm_bitcode;
    words targets;          /* empty for the CPU alone */
    const char *why_no_gpu; /* if the default came to the CPU alone */
} toolchain;

/* `requested` is a --weft-targets list, or NULL for the default. */
toolchain find_toolchain(const char *requested);

/* Writes the GPU code of the linked `program` as the object file `image`. */
words lowering_command(const toolchain *tools, const char *program, const char *image);

#endif

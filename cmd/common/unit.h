/*
 * What weftcc adds to each object file. The linker joins these sections end to end, for just the
 * objects and archive members that it uses.
 */
#ifndef WEFT_CMD_UNIT_H
#define WEFT_CMD_UNIT_H

#include <inttypes.h>

#define WEFT_UNIT_SECTION ".weft.bitcode"
#define WEFT_KERNEL_SECTION "weft_kernels"

/*
 * Each writable static variable also gets a hidden global name, from its unit's id and its own
 * name, by which the GPU code's tables can point to it.
 */
#define WEFT_STATIC_PREFIX "weft.static."
#define WEFT_STATIC_ALIAS WEFT_STATIC_PREFIX "%016" PRIx64 ".%s"

/* The payload follows, padded to 8 bytes. */
typedef struct {
    uint32_t abi;
    uint16_t is_bitcode; /* or else the text of clang's errors, shown if a kernel needs the file */
    uint16_t is_forked;  /* whether its source asks which compiler is reading it */
    uint64_t id;
    uint64_t size;
} weft_unit_header;

#endif

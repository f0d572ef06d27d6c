/* The steps from a linked program's bitcode to GPU code, in the order that main.c takes them. */
#ifndef WEFT_LOWER_H
#define WEFT_LOWER_H

#include "lower/ir.h"

#include <weft/detail/descriptor.h>

typedef struct {
    const char *name;
    weft_signature signature;
    const char *symbol; /* of its weft_body in the module, and later of its entry point */
    uint32_t items, threads, shared_bytes;
    uint32_t groups; /* that must fit on a multiprocessor, or 0 */
    bool writes;
} kernel;

typedef struct {
    kernel *item;
    size_t count;
} kernel_list;

/* load.c: the kernels of the program at `path`, and all its bitcode as one module. */
typedef struct {
    kernel_list kernels;
    LLVMModuleRef module;
    words unreadable; /* clang's errors for the files that it could not compile */
} linked_program;

linked_program load_program(const char *path);

/* A member of a kernel's weft_body. */
LLVMValueRef body_member(const gpu_program *program, const kernel *k, size_t offset);
#define BODY_FUNCTION(program, k, member) body_member(program, k, offsetof(weft_body, member))
#define BODY_NUMBER(program, k, member) LLVMConstIntGetZExtValue(BODY_FUNCTION(program, k, member))

/* isolate.c: cuts the module off from the host, keeping what the kernels' symbols reach. */
void isolate(const gpu_program *program, kernel_list kernels);
void make_private(const gpu_program *program, kernel_list kernels);

/* flatten.c: inlines and simplifies until constants have reached everywhere. */
void flatten(const gpu_program *program);
void mark_for_inlining(const gpu_program *program);

/* check.c: refuses what a GPU cannot run. Marking comes first, for what flattening would hide. */
void mark_hazards(const gpu_program *program);
void check_kernels(const gpu_program *program, const linked_program *source, LLVMModuleRef libc);

/* weigh.c: chooses a kernel's launch shape. */
void weigh_kernel(const gpu_program *program, kernel *k);

/* entry.c */
void build_entry(const gpu_program *program, kernel *k, size_t number);

/* overlap.c */
void overlap_items(const gpu_program *program);
void load_before_math(const gpu_program *program);

/* atomics.c, print.c and math.c turn constructs into calls of the device library. */
const char *atomic_obstacle(const gpu_program *program, LLVMValueRef instruction);
void lower_atomics(const gpu_program *program);
const char *print_obstacle(LLVMValueRef call);
void lower_printing(const gpu_program *program);
bool is_library_math(LLVMValueRef instruction);
void lower_math(const gpu_program *program);

/* image.c */
typedef struct {
    const char *target;
    bytes code;
} target_code;

void write_image(const char *path, const char *host_triple, kernel_list kernels,
                 const target_code *codes, size_t count);

#endif

/* From the checked bodies to one vendor's code. Each vendor works on a copy of them. */
#ifndef WEFT_LOWER_TARGET_H
#define WEFT_LOWER_TARGET_H

#include "lower/lower.h"

#include <launch.h>

/* What weftcc asked for. */
typedef struct {
    const char *program, *output, *library_dir, *cuda_home, *rocm_bitcode, *lld;
    words targets;
} request;

typedef struct {
    struct {
        uint64_t bytes, alignment;
    } item[WEFT_MOST_PARAMETERS];
    unsigned count;
} parameter_list;

typedef struct {
    const char *primitives, *atomics, *math; /* in the device library */
    unsigned parameter_space;
    void (*mark_entry)(LLVMValueRef entry, const kernel *k, const parameter_list *parameters);
} vendor;

/* entry.c: the function that a launch starts, which hands its parameters to a pattern. */
parameter_list parameters_of(const gpu_program *program, const kernel *k);
void build_entries(const gpu_program *program, kernel_list kernels, const vendor *v);

/* target.c: the steps that vendors share, in order. */
void add_patterns(const gpu_program *program, kernel_list kernels, const vendor *v);
/* Returns false if nothing needs it. `paths` are the vendor's own bitcode. */
bool add_math_library(const gpu_program *program, kernel_list kernels, const vendor *v,
                      words paths);
void optimise_with_math(const gpu_program *program, kernel_list kernels, const vendor *v,
                        words paths);
void simplify_names(const gpu_program *program);
bytes emit_verified(const gpu_program *program, LLVMCodeGenFileType type);

/* nvptx.c. One PTX, for the oldest GPU asked for, serves them all. */
LLVMTargetMachineRef nvidia_machine(words targets);
bytes compile_to_ptx(const request *r, const gpu_program *bodies, kernel_list kernels);
void keep_wrapping_loops_rolled(const gpu_program *program); /* wrapping_loops.c */
bytes cut_before_narrow_stores(bytes ptx);                   /* narrow_stores.c */

/* ptxas.c */
bytes spend_spare_registers(const request *r, bytes ptx, kernel_list kernels);
bytes assemble_ptx(const request *r, bytes ptx, const char *target);

/* amdgcn.c, and amdgcn_memory.c for where its memory differs from the host's. */
enum { AMD_CONSTANT_SPACE = 4 };

bytes compile_for_amd(const request *r, const gpu_program *bodies, kernel_list kernels,
                      const char *target);
void adapt_memory_to_amd(const gpu_program *program);

/* sim.c: leaves the simulator's code in the host's module, and returns its weft_sim_module. */
LLVMValueRef compile_for_sim(gpu_program *host, kernel_list kernels);
void add_sim_checks(const gpu_program *program); /* sim_checks.c */

/* image.c: the constants of backend/gpu/image.h, in the host's module. */
LLVMValueRef add_record(LLVMModuleRef module, LLVMValueRef *fields, size_t count);
LLVMValueRef add_code(LLVMModuleRef module, bytes code);
void add_image(LLVMModuleRef module, kernel_list kernels, words targets, LLVMValueRef *codes);

#endif

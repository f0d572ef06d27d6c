/* The steps from a linked program's bitcode to code that suits any GPU, in main.c's order. */
#ifndef WEFT_LOWER_H
#define WEFT_LOWER_H

#include "backend/gpu/image.h"
#include "lower/ir.h"

/* Something that the host passes to a kernel behind its arguments. See image.h. */
typedef struct {
    weft_slot_kind kind;
    const char *symbol; /* of the host's variable, if it is about one */
    uint64_t bytes, alignment, offset;
} slot;

typedef struct {
    slot *slots;
    size_t count;
    uint64_t start, bytes; /* within the parameter that holds the arguments */
    bool is_shared;        /* with functions that are not inlined */
} kernel_context;

typedef struct {
    const char *name;
    weft_signature signature;
    const char *symbol; /* of its weft_body */
    const char *entry;
    uint32_t items, threads, shared_bytes; /* 0 for a team kernel */
    uint32_t groups;                       /* that must fit on a multiprocessor, or 0 */
    uint32_t team_size;                    /* of those groups, in a team kernel */
    uint64_t stack_bytes;                  /* for calls that a driver cannot foresee, or 0 */
    uint64_t argument_bytes;
    kernel_context context;
    bool writes;
    bool is_heavy; /* so that only the assembler can say how many groups fit */
} kernel;

typedef struct {
    kernel *item;
    size_t count;
} kernel_list;

#define EACH_KERNEL(k, list) for (kernel *k = (list).item; (k) < (list).item + (list).count; (k)++)

/* load.c: the kernels of the program at `path`, and all its bitcode as one module. */
typedef struct {
    const char *name;
    uint64_t bytes;
    bool is_weak;
} host_symbol;

typedef struct {
    kernel_list kernels;
    LLVMModuleRef module;
    words unreadable;     /* clang's errors for the files that it could not compile */
    host_symbol *symbols; /* that it defines, by name */
    size_t symbol_count;
    words forked; /* the prefixes of statics in files with code for one compiler only */
    bool has_line_tables;
} linked_program;

linked_program load_program(const char *path);
const host_symbol *find_symbol(const linked_program *program, const char *name);

/* A kernel's weft_body, and its members. */
LLVMValueRef body_of(const gpu_program *program, const kernel *k);
LLVMValueRef body_member(const gpu_program *program, const kernel *k, size_t offset);
#define BODY_FUNCTION(program, k, member) body_member(program, k, offsetof(weft_body, member))
#define BODY_NUMBER(program, k, member) LLVMConstIntGetZExtValue(BODY_FUNCTION(program, k, member))

/* captures.c: which of the host's variables kernels may read. It needs the whole program. */
typedef struct {
    slot *item;
    size_t count;
} capture_list;

capture_list find_captures(const gpu_program *program, const linked_program *source);

/* isolate.c: cuts the module off from the host, keeping what the kernels' symbols reach. */
void isolate(const gpu_program *program, kernel_list kernels);
void make_private(const gpu_program *program, kernel_list kernels);

/* sim_early.c: checks that the simulator needs made before any optimisation. */
void add_early_checks(const gpu_program *program);
bool is_early_check(LLVMValueRef instruction);
void remove_early_checks(const gpu_program *program);

/* flatten.c: inlines and simplifies until constants have reached everywhere. */
void flatten(const gpu_program *program);
void mark_for_inlining(const gpu_program *program);

/* variables.c: gives each use of a host's variable its value at launch, or its address. */
void lower_variables(const gpu_program *program, const linked_program *source,
                     capture_list captures);
const char *variable_name(LLVMValueRef global);
bool is_in_a_function(LLVMValueRef global);

/* stack.c: guards recursion, and finds how much stack each kernel's calls need. */
void plan_stacks(const gpu_program *program, kernel_list kernels);

/* check.c: refuses what a GPU cannot run. Marking comes first, for what flattening would hide. */
void mark_hazards(const gpu_program *program);
void mark_hazard(LLVMValueRef instruction, const char *what, const char *cure);
void check_kernels(const gpu_program *program, const linked_program *source);

/* context.c. A request gives a pointer, which laying out then defines. */
LLVMValueRef request_slot(LLVMBuilderRef builder, slot wanted);
void lay_out_contexts(const gpu_program *program, kernel_list kernels);

/* weigh.c: chooses a kernel's launch shape. */
void weigh_kernel(const gpu_program *program, kernel *k);

/* overlap.c */
void overlap_items(const gpu_program *program);
void load_before_math(const gpu_program *program);

/* atomics.c, print.c and math.c turn constructs into calls of the device library. */
const char *atomic_obstacle(const gpu_program *program, LLVMValueRef instruction);
void request_locks(const gpu_program *program);
void lower_atomics(const gpu_program *program);
bool is_print(LLVMValueRef instruction);
bool prints_only_address(LLVMValueRef call, unsigned operand);
const char *print_obstacle(LLVMValueRef call);
void lower_printing(const gpu_program *program);
bool is_library_math(LLVMValueRef instruction);
void narrow_nexttoward(const gpu_program *program);
void lower_math(const gpu_program *program);

#endif

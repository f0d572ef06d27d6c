/* Small conveniences over LLVM's C API. */
#ifndef WEFT_LOWER_IR_H
#define WEFT_LOWER_IR_H

#include "lower/values.h"

#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>

#define EACH_FUNCTION(f, module) \
    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; (f) = LLVMGetNextFunction(f))
#define EACH_GLOBAL(g, module) \
    for (LLVMValueRef g = LLVMGetFirstGlobal(module); g; (g) = LLVMGetNextGlobal(g))
#define EACH_BLOCK(b, f) \
    for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(f); b; (b) = LLVMGetNextBasicBlock(b))
#define EACH_USE(u, value) for (LLVMUseRef u = LLVMGetFirstUse(value); u; (u) = LLVMGetNextUse(u))
/* The loop's body may erase `i`. */
#define EACH_INSTRUCTION(i, f)                                                          \
    for (LLVMValueRef i = first_instruction(f), next_##i = following_instruction(i); i; \
         (i) = next_##i, next_##i = following_instruction(i))

/* The program being lowered, and what it is being lowered for. */
typedef struct {
    LLVMModuleRef module;
    LLVMTargetMachineRef machine;
    LLVMTargetDataRef layout, host_layout;
    const char *library_dir; /* of Weft's own bitcode */
} gpu_program;

LLVMContextRef llvm(void);
LLVMTypeRef int_type(unsigned bits);
LLVMTypeRef pointer_type(unsigned address_space);
LLVMTypeRef bytes_type(uint64_t count);
LLVMTypeRef void_type(void);
LLVMValueRef int32(uint64_t value);
LLVMValueRef int64(uint64_t value);
bool is_pointer(LLVMValueRef value);

LLVMTargetMachineRef machine_for(const char *triple, const char *processor, const char *features,
                                 LLVMCodeGenOptLevel effort, LLVMCodeModel model);
/* A copy of the program, for another machine. */
gpu_program branch_for(const gpu_program *program, LLVMTargetMachineRef machine);
bytes emit(LLVMTargetMachineRef machine, LLVMModuleRef module, LLVMCodeGenFileType type);
void run_passes(const gpu_program *program, const char *passes);
void retarget(const gpu_program *program, LLVMModuleRef module);

/* Reads function bodies only when they are needed. */
LLVMModuleRef open_library(const char *path);
/* Links the functions of `library` that the program calls, and consumes it. */
void link_library(const gpu_program *program, LLVMModuleRef library);
LLVMModuleRef open_own_library(const gpu_program *program, const char *name);
/* Each may call the ones after it. */
void link_own_libraries(const gpu_program *program, words names);

const char *name_of(LLVMValueRef value);
void rename_value(LLVMValueRef value, const char *name);
/* The text of a constant string, or NULL. */
const char *constant_text(LLVMValueRef pointer);
LLVMValueRef add_constant(LLVMModuleRef module, LLVMValueRef content);
LLVMValueRef add_text(LLVMModuleRef module, const char *text);
bool is_local_symbol(LLVMValueRef global);

/* The function that an instruction calls directly, or NULL. */
LLVMValueRef callee_of(LLVMValueRef instruction);
/* Its name, or "". */
const char *callee_name(LLVMValueRef instruction);
/* What a pointer was derived from, by offsets and casts. */
LLVMValueRef base_of(LLVMValueRef pointer);
bool is_offset(LLVMValueRef value); /* a getelementptr, as an instruction or a constant */
bool has_constant_indices(LLVMValueRef address);
unsigned operand_number(LLVMUseRef use);
/* Whether every use of a function is a call of it. */
bool is_only_called(LLVMValueRef function);

LLVMValueRef function_of(LLVMValueRef instruction);
LLVMValueRef first_instruction(LLVMValueRef function);
LLVMValueRef following_instruction(LLVMValueRef instruction);

unsigned attribute_kind(const char *name);
LLVMAttributeRef attribute_of(const char *name, uint64_t value);
bool has_attribute(LLVMValueRef function, const char *name);
void add_attribute(LLVMValueRef function, const char *name);
void remove_attribute(LLVMValueRef function, const char *name);
void set_property(LLVMValueRef function, const char *key, const char *value);
/* Passes a parameter's bytes in the way that `passing` names, such as byval. */
void pass_in_memory(LLVMValueRef function, unsigned parameter, const char *passing, uint64_t size,
                    uint64_t alignment);

/* The one builder, placed before `instruction` and given its source line. */
LLVMBuilderRef build_before(LLVMValueRef instruction);
LLVMBuilderRef build_at_end(LLVMBasicBlockRef block);
/* Calls a function by name, declaring it if need be. */
LLVMValueRef build_call(LLVMBuilderRef builder, const char *name, LLVMTypeRef result,
                        LLVMValueRef *arguments, unsigned count);
/* A stack slot in the function around `instruction`, as a plain pointer. Moves the builder. */
LLVMValueRef stack_slot(LLVMValueRef instruction, LLVMTypeRef type, unsigned alignment);
LLVMValueRef build_offset(LLVMBuilderRef builder, LLVMValueRef pointer, LLVMValueRef offset);
/* The bytes that a getelementptr adds. If that is a constant it builds nothing. */
LLVMValueRef build_distance(LLVMBuilderRef builder, LLVMTargetDataRef layout, LLVMValueRef address);
void replace(LLVMValueRef instruction, LLVMValueRef with);

#endif

/*
 * Refuses what a GPU would get wrong or LLVM cannot compile. It looks after inlining, so code that
 * a kernel's constants rule out does no harm.
 */
#include "lower/flow.h"
#include "lower/lower.h"
#include "lower/trail.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A call of a function with this prefix marks a hazard. The name goes on with what, and the cure.
 */
#define HAZARD "weft.hazard."

static const char general_cure[] =
    "Do without it, or define the kernel for the host only (WEFT_HOST_FOR and its kin).";

static const char print_cure[] =
    "Use a constant format that fits its values (an index needs %ld), and ignore the result.";

void mark_hazard(LLVMValueRef instruction, const char *what, const char *cure) {
    while (LLVMIsAPHINode(instruction)) instruction = LLVMGetNextInstruction(instruction);
    build_call(build_before(instruction), text_of(HAZARD "%s\n%s", what, cure), void_type(), NULL,
               0);
}

/* clang pads an _Atomic struct to a power of two as {struct, [n x i8]}, and gcc does not. */
static bool is_padded_atomic(LLVMTypeRef type) {
    if (!LLVMIsLiteralStruct(type) || LLVMCountStructElementTypes(type) != 2) return false;
    LLVMTypeRef value = LLVMStructGetTypeAtIndex(type, 0),
                padding = LLVMStructGetTypeAtIndex(type, 1);
    return LLVMGetTypeKind(value) == LLVMStructTypeKind && !LLVMIsLiteralStruct(value) &&
           LLVMGetTypeKind(padding) == LLVMArrayTypeKind &&
           LLVMGetElementType(padding) == int_type(8);
}

// NOLINTNEXTLINE(misc-no-recursion): types nest
static bool has_doubtful_layout(const gpu_program *program, LLVMTypeRef type) {
    if (!LLVMTypeIsSized(type)) return false;
    if (LLVMABISizeOfType(program->host_layout, type) != LLVMABISizeOfType(program->layout, type))
        return true;
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        return has_doubtful_layout(program, LLVMGetElementType(type));
    if (LLVMGetTypeKind(type) != LLVMStructTypeKind) return false;
    for (unsigned k = 0; k < LLVMCountStructElementTypes(type); k++)
        if (LLVMOffsetOfElement(program->host_layout, type, k) !=
                LLVMOffsetOfElement(program->layout, type, k) ||
            has_doubtful_layout(program, LLVMStructGetTypeAtIndex(type, k)))
            return true;
    return is_padded_atomic(type);
}

/* Only alloca() and variable-length arrays have a source line, and clang names the arrays. */
static bool is_alloca_call(LLVMValueRef i) {
    return LLVMIsAAllocaInst(i) && LLVMGetDebugLocLine(i) && !starts_with(name_of(i), "vla");
}

static const char *early_hazard(const gpu_program *program, LLVMValueRef i) {
    if (is_alloca_call(i)) return "alloca()";
    if (LLVMIsAGetElementPtrInst(i) && has_doubtful_layout(program, LLVMGetGEPSourceElementType(i)))
        return "a type that compilers lay out differently, such as an _Atomic struct of odd size";
    LLVMValueRef callee = callee_of(i);
    if (callee && !LLVMIsDeclaration(callee) &&
        LLVMGlobalGetValueType(callee) != LLVMGetCalledFunctionType(i))
        return text_of("a call of %s() that does not match its definition", name_of(callee));
    return NULL;
}

void mark_hazards(const gpu_program *program) {
    EACH_FUNCTION(f, program->module)
        EACH_INSTRUCTION(i, f) {
            const char *hazard = early_hazard(program, i);
            if (hazard) mark_hazard(i, hazard, general_cure);
        }
}

typedef struct {
    const gpu_program *program;
    LLVMModuleRef libc;
    const char *kernel_name;
    value_set seen; /* this kernel's functions and tables */
    bool refused, missed_a_definition;
} inspection;

static void refuse(inspection *state, const trail *at, const char *what, const char *cure) {
    report_refusal(state->kernel_name, at, what, cure);
    state->refused = true;
}

// NOLINTBEGIN(misc-no-recursion): these follow the program's values and calls

/* The GPU has its own copy of each function and constant, so the host's address never matches. */
static bool compares_with_host_address(LLVMValueRef comparison) {
    LLVMValueRef a = LLVMGetOperand(comparison, 0), b = LLVMGetOperand(comparison, 1);
    if (!is_pointer(a) || LLVMIsNull(b)) return false;
    const unsigned left = find_origins(a, NULL), right = find_origins(b, NULL);
    return (left & OWN_ORIGINS && (right & ~FROM_STACK) == FROM_OUTSIDE) ||
           (right & OWN_ORIGINS && (left & ~FROM_STACK) == FROM_OUTSIDE);
}

/* Nor would the host know the GPU's. */
static bool hands_out_own_address(LLVMValueRef store) {
    return is_pointer(LLVMGetOperand(store, 0)) &&
           find_origins(LLVMGetOperand(store, 0), NULL) & FROM_CONSTANT &&
           find_origins(LLVMGetOperand(store, 1), NULL) == FROM_OUTSIDE;
}

/* PTX has no way to write a constant that leads back to itself. */
static bool leads_to(LLVMValueRef value, LLVMValueRef table, int depth) {
    if (depth == 0 || !LLVMIsAConstant(value) || LLVMIsAFunction(value) ||
        LLVMIsABlockAddress(value))
        return false;
    for (int k = 0; k < LLVMGetNumOperands(value); k++) {
        LLVMValueRef part = LLVMGetOperand(value, (unsigned)k);
        if (part == table || leads_to(part, table, depth - 1)) return true;
    }
    return false;
}

static bool has_wide_float(LLVMValueRef value) {
    const LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(value));
    return kind == LLVMX86_FP80TypeKind || kind == LLVMFP128TypeKind;
}

static bool has_wide_integer(LLVMValueRef value) {
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMIntegerTypeKind &&
           LLVMGetIntTypeWidth(LLVMTypeOf(value)) > 64;
}

static const char *call_obstacle(LLVMValueRef call) {
    LLVMValueRef called = LLVMGetCalledValue(call);
    const char *name = callee_name(call);
    if (LLVMIsAInlineAsm(called)) {
        size_t length;
        LLVMGetInlineAsmAsmString(called, &length);
        const bool only_a_barrier =
            !length && !LLVMGetNumArgOperands(call) && LLVMTypeOf(call) == void_type();
        return only_a_barrier ? NULL : "inline assembly";
    }
    if (find_origins(called, NULL) & ~OWN_ORIGINS)
        return "a function pointer that may be the host's";
    if (starts_with(name, "llvm.va_")) return "a function with variable arguments";
    if (is_listed(
            name,
            "llvm.x86.* llvm.aarch64.* llvm.experimental.constrained.* "
            "llvm.frameaddress* llvm.returnaddress* llvm.read* llvm.write_register* "
            "llvm.thread.pointer* llvm.eh.* llvm.clear_cache* llvm.get.rounding llvm.set.rounding"))
        return text_of("the host's intrinsic %s", name + strlen("llvm."));
    return print_obstacle(call);
}

static const char *obstacle(const gpu_program *program, LLVMValueRef i) {
    const LLVMOpcode opcode = LLVMGetInstructionOpcode(i);
    const bool has_operand = LLVMGetNumOperands(i) > 0;
    if (has_wide_float(i) || (has_operand && has_wide_float(LLVMGetOperand(i, 0))))
        return "long double or __float128";
    if (is_library_math(i) &&
        LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(i, 0))) != LLVMDoubleTypeKind &&
        LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(i, 0))) != LLVMFloatTypeKind)
        return "a math function of a type other than float and double";
    switch (opcode) {
    case LLVMCall: return call_obstacle(i);
    case LLVMCallBr: return "inline assembly";
    case LLVMICmp:
        return compares_with_host_address(i)
                   ? "a comparison of a passed pointer with the address of a function or constant"
                   : NULL;
    case LLVMStore:
        return hands_out_own_address(i)
                   ? "a store of a function's or constant's address, for others to see"
                   : atomic_obstacle(program, i);
    case LLVMInvoke: return "exception handling";
    case LLVMIndirectBr: return "a computed goto";
    case LLVMAlloca:
        return LLVMIsAConstantInt(LLVMGetOperand(i, 0)) ? NULL : "a local array of run-time length";
    case LLVMFPToSI:
    case LLVMFPToUI:
    case LLVMSIToFP:
    case LLVMUIToFP:
        return has_wide_integer(i) || has_wide_integer(LLVMGetOperand(i, 0))
                   ? "a conversion between __int128 and floating point"
                   : NULL;
    default: return atomic_obstacle(program, i);
    }
}

static void inspect_function(inspection *state, LLVMValueRef f, const trail *caller);

static void inspect_declaration(inspection *state, LLVMValueRef global, const trail *at) {
    const char *name = name_of(global);
    if (!LLVMIsAFunction(global) && !LLVMIsGlobalConstant(global)) {
        refuse(state, at,
               text_of("the host's variable %s, through a constant that holds its address",
                       variable_name(global)),
               "Make the variable const, or store an index instead of the address.");
        return;
    }
    if (starts_with(name, HAZARD)) {
        const char *what = name + strlen(HAZARD), *cure = strchr(what, '\n') + 1;
        refuse(state, at, text_of("%.*s", (int)(cure - 1 - what), what), cure);
        return;
    }
    LLVMValueRef provided = LLVMGetNamedFunction(state->libc, name);
    if (is_listed(name, "llvm.* weft.* weft_gpu_* weft_sim_check_*") ||
        (provided && !LLVMIsDeclaration(provided)))
        return;
    if (at && callee_of(at->instruction) == global && is_print(at->instruction)) return;
    state->missed_a_definition = true;
    refuse(
        state, at, text_of(LLVMIsAFunction(global) ? "%s()" : "the constant %s", name),
        is_listed(name, "exit _exit _Exit")
            ? "Call abort() or assert() instead."
            : "If it is yours, define it in an object or static library that weftcc compiles. Or "
              "define the kernel for the host only.");
}

static void inspect_constant(inspection *state, LLVMValueRef value, const trail *at) {
    if (!LLVMIsAConstant(value) || LLVMIsABlockAddress(value)) return;
    if (LLVMIsAGlobalIFunc(value))
        refuse(state, at, text_of("%s(), which has versions for several CPUs", name_of(value)),
               general_cure);
    else if (LLVMIsAGlobalValue(value) && LLVMIsDeclaration(value))
        inspect_declaration(state, value, at);
    else if (LLVMIsAFunction(value)) inspect_function(state, value, at);
    else if (LLVMIsAGlobalValue(value) && !include(&state->seen, value)) return;
    else if (LLVMIsAGlobalValue(value) && leads_to(value, value, 8))
        refuse(state, at, text_of("the self-referring constant %s", name_of(value)),
               "Store indices in it instead of pointers.");
    else
        for (int k = 0; k < LLVMGetNumOperands(value); k++)
            inspect_constant(state, LLVMGetOperand(value, (unsigned)k), at);
}

static void inspect_function(inspection *state, LLVMValueRef f, const trail *caller) {
    if (!include(&state->seen, f)) return;
    EACH_INSTRUCTION(i, f) {
        const trail here = {caller, i};
        const char *what = obstacle(state->program, i);
        if (what) refuse(state, &here, what, is_print(i) ? print_cure : general_cure);
        for (int k = 0; k < LLVMGetNumOperands(i); k++)
            inspect_constant(state, LLVMGetOperand(i, (unsigned)k), &here);
    }
}

// NOLINTEND(misc-no-recursion)

void check_kernels(const gpu_program *program, const linked_program *source) {
    /* Every vendor's math library has the same functions. */
    inspection state = {.program = program, .libc = open_own_library(program, "sim_math")};
    for (const kernel *k = source->kernels.item; k < source->kernels.item + source->kernels.count;
         k++) {
        state.kernel_name = k->name;
        forget_values(&state.seen);
        inspect_constant(&state, body_of(program, k), NULL);
    }
    for (size_t k = 0; state.missed_a_definition && k < source->unreadable.count; k++)
        fprintf(stderr, "weftcc: note: this file did not compile for the GPU:\n%s",
                source->unreadable.item[k]);
    if (state.refused) exit(EXIT_FAILURE);
}

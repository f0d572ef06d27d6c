/*
 * Sends to the math library what LLVM's GPU back ends lack or would only approximate. This comes
 * after optimisation, which can merge and hoist these operations while it still knows them.
 */
#include "lower/lower.h"

#include <string.h>

static const char library_functions[] =
    "sin cos tan asin acos atan atan2 sinh cosh tanh exp exp2 exp10 log log2 log10 "
    "pow powi ldexp lround llround lrint llrint frexp modf sincos";

/* The name of the double version, or NULL. */
static const char *library_name(LLVMValueRef i) {
    if (LLVMGetInstructionOpcode(i) == LLVMFRem) return "fmod";
    if (!starts_with(callee_name(i), "llvm.")) return NULL;
    const char *stem = callee_name(i) + strlen("llvm.");
    stem = text_of("%.*s", (int)strcspn(stem, "."), stem);
    return is_listed(stem, library_functions) ? stem : NULL;
}

bool is_library_math(LLVMValueRef i) { return library_name(i); }

static const char *typed_name(const char *name, LLVMValueRef i) {
    return LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(i, 0))) == LLVMFloatTypeKind
               ? text_of("%sf", name)
               : name;
}

/* The intrinsics return a pair where C writes through pointers. */
static LLVMValueRef call_for_pair(LLVMValueRef i, const char *name) {
    LLVMValueRef x = LLVMGetOperand(i, 0), pair = stack_slot(i, LLVMTypeOf(i), sizeof(double));
    LLVMBuilderRef builder = build_before(i);
    LLVMValueRef second = LLVMBuildStructGEP2(builder, LLVMTypeOf(i), pair, 1, "");
    if (starts_with(name, "sincos"))
        build_call(builder, name, void_type(), (LLVMValueRef[]){x, pair, second}, 3);
    else
        LLVMBuildStore(builder,
                       build_call(builder, name, LLVMTypeOf(x), (LLVMValueRef[]){x, second}, 2),
                       pair);
    return LLVMBuildLoad2(builder, LLVMTypeOf(i), pair, "");
}

static LLVMValueRef call_library(LLVMValueRef i, const char *name) {
    if (LLVMGetTypeKind(LLVMTypeOf(i)) == LLVMStructTypeKind) return call_for_pair(i, name);
    const unsigned count = LLVMIsACallInst(i) ? LLVMGetNumArgOperands(i) : 2;
    return build_call(build_before(i), name, LLVMTypeOf(i),
                      (LLVMValueRef[]){LLVMGetOperand(i, 0), LLVMGetOperand(i, count - 1)}, count);
}

/* The long double that nexttoward takes is nearly always a widened double or a constant. */
static LLVMValueRef narrowed(LLVMValueRef toward, LLVMValueRef call) {
    LLVMTypeRef type = LLVMDoubleTypeInContext(llvm());
    LLVMBool is_rounded = true;
    if (LLVMIsAFPExtInst(toward))
        return LLVMBuildFPCast(build_before(call), LLVMGetOperand(toward, 0), type, "");
    const double value =
        LLVMIsAConstantFP(toward) ? LLVMConstRealGetDouble(toward, &is_rounded) : 0;
    return is_rounded ? NULL : LLVMConstReal(type, value);
}

void narrow_nexttoward(const gpu_program *program) {
    EACH_FUNCTION(f, program->module)
        EACH_INSTRUCTION(i, f) {
            if (!is_listed(callee_name(i), "nexttoward nexttowardf") ||
                !LLVMIsDeclaration(callee_of(i)))
                continue;
            LLVMValueRef wide = LLVMGetOperand(i, 1), toward = narrowed(wide, i);
            if (!toward) continue;
            replace(i,
                    build_call(build_before(i), text_of("weft_gpu_%s", callee_name(i)),
                               LLVMTypeOf(i), (LLVMValueRef[]){LLVMGetOperand(i, 0), toward}, 2));
            if (LLVMIsAInstruction(wide) && !LLVMGetFirstUse(wide))
                LLVMInstructionEraseFromParent(wide);
        }
}

static LLVMValueRef partner_of(LLVMValueRef i, const char *name) {
    for (LLVMValueRef later = LLVMGetNextInstruction(i); later;
         later = LLVMGetNextInstruction(later))
        if (starts_with(callee_name(later), name) &&
            LLVMGetOperand(later, 0) == LLVMGetOperand(i, 0))
            return later;
    return NULL;
}

/* The sine and the cosine of one angle share most of their work. */
static void pair_sines(LLVMValueRef f) {
    EACH_INSTRUCTION(i, f) {
        const bool is_sine = starts_with(callee_name(i), "llvm.sin.");
        if (!LLVMGetFirstUse(i) || (!is_sine && !starts_with(callee_name(i), "llvm.cos.")))
            continue;
        LLVMValueRef other = partner_of(i, is_sine ? "llvm.cos." : "llvm.sin.");
        if (!other) continue;
        LLVMTypeRef type = LLVMTypeOf(i);
        LLVMValueRef own = stack_slot(i, type, sizeof(double)),
                     others = stack_slot(i, type, sizeof(double));
        LLVMBuilderRef builder = build_before(i);
        build_call(
            builder, typed_name("sincos", i), void_type(),
            (LLVMValueRef[]){LLVMGetOperand(i, 0), is_sine ? own : others, is_sine ? others : own},
            3);
        LLVMReplaceAllUsesWith(i, LLVMBuildLoad2(builder, type, own, ""));
        LLVMReplaceAllUsesWith(other, LLVMBuildLoad2(builder, type, others, ""));
    }
}

void lower_math(const gpu_program *program) {
    EACH_FUNCTION(f, program->module) {
        pair_sines(f);
        EACH_INSTRUCTION(i, f) {
            const char *name = library_name(i);
            if (name) replace(i, LLVMGetFirstUse(i) ? call_library(i, typed_name(name, i)) : NULL);
        }
    }
}

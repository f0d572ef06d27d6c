/*
 * NVIDIA's compiler (13.0) unrolls a counted loop as if its counter never wrapped, and so runs past
 * the end of one that stops by wrapping. LLVM turns ordinary countdowns into such loops.
 */
#include "lower/target.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

/* Strips the constants that are added to a value, and sums them. */
static LLVMValueRef without_addends(LLVMValueRef value, int64_t *sum) {
    while (LLVMIsAInstruction(value) && LLVMGetInstructionOpcode(value) == LLVMAdd &&
           LLVMIsAConstantInt(LLVMGetOperand(value, 1))) {
        (void)__builtin_add_overflow(*sum, LLVMConstIntGetSExtValue(LLVMGetOperand(value, 1)), sum);
        value = LLVMGetOperand(value, 0);
    }
    return value;
}

/* What a value gains each time that `latch` branches to `header`, or 0 if it is no counter. */
static int64_t step_of(LLVMValueRef value, LLVMBasicBlockRef latch, LLVMBasicBlockRef header) {
    int64_t offset = 0, step = 0;
    LLVMValueRef phi = without_addends(value, &offset);
    if (!LLVMIsAPHINode(phi) || LLVMGetInstructionParent(phi) != header) return 0;
    for (unsigned k = 0; k < LLVMCountIncoming(phi); k++)
        if (LLVMGetIncomingBlock(phi, k) == latch)
            return without_addends(LLVMGetIncomingValue(phi, k), &step) == phi ? step : 0;
    return 0;
}

/* Whether a successor is taken for as long as a counter moves away from its bound. */
static bool repeats_until_wrap(LLVMValueRef branch, unsigned successor) {
    LLVMValueRef test = LLVMGetCondition(branch);
    if (!LLVMIsAICmpInst(test)) return false;
    const LLVMIntPredicate order = LLVMGetICmpPredicate(test);
    if (order == LLVMIntEQ || order == LLVMIntNE) return false;
    const bool is_less =
        order == LLVMIntULT || order == LLVMIntULE || order == LLVMIntSLT || order == LLVMIntSLE;
    const unsigned lesser = is_less == (successor == 0) ? 0 : 1;
    LLVMBasicBlockRef latch = LLVMGetInstructionParent(branch),
                      header = LLVMGetSuccessor(branch, successor);
    return step_of(LLVMGetOperand(test, lesser), latch, header) < 0 ||
           step_of(LLVMGetOperand(test, 1 - lesser), latch, header) > 0;
}

static void forbid_unrolling(LLVMValueRef branch) {
    static const char kind[] = "llvm.loop", hint[] = "llvm.loop.unroll.disable";
    LLVMMetadataRef name = LLVMMDStringInContext2(llvm(), hint, strlen(hint)),
                    itself = LLVMTemporaryMDNode(llvm(), NULL, 0),
                    items[] = {itself, LLVMMDNodeInContext2(llvm(), &name, 1)},
                    loop = LLVMMDNodeInContext2(llvm(), items, COUNT_OF(items));
    LLVMMetadataReplaceAllUsesWith(itself, loop);
    LLVMSetMetadata(branch, LLVMGetMDKindIDInContext(llvm(), kind, strlen(kind)),
                    LLVMMetadataAsValue(llvm(), loop));
}

void keep_wrapping_loops_rolled(const gpu_program *program) {
    EACH_FUNCTION(f, program->module)
        EACH_BLOCK(b, f) {
            LLVMValueRef end = LLVMGetBasicBlockTerminator(b);
            if (LLVMIsABranchInst(end) && LLVMIsConditional(end) &&
                (repeats_until_wrap(end, 0) || repeats_until_wrap(end, 1)))
                forbid_unrolling(end);
        }
}

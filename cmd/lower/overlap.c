/*
 * Lets a thread's items wait for memory together.
 *
 * No compiler may move one item's loads above the last item's stores, since they might alias. But
 * iterations are independent by contract, so the stores that end an item can wait until the later
 * items have loaded. Each item's own accesses keep their order, and nothing crosses an atomic, a
 * volatile access, a barrier or a branch.
 */
#include "lower/lower.h"

#include <string.h>

static const char marker[] = "weft_gpu_item_end";

static bool is_plain_access(LLVMValueRef i) {
    return (LLVMIsALoadInst(i) || LLVMIsAStoreInst(i)) && !LLVMGetVolatile(i) && LLVMGetOrdering(i) == LLVMAtomicOrderingNotAtomic;
}

static bool ignores_memory(LLVMValueRef i) {
    if (LLVMIsACallInst(i)) {
        LLVMValueRef callee = callee_of(i);
        LLVMAttributeRef effects = callee ? LLVMGetEnumAttributeAtIndex(callee, LLVMAttributeFunctionIndex, attribute_kind("memory")) : NULL;
        return (effects && LLVMGetEnumAttributeValue(effects) == 0) || is_listed(callee_name(i), "llvm.assume llvm.experimental.noalias.*");
    }
    return !LLVMIsALoadInst(i) && !LLVMIsAStoreInst(i) && !LLVMIsAAtomicRMWInst(i) && !LLVMIsAAtomicCmpXchgInst(i) &&
           !LLVMIsAFenceInst(i) && !LLVMIsATerminatorInst(i) && !LLVMIsAPHINode(i);
}

static bool is_marker(LLVMValueRef i) { return !strcmp(callee_name(i), marker); }

/* The last marker that stores can reach from this one. Past it lies code that is no item's. */
static LLVMValueRef end_of_batch(LLVMValueRef end) {
    for (LLVMValueRef i = end; is_marker(i) || is_plain_access(i) || ignores_memory(i); i = LLVMGetNextInstruction(i))
        if (is_marker(i)) end = i;
    return end;
}

static void delay_final_stores(LLVMValueRef item_end) {
    LLVMValueRef destination = end_of_batch(item_end);
    if (destination == item_end) return;
    for (LLVMValueRef i = LLVMGetPreviousInstruction(item_end), previous; i; i = previous) {
        previous = LLVMGetPreviousInstruction(i);
        if (ignores_memory(i)) continue;
        if (!LLVMIsAStoreInst(i) || !is_plain_access(i)) return;
        LLVMInstructionRemoveFromParent(i);
        LLVMInsertIntoBuilder(build_before(destination), i);
        destination = i;
    }
}

/* Items share their thread's stack, so there they are not independent. */
static bool uses_stack(LLVMValueRef f) {
    EACH_INSTRUCTION(i, f)
        if (LLVMIsAAllocaInst(i)) return true;
    return false;
}

void overlap_items(const gpu_program *program) {
    EACH_FUNCTION(f, program->module) {
        if (!uses_stack(f))
            EACH_INSTRUCTION(i, f)
                if (is_marker(i)) delay_final_stores(i);
        EACH_INSTRUCTION(i, f)
            if (is_marker(i)) LLVMInstructionEraseFromParent(i);
    }
}

/*
 * Lets a thread's loads wait for memory together.
 *
 * No compiler may move one item's loads above the last item's stores, since they might alias. But
 * iterations are independent by contract, so the stores that end an item can wait until the later
 * items have loaded. Each item's own accesses keep their order, and nothing crosses an atomic, a
 * volatile access, a barrier or a branch.
 *
 * The math library is full of branches, which no load crosses, so loads also move ahead of its
 * calls.
 */
#include "lower/lower.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { MOST_EARLY_LOADS = 8 };

static const char marker[] = "weft_gpu_item_end";

static bool is_plain_access(LLVMValueRef i) {
    return (LLVMIsALoadInst(i) || LLVMIsAStoreInst(i)) && !LLVMGetVolatile(i) &&
           LLVMGetOrdering(i) == LLVMAtomicOrderingNotAtomic;
}

static bool ignores_memory(LLVMValueRef i) {
    if (LLVMIsACallInst(i)) {
        LLVMValueRef callee = callee_of(i);
        LLVMAttributeRef effects =
            callee ? LLVMGetEnumAttributeAtIndex(callee, LLVMAttributeFunctionIndex,
                                                 attribute_kind("memory"))
                   : NULL;
        return (effects && LLVMGetEnumAttributeValue(effects) == 0) ||
               is_listed(callee_name(i), "llvm.assume llvm.experimental.noalias.*");
    }
    return !LLVMIsALoadInst(i) && !LLVMIsAStoreInst(i) && !LLVMIsAAtomicRMWInst(i) &&
           !LLVMIsAAtomicCmpXchgInst(i) && !LLVMIsAFenceInst(i) && !LLVMIsATerminatorInst(i) &&
           !LLVMIsAPHINode(i);
}

static void move_before(LLVMValueRef place, LLVMValueRef i) {
    LLVMMetadataRef line = LLVMInstructionGetDebugLoc(i);
    LLVMInstructionRemoveFromParent(i);
    LLVMInsertIntoBuilder(build_before(place), i);
    LLVMInstructionSetDebugLoc(i, line);
}

static bool is_marker(LLVMValueRef i) { return !strcmp(callee_name(i), marker); }

/* The last marker that stores can reach from this one. Past it lies code that is no item's. */
static LLVMValueRef end_of_batch(LLVMValueRef end) {
    for (LLVMValueRef i = end; is_marker(i) || is_plain_access(i) || ignores_memory(i);
         i = LLVMGetNextInstruction(i))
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
        move_before(destination, i);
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

static bool comes_before(LLVMValueRef value, LLVMValueRef place) {
    if (!LLVMIsAInstruction(value) ||
        LLVMGetInstructionParent(value) != LLVMGetInstructionParent(place))
        return true;
    while (place && place != value) place = LLVMGetNextInstruction(place);
    return !place;
}

/* Moves a value and its operands before `place`, unless one needs a call. */
// NOLINTNEXTLINE(misc-no-recursion): it follows the operands
static bool hoist(LLVMValueRef value, LLVMValueRef place) {
    if (comes_before(value, place)) return true;
    if (value == place || LLVMIsACallInst(value)) return false;
    for (int k = 0; k < LLVMGetNumOperands(value); k++)
        if (!hoist(LLVMGetOperand(value, (unsigned)k), place)) return false;
    move_before(place, value);
    return true;
}

static void load_ahead_of(LLVMValueRef math) {
    int loads = 0;
    for (LLVMValueRef i = math, next; loads < MOST_EARLY_LOADS; i = next) {
        next = LLVMGetNextInstruction(i);
        if (LLVMIsALoadInst(i) && is_plain_access(i))
            loads += !LLVMIsAArgument(base_of(LLVMGetOperand(i, 0))) && hoist(i, math);
        else if (!ignores_memory(i)) break;
    }
    /* Without a barrier the optimiser would sink each load back to its use. */
    LLVMTypeRef type = LLVMFunctionType(void_type(), NULL, 0, false);
    LLVMValueRef barrier = LLVMGetInlineAsm(type, "", 0, "~{memory}", strlen("~{memory}"), true,
                                            false, LLVMInlineAsmDialectATT, false);
    if (loads > 0) LLVMBuildCall2(build_before(math), type, barrier, NULL, 0, "");
}

void load_before_math(const gpu_program *program) {
    EACH_FUNCTION(f, program->module)
        EACH_BLOCK(block, f) {
            LLVMValueRef i = LLVMGetFirstInstruction(block);
            while (i && !is_library_math(i)) i = LLVMGetNextInstruction(i);
            if (i) load_ahead_of(i);
        }
}

/*
 * LLVM's NVPTX back end drops the ordering of read-modify-writes and gives them only the device's
 * scope. So each atomic becomes a relaxed one at system scope, between the fences that PTX's memory
 * model prescribes: one before for release, one after for acquire, and fence.sc before for seq_cst.
 */
#include "lower/flow.h"
#include "lower/lower.h"

#include <atomic.h>

static const struct {
    LLVMAtomicRMWBinOp llvm;
    weft_rmw weft;
} operations[] = {
    {LLVMAtomicRMWBinOpXchg, WEFT_RMW_EXCHANGE}, {LLVMAtomicRMWBinOpAdd, WEFT_RMW_ADD},
    {LLVMAtomicRMWBinOpSub, WEFT_RMW_SUB},       {LLVMAtomicRMWBinOpAnd, WEFT_RMW_AND},
    {LLVMAtomicRMWBinOpNand, WEFT_RMW_NAND},     {LLVMAtomicRMWBinOpOr, WEFT_RMW_OR},
    {LLVMAtomicRMWBinOpXor, WEFT_RMW_XOR},       {LLVMAtomicRMWBinOpMax, WEFT_RMW_MAX},
    {LLVMAtomicRMWBinOpMin, WEFT_RMW_MIN},       {LLVMAtomicRMWBinOpUMax, WEFT_RMW_UMAX},
    {LLVMAtomicRMWBinOpUMin, WEFT_RMW_UMIN},     {LLVMAtomicRMWBinOpFAdd, WEFT_RMW_FADD},
    {LLVMAtomicRMWBinOpFSub, WEFT_RMW_FSUB},     {LLVMAtomicRMWBinOpFMax, WEFT_RMW_FMAX},
    {LLVMAtomicRMWBinOpFMin, WEFT_RMW_FMIN},
};

/* Returns -1 for one that the device library lacks. */
static int operation_of(LLVMValueRef rmw) {
    for (size_t k = 0; k < COUNT_OF(operations); k++)
        if (operations[k].llvm == LLVMGetAtomicRMWBinOp(rmw)) return (int)operations[k].weft;
    return -1;
}

static LLVMAtomicOrdering ordering_of(LLVMValueRef i) {
    if (LLVMIsALoadInst(i) || LLVMIsAStoreInst(i) || LLVMIsAAtomicRMWInst(i) || LLVMIsAFenceInst(i))
        return LLVMGetOrdering(i);
    if (!LLVMIsAAtomicCmpXchgInst(i)) return LLVMAtomicOrderingNotAtomic;
    const LLVMAtomicOrdering success = LLVMGetCmpXchgSuccessOrdering(i),
                             failure = LLVMGetCmpXchgFailureOrdering(i);
    if (success == LLVMAtomicOrderingRelease && failure == LLVMAtomicOrderingAcquire)
        return LLVMAtomicOrderingAcquireRelease;
    return success > failure ? success : failure;
}

static LLVMTypeRef type_of_object(LLVMValueRef i) {
    return LLVMTypeOf(LLVMIsALoadInst(i) ? i : LLVMGetOperand(i, LLVMIsAStoreInst(i) ? 0 : 1));
}

const char *atomic_obstacle(const gpu_program *program, LLVMValueRef i) {
    if (ordering_of(i) == LLVMAtomicOrderingNotAtomic || LLVMIsAFenceInst(i)) return NULL;
    const uint64_t size = LLVMStoreSizeOfType(program->layout, type_of_object(i));
    if (size > 8) return "an atomic of more than 8 bytes";
    if (LLVMGetAlignment(i) < size) return "a misaligned atomic";
    if (!LLVMIsAAtomicRMWInst(i)) return NULL;
    const bool narrow_float = operation_of(i) >= WEFT_RMW_FADD && size < 4;
    return operation_of(i) < 0 || narrow_float ? "an unusual atomic operation" : NULL;
}

static LLVMValueRef to_bits(LLVMBuilderRef builder, LLVMValueRef value, unsigned size) {
    if (LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind)
        return LLVMBuildPtrToInt(builder, value, int_type(64), "");
    return LLVMBuildZExt(builder, LLVMBuildBitCast(builder, value, int_type(8 * size), ""),
                         int_type(64), "");
}

static LLVMValueRef from_bits(LLVMBuilderRef builder, LLVMValueRef bits, LLVMTypeRef type,
                              unsigned size) {
    if (LLVMGetTypeKind(type) == LLVMPointerTypeKind)
        return LLVMBuildIntToPtr(builder, bits, type, "");
    return LLVMBuildBitCast(builder, LLVMBuildTrunc(builder, bits, int_type(8 * size), ""), type,
                            "");
}

static void call_library(const gpu_program *program, LLVMValueRef i, bool may_post) {
    LLVMBuilderRef builder = build_before(i);
    LLVMTypeRef type = type_of_object(i);
    const unsigned size = (unsigned)LLVMStoreSizeOfType(program->layout, type);
    const bool swaps = LLVMIsAAtomicCmpXchgInst(i);
    LLVMValueRef first = to_bits(builder, LLVMGetOperand(i, 1), size);
    LLVMValueRef arguments[] = {LLVMGetOperand(i, 0), int32(size),
                                swaps ? first : int32((unsigned)operation_of(i)),
                                swaps ? to_bits(builder, LLVMGetOperand(i, 2), size) : first};
    const char *name = swaps                             ? "weft_gpu_atomic_cas"
                       : may_post && !LLVMGetFirstUse(i) ? "weft_gpu_atomic_post"
                                                         : "weft_gpu_atomic_rmw";
    LLVMValueRef old = build_call(builder, name, int_type(64), arguments, COUNT_OF(arguments));
    LLVMValueRef result = from_bits(builder, old, type, size);
    if (swaps) {
        result = LLVMBuildInsertValue(builder, LLVMGetPoison(LLVMTypeOf(i)), result, 0, "");
        result = LLVMBuildInsertValue(builder, result,
                                      LLVMBuildICmp(builder, LLVMIntEQ, old, first, ""), 1, "");
    }
    replace(i, result);
}

static void fence_before(LLVMValueRef i, const char *name) {
    build_call(build_before(i), name, void_type(), NULL, 0);
}

static void lower_atomic(const gpu_program *program, LLVMValueRef i, LLVMAtomicOrdering order,
                         bool has_fences) {
    const bool seq_cst = order == LLVMAtomicOrderingSequentiallyConsistent,
               both = seq_cst || order == LLVMAtomicOrderingAcquireRelease;
    const char *leading = seq_cst ? "weft_gpu_fence_seq_cst" : "weft_gpu_fence";
    if (LLVMIsAFenceInst(i)) {
        fence_before(i, LLVMIsAtomicSingleThread(i) ? "weft_gpu_fence_compiler" : leading);
        LLVMInstructionEraseFromParent(i);
        return;
    }
    if (both || order == LLVMAtomicOrderingRelease) fence_before(i, leading);
    if (!LLVMIsAStoreInst(i) && (both || order == LLVMAtomicOrderingAcquire))
        fence_before(LLVMGetNextInstruction(i), "weft_gpu_fence");
    /* A volatile load is as good as a relaxed one, and also exists for constants and parameters. */
    if (LLVMIsALoadInst(i)) LLVMSetVolatile(i, true);
    if (LLVMIsALoadInst(i)) LLVMSetOrdering(i, LLVMAtomicOrderingNotAtomic);
    else if (LLVMIsAStoreInst(i)) LLVMSetOrdering(i, LLVMAtomicOrderingMonotonic);
    else call_library(program, i, order == LLVMAtomicOrderingMonotonic && !has_fences);
}

static bool holds_fence(LLVMValueRef f) {
    EACH_INSTRUCTION(i, f)
        if (LLVMIsAFenceInst(i)) return true;
    return false;
}

/*
 * Between fences an atomic must be its own thread's, and must read even if nothing uses the value.
 * A function that was not inlined may run in any kernel.
 */
void lower_atomics(const gpu_program *program) {
    bool in_any = false, in_helpers = false;
    EACH_FUNCTION(f, program->module) {
        in_any |= holds_fence(f);
        in_helpers |= !is_called_by_patterns(f) && holds_fence(f);
    }
    EACH_FUNCTION(f, program->module) {
        const bool has_fences = is_called_by_patterns(f) ? in_helpers || holds_fence(f) : in_any;
        EACH_INSTRUCTION(i, f) {
            const LLVMAtomicOrdering order = ordering_of(i);
            if (order != LLVMAtomicOrderingNotAtomic) lower_atomic(program, i, order, has_fences);
            else if (is_listed(callee_name(i), "weft_gpu_kernel_has_fences"))
                replace(i, LLVMConstInt(LLVMTypeOf(i), has_fences, false));
        }
    }
}

void request_locks(const gpu_program *program) {
    EACH_FUNCTION(f, program->module)
        EACH_INSTRUCTION(i, f)
            if (is_listed(callee_name(i), "weft_gpu_locks"))
                replace(i, request_slot(build_before(i), (slot){.kind = WEFT_SLOT_LOCKS}));
}

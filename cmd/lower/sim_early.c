/*
 * The simulator's checks of what the optimiser would remove as undefined: an index outside a local
 * or global array, and a division that has no result. They take only numbers, so they keep nothing
 * in memory. Every other target drops them.
 */
#include "lower/target.h"
#include "lower/trail.h"

#include <llvm-c/DebugInfo.h>
#include <simulator.h>

static void add_check(LLVMBuilderRef builder, const char *name, LLVMValueRef *arguments,
                      unsigned count) {
    enum { ONLY_HIDDEN_MEMORY = 3 << 2 };
    LLVMValueRef check = callee_of(build_call(builder, name, void_type(), arguments, count));
    LLVMAddAttributeAtIndex(check, LLVMAttributeFunctionIndex,
                            attribute_of("memory", ONLY_HIDDEN_MEMORY));
    add_attribute(check, "nounwind");
}

static void check_bounds(const gpu_program *program, LLVMValueRef i) {
    const bool is_store = LLVMIsAStoreInst(i);
    LLVMValueRef pointer = LLVMGetOperand(i, is_store), object = base_of(pointer);
    const bool is_local =
        LLVMIsAAllocaInst(object) && LLVMIsAConstantInt(LLVMGetOperand(object, 0));
    if (pointer == object || (!is_local && !LLVMIsAGlobalVariable(object))) return;
    LLVMTypeRef type = is_local ? LLVMGetAllocatedType(object) : LLVMGlobalGetValueType(object);
    const uint64_t room = LLVMTypeIsSized(type) ? LLVMABISizeOfType(program->layout, type) : 0,
                   size = LLVMStoreSizeOfType(program->layout,
                                              LLVMTypeOf(is_store ? LLVMGetOperand(i, 0) : i));
    if (room == 0 || (is_local && LLVMConstIntGetZExtValue(LLVMGetOperand(object, 0)) != 1)) return;
    LLVMBuilderRef builder = build_before(i);
    LLVMValueRef offset = int64(0);
    for (; is_offset(pointer); pointer = LLVMGetOperand(pointer, 0))
        offset =
            LLVMBuildAdd(builder, offset, build_distance(builder, program->layout, pointer), "");
    if (LLVMIsAConstantInt(offset) && size <= room &&
        LLVMConstIntGetZExtValue(offset) <= room - size)
        return;
    const unsigned kind = is_local                       ? 0
                          : LLVMIsGlobalConstant(object) ? WEFT_SIM_CONSTANT
                                                         : WEFT_SIM_CAPTURED;
    LLVMValueRef arguments[] = {offset, int64(size), int32(kind | (is_store ? WEFT_SIM_WRITES : 0)),
                                int64(room), LLVMConstNull(pointer_type(0))};
    add_check(builder, "weft_sim_check_bounds", arguments, COUNT_OF(arguments));
}

static void check_division(LLVMValueRef i, bool is_signed) {
    LLVMValueRef dividend = LLVMGetOperand(i, 0), divisor = LLVMGetOperand(i, 1);
    LLVMTypeRef type = LLVMTypeOf(i);
    if (LLVMIsAConstant(divisor) || LLVMGetTypeKind(type) != LLVMIntegerTypeKind) return;
    LLVMBuilderRef b = build_before(i);
    LLVMValueRef lowest =
        LLVMBuildShl(b, LLVMConstInt(type, 1, false),
                     LLVMConstInt(type, LLVMGetIntTypeWidth(type) - 1, false), "");
    LLVMValueRef overflows =
        LLVMBuildAnd(b, LLVMBuildICmp(b, LLVMIntEQ, dividend, lowest, ""),
                     LLVMBuildICmp(b, LLVMIntEQ, divisor, LLVMConstAllOnes(type), ""), "");
    LLVMValueRef arguments[] = {LLVMBuildZExt(b, LLVMBuildIsNull(b, divisor, ""), int_type(32), ""),
                                is_signed ? LLVMBuildZExt(b, overflows, int_type(32), "")
                                          : int32(0),
                                LLVMConstNull(pointer_type(0))};
    add_check(b, "weft_sim_check_division", arguments, COUNT_OF(arguments));
}

static bool is_users(LLVMValueRef f) {
    return LLVMGetSubprogram(f) &&
           (!starts_with(name_of(f), "weft_") || kernel_name_in(name_of(f)));
}

void add_early_checks(const gpu_program *program) {
    EACH_FUNCTION(f, program->module)
        EACH_INSTRUCTION(i, f) {
            const LLVMOpcode opcode = LLVMGetInstructionOpcode(i);
            if (!is_users(f)) break;
            if (opcode == LLVMLoad || opcode == LLVMStore) check_bounds(program, i);
            else if (opcode == LLVMSDiv || opcode == LLVMSRem) check_division(i, true);
            else if (opcode == LLVMUDiv || opcode == LLVMURem) check_division(i, false);
        }
}

bool is_early_check(LLVMValueRef i) { return starts_with(callee_name(i), "weft_sim_check_"); }

void remove_early_checks(const gpu_program *program) {
    EACH_FUNCTION(f, program->module)
        EACH_INSTRUCTION(i, f)
            if (is_early_check(i)) LLVMInstructionEraseFromParent(i);
}

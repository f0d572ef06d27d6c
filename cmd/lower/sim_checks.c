/* Adds the simulator's checks to flattened code. device/simulator.h declares what they call. */
#include "lower/target.h"
#include "lower/trail.h"

#include <llvm-c/DebugInfo.h>
#include <search.h>
#include <simulator.h>
#include <string.h>

typedef struct {
    const char *text;
    LLVMValueRef constant;
} known_place;

static int by_text(const void *left, const void *right) {
    return strcmp(((const known_place *)left)->text, ((const known_place *)right)->text);
}

/* Unrolling repeats each line many times. */
static LLVMValueRef place_of(const gpu_program *program, LLVMValueRef i) {
    static void *places;
    const char *text = LLVMInstructionGetDebugLoc(i) ? place_of_instruction(i) : NULL;
    if (!text) return LLVMConstNull(pointer_type(0));
    known_place *place = resize(NULL, 1, sizeof *place);
    *place = (known_place){text, NULL};
    known_place **found = (known_place **)tsearch(place, &places, by_text);
    if (!found) die("out of memory");
    if (*found == place) place->constant = add_text(program->module, text);
    return (*found)->constant; // NOLINT(clang-analyzer-unix.Malloc): a tool frees nothing
}

static bool has_constant_offset(LLVMValueRef pointer) {
    for (; is_offset(pointer); pointer = LLVMGetOperand(pointer, 0))
        if (!has_constant_indices(pointer)) return false;
    return true;
}

static bool is_entry_parameter(LLVMValueRef value) {
    return LLVMIsAArgument(value) && !is_local_symbol(LLVMGetParamParent(value));
}

static void check_pointer(const gpu_program *program, LLVMValueRef i, unsigned operand,
                          LLVMValueRef size, uint64_t manner) {
    LLVMValueRef pointer = LLVMGetOperand(i, operand), base = base_of(pointer);
    const bool is_local = LLVMIsAAllocaInst(base),
               is_object = is_local || LLVMIsAGlobalVariable(base);
    const bool is_fixed = has_constant_offset(pointer) && LLVMIsAConstant(size);
    if (is_fixed && (is_local || is_entry_parameter(base))) return;
    LLVMValueRef place = place_of(program, i);
    LLVMBuilderRef builder = build_before(i);
    size = LLVMBuildIntCast2(builder, size, int_type(64), false, "");
    if (!is_object) {
        LLVMValueRef arguments[] = {pointer, size, int32(manner), base, place};
        LLVMSetOperand(i, operand,
                       build_call(builder, "weft_sim_access", pointer_type(0), arguments,
                                  COUNT_OF(arguments)));
        return;
    }
    LLVMTypeRef type = is_local ? LLVMGetAllocatedType(base) : LLVMGlobalGetValueType(base);
    LLVMValueRef offset = LLVMBuildPtrDiff2(builder, int_type(8), pointer, base, "");
    LLVMValueRef arguments[] = {offset, size, int32(manner | (is_local ? 0 : WEFT_SIM_CONSTANT)),
                                int64(LLVMABISizeOfType(program->layout, type)), place};
    build_call(builder, "weft_sim_check_bounds", void_type(), arguments, COUNT_OF(arguments));
}

static void check_access(const gpu_program *program, LLVMValueRef i) {
    const bool is_store = LLVMIsAStoreInst(i), is_load = LLVMIsALoadInst(i);
    LLVMValueRef value = is_load ? i : LLVMGetOperand(i, is_store ? 0 : 1);
    const bool may_be_waiting =
        is_load ? LLVMGetVolatile(i) || LLVMGetOrdering(i) != LLVMAtomicOrderingNotAtomic
                : !is_store;
    check_pointer(program, i, is_store,
                  int64(LLVMStoreSizeOfType(program->layout, LLVMTypeOf(value))),
                  (uint64_t)LLVMGetAlignment(i) * WEFT_SIM_ALIGNED +
                      (is_load ? 0 : WEFT_SIM_WRITES) + (may_be_waiting ? WEFT_SIM_YIELDS : 0));
}

static void check_call(const gpu_program *program, LLVMValueRef i) {
    static uint32_t meetings;
    const char *name = callee_name(i);
    if (is_early_check(i)) {
        LLVMSetOperand(i, LLVMGetNumArgOperands(i) - 1, place_of(program, i));
    } else if (is_listed(name, "llvm.memcpy* llvm.memmove* llvm.memset*")) {
        if (is_pointer(LLVMGetOperand(i, 1)))
            check_pointer(program, i, 1, LLVMGetOperand(i, 2), WEFT_SIM_ALIGNED);
        check_pointer(program, i, 0, LLVMGetOperand(i, 2), WEFT_SIM_ALIGNED + WEFT_SIM_WRITES);
    } else if (is_listed(name, "weft_sim_barrier weft_sim_exchange weft_sim_gather")) {
        LLVMValueRef arguments[] = {int32(++meetings), place_of(program, i)};
        build_call(build_before(i), "weft_sim_meeting", void_type(), arguments,
                   COUNT_OF(arguments));
    } else if (is_listed(name, "llvm.trap llvm.debugtrap llvm.ubsantrap")) {
        LLVMValueRef place = place_of(program, i);
        build_call(build_before(i), "weft_sim_trap", void_type(), &place, 1);
    }
}

void add_sim_checks(const gpu_program *program) {
    EACH_FUNCTION(f, program->module)
        EACH_INSTRUCTION(i, f) {
            switch (LLVMGetInstructionOpcode(i)) {
            case LLVMLoad:
            case LLVMStore:
            case LLVMAtomicRMW:
            case LLVMAtomicCmpXchg: check_access(program, i); break;
            case LLVMCall: check_call(program, i); break;
            default: break;
            }
        }
}

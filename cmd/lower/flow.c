/* Follows an address forwards: through offsets, calls, and the local memory that holds it. */
#include "lower/flow.h"
#include "lower/lower.h"

// NOLINTBEGIN(misc-no-recursion): these follow the program's values and calls

static void follow_use(flow *state, LLVMUseRef use, int level);

static void note(LLVMValueRef *effect, LLVMValueRef user) {
    if (!*effect) *effect = user;
}

static void follow(flow *state, LLVMValueRef value, int level) {
    if (level == FLOW_LEVELS) note(&state->escape, value);
    else if (include(&state->derived[level], value))
        EACH_USE(use, value) follow_use(state, use, level);
}

/* Follows the memory that `user` has put an address in, if all of its uses can be seen. */
static void follow_holder(flow *state, LLVMValueRef user, LLVMValueRef pointer, int level) {
    LLVMValueRef holder = base_of(pointer);
    if (LLVMIsAAllocaInst(holder) || (LLVMIsAGlobalVariable(holder) && is_local_symbol(holder)))
        follow(state, holder, level);
    else note(&state->escape, user);
}

static bool can_hold_address(LLVMValueRef value) {
    LLVMTypeRef type = LLVMTypeOf(value);
    const LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind == LLVMIntegerTypeKind) return LLVMGetIntTypeWidth(type) >= 64;
    return kind == LLVMPointerTypeKind || kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind;
}

static void follow_read(flow *state, LLVMValueRef user, int level) {
    if (level == 0) note(&state->read, user);
    else if (can_hold_address(user)) follow(state, user, level - 1);
}

static void follow_library_call(flow *state, LLVMValueRef call, unsigned operand, int level) {
    const char *name = callee_name(call);
    if (is_listed(name, "llvm.lifetime.* llvm.objectsize.* llvm.assume llvm.prefetch*")) return;
    const bool copies = is_listed(name, "llvm.memcpy* llvm.memmove*");
    const bool writes = copies || starts_with(name, "llvm.memset")
                            ? operand == 0
                            : is_listed(name, "frexp* modf* remquo* sincos*");
    const bool reads = is_print(call)
                           ? !prints_only_address(call, operand)
                           : copies || is_listed(name, "puts fputs fwrite strlen strnlen "
                                                       "strcmp strncmp memcmp");
    if (!writes && !reads) note(&state->escape, call);
    else if (level == 0) note(writes ? &state->write : &state->read, call);
    else if (copies && !writes) follow_holder(state, call, LLVMGetOperand(call, 0), level);
}

static void follow_argument(flow *state, LLVMValueRef call, LLVMValueRef callee, unsigned operand,
                            int level) {
    if (operand >= LLVMCountParams(callee)) note(&state->escape, call);
    else if (level == 0 &&
             LLVMGetEnumAttributeAtIndex(callee, operand + 1, attribute_kind("byval")))
        note(&state->read, call);
    else follow(state, LLVMGetParam(callee, operand), level);
}

static void follow_call(flow *state, LLVMValueRef call, unsigned operand, int level) {
    LLVMValueRef callee = callee_of(call);
    if (operand >= LLVMGetNumArgOperands(call)) return;
    if (callee && LLVMIsDeclaration(callee)) follow_library_call(state, call, operand, level);
    else if (callee) follow_argument(state, call, callee, operand, level);
    else if (!state->sees_all_functions || !is_indirect_call(call)) note(&state->escape, call);
    else
        EACH_FUNCTION(f, LLVMGetGlobalParent(function_of(call)))
            if (may_call_indirectly(call, f)) follow_argument(state, call, f, operand, level);
}

static void follow_return(flow *state, LLVMValueRef instruction, int level) {
    LLVMValueRef f = function_of(instruction);
    if (!is_only_called(f)) note(&state->escape, instruction);
    else
        EACH_USE(use, f) follow(state, LLVMGetUser(use), level);
}

static bool is_address_as_number(LLVMValueRef value) {
    return LLVMIsAPtrToIntInst(value) ||
           (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMPtrToInt);
}

static bool compares(LLVMValueRef i) {
    return LLVMIsAICmpInst(i) ||
           (LLVMGetInstructionOpcode(i) == LLVMSub && is_address_as_number(LLVMGetOperand(i, 0)) &&
            is_address_as_number(LLVMGetOperand(i, 1)));
}

static void follow_use(flow *state, LLVMUseRef use, int level) {
    LLVMValueRef user = LLVMGetUser(use), value = LLVMGetUsedValue(use);
    const bool is_surely_address = is_pointer(value) || is_address_as_number(value);
    if (LLVMIsAGlobalValue(user)) {
        follow_holder(state, user, user, level + 1);
    } else if (LLVMIsALoadInst(user)) {
        follow_read(state, user, level);
    } else if (LLVMIsACallInst(user)) {
        const bool is_ours = callee_of(user) && !LLVMIsDeclaration(callee_of(user));
        if (is_surely_address || is_ours) follow_call(state, user, operand_number(use), level);
    } else if (LLVMIsAStoreInst(user) && operand_number(use) == 0) {
        LLVMValueRef to = LLVMGetOperand(user, 1);
        if (is_surely_address || LLVMIsAAllocaInst(base_of(to)))
            follow_holder(state, user, to, level + 1);
    } else if (LLVMIsAStoreInst(user)) {
        if (level == 0) note(&state->write, user);
    } else if (LLVMIsAAtomicRMWInst(user) || LLVMIsAAtomicCmpXchgInst(user)) {
        note(level == 0 && operand_number(use) == 0 ? &state->write : &state->escape, user);
    } else if (LLVMIsAReturnInst(user)) {
        follow_return(state, user, level);
    } else if (compares(user)) {
        if (level == 0 && is_surely_address && !LLVMIsNull(LLVMGetOperand(user, 1)))
            include(&state->comparisons, user);
    } else if (LLVMIsAConstant(user) ||
               (is_offset(user) ? is_pointer(value) : can_hold_address(user))) {
        if (is_address_as_number(value) && LLVMIsAInstruction(user)) note(&state->escape, user);
        follow(state, user, level);
    } else if (is_surely_address) {
        note(&state->escape, user);
    }
}

// NOLINTEND(misc-no-recursion)

void follow_address(flow *state, LLVMValueRef object) { follow(state, object, 0); }
void follow_one_use(flow *state, LLVMUseRef use) { follow_use(state, use, 0); }

void forget_flow(flow *state) {
    forget_values(&state->comparisons);
    for (int level = 0; level < FLOW_LEVELS; level++) forget_values(&state->derived[level]);
}

bool is_indirect_call(LLVMValueRef i) {
    return LLVMIsACallInst(i) && !callee_of(i) && !LLVMIsAInlineAsm(LLVMGetCalledValue(i));
}

bool may_call_indirectly(LLVMValueRef call, LLVMValueRef function) {
    return LLVMGlobalGetValueType(function) == LLVMGetCalledFunctionType(call) &&
           !LLVMIsDeclaration(function) && !is_only_called(function) &&
           !is_listed(name_of(function), "weft_call_of_* weft_identity_of_* weft_join_of_*");
}

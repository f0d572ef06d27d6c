/* Follows an address forwards: through offsets, calls, and the local memory that holds it. */
#include "lower/flow.h"
#include "lower/lower.h"

#include <stdlib.h>

static const int64_t anywhere = INT64_MIN;

/* An object's address is `level` loads away from a value, the first of them at `where`. */
typedef struct {
    int level;
    int64_t where;
} route;

// NOLINTBEGIN(misc-no-recursion): these follow the program's values and calls

static void follow_use(flow *state, LLVMUseRef use, route r);

static void note(LLVMValueRef *effect, LLVMValueRef user) {
    if (!*effect) *effect = user;
}

static void follow(flow *state, LLVMValueRef value, route r) {
    if (r.level == FLOW_LEVELS) {
        note(&state->escape, value);
        return;
    }
    value_set *seen = &state->derived[r.level];
    const bool is_new = include(seen, value);
    if (is_new)
        state->where[r.level] = resize(state->where[r.level], seen->bucket_count, sizeof r.where);
    int64_t *known = &state->where[r.level][position_of(seen, value)];
    if (!is_new && (*known == r.where || *known == anywhere)) return;
    r.where = *known = is_new ? r.where : anywhere;
    EACH_USE(use, value) follow_use(state, use, r);
}

/* `where`, moved by what a getelementptr adds. LLVM has turned the constant ones into bytes. */
static int64_t moved(int64_t where, LLVMValueRef address, int sign) {
    if (where == anywhere || LLVMGetGEPSourceElementType(address) != int_type(8) ||
        !has_constant_indices(address))
        return anywhere;
    return where + sign * LLVMConstIntGetSExtValue(LLVMGetOperand(address, 1));
}

/* Follows the memory that `user` has put an address in, if all of its uses can be seen. */
static void follow_holder(flow *state, LLVMValueRef user, LLVMValueRef holder, route r) {
    for (; is_offset(holder); holder = LLVMGetOperand(holder, 0))
        r.where = moved(r.where, holder, 1);
    if (LLVMIsAAllocaInst(holder) || (LLVMIsAGlobalVariable(holder) && is_local_symbol(holder)))
        follow(state, holder, r);
    else note(&state->escape, user);
}

static bool can_hold_address(LLVMValueRef value) {
    LLVMTypeRef type = LLVMTypeOf(value);
    const LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind == LLVMIntegerTypeKind) return LLVMGetIntTypeWidth(type) >= 64;
    return kind == LLVMPointerTypeKind || kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind;
}

static void follow_read(flow *state, LLVMValueRef load, route r) {
    const bool is_elsewhere = r.where != anywhere && r.where != 0 && is_pointer(load);
    if (r.level == 0) note(&state->read, load);
    else if (can_hold_address(load) && !is_elsewhere)
        follow(state, load, (route){r.level - 1, anywhere});
}

static void follow_library_call(flow *state, LLVMValueRef call, unsigned operand, route r) {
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
    else if (r.level == 0) note(writes ? &state->write : &state->read, call);
    else if (copies && !writes) follow_holder(state, call, LLVMGetOperand(call, 0), r);
}

static void follow_argument(flow *state, LLVMValueRef call, LLVMValueRef callee, unsigned operand,
                            route r) {
    if (operand >= LLVMCountParams(callee)) note(&state->escape, call);
    else if (r.level == 0 &&
             LLVMGetEnumAttributeAtIndex(callee, operand + 1, attribute_kind("byval")))
        note(&state->read, call);
    else follow(state, LLVMGetParam(callee, operand), r);
}

static void follow_indirect_call(flow *state, LLVMValueRef call, unsigned operand, route r) {
    value_set origins = {.count = 0};
    if (state->indirect_calls == BY_ORIGIN) find_origins(LLVMGetCalledValue(call), &origins);
    EACH_FUNCTION(f, LLVMGetGlobalParent(function_of(call)))
        if (may_call_indirectly(call, f) &&
            (state->indirect_calls == BY_TYPE || contains(&origins, f)))
            follow_argument(state, call, f, operand, r);
    forget_values(&origins);
}

static void follow_call(flow *state, LLVMValueRef call, unsigned operand, route r) {
    LLVMValueRef callee = callee_of(call);
    if (operand >= LLVMGetNumArgOperands(call)) return;
    if (callee && LLVMIsDeclaration(callee)) follow_library_call(state, call, operand, r);
    else if (callee) follow_argument(state, call, callee, operand, r);
    else if (state->indirect_calls == ANYTHING || !is_indirect_call(call))
        note(&state->escape, call);
    else follow_indirect_call(state, call, operand, r);
}

static void follow_return(flow *state, LLVMValueRef instruction, route r) {
    LLVMValueRef f = function_of(instruction);
    if (!is_only_called(f)) note(&state->escape, instruction);
    else
        EACH_USE(use, f) follow(state, LLVMGetUser(use), r);
}

static bool is_converted_address(LLVMValueRef value) {
    return LLVMIsAPtrToIntInst(value) ||
           (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMPtrToInt);
}

static bool is_address_as_number(LLVMValueRef value) {
    for (int k = 0;
         (LLVMIsASelectInst(value) || LLVMIsAPHINode(value)) && k < LLVMGetNumOperands(value); k++)
        if (is_converted_address(LLVMGetOperand(value, (unsigned)k))) return true;
    return is_converted_address(value);
}

static bool compares(LLVMValueRef i) {
    return LLVMIsAICmpInst(i) ||
           (LLVMGetInstructionOpcode(i) == LLVMSub && is_address_as_number(LLVMGetOperand(i, 0)) &&
            is_address_as_number(LLVMGetOperand(i, 1)));
}

static void follow_use(flow *state, LLVMUseRef use, route r) {
    LLVMValueRef user = LLVMGetUser(use), value = LLVMGetUsedValue(use);
    const bool is_surely_address = is_pointer(value) || is_address_as_number(value);
    if (LLVMIsAGlobalValue(user)) {
        follow_holder(state, user, user, (route){r.level + 1, anywhere});
    } else if (LLVMIsALoadInst(user)) {
        follow_read(state, user, r);
    } else if (LLVMIsACallInst(user)) {
        const bool is_ours = callee_of(user) && !LLVMIsDeclaration(callee_of(user));
        if (is_surely_address || is_ours) follow_call(state, user, operand_number(use), r);
    } else if (LLVMIsAStoreInst(user) && operand_number(use) == 0) {
        LLVMValueRef to = LLVMGetOperand(user, 1);
        if (is_surely_address || LLVMIsAAllocaInst(base_of(to)))
            follow_holder(state, user, to, (route){r.level + 1, is_pointer(value) ? 0 : anywhere});
    } else if (LLVMIsAStoreInst(user)) {
        if (r.level == 0) note(&state->write, user);
    } else if (LLVMIsAAtomicRMWInst(user) || LLVMIsAAtomicCmpXchgInst(user)) {
        note(r.level == 0 && operand_number(use) == 0 ? &state->write : &state->escape, user);
    } else if (LLVMIsAReturnInst(user)) {
        follow_return(state, user, r);
    } else if (compares(user)) {
        if (r.level == 0 && is_surely_address && !LLVMIsNull(LLVMGetOperand(user, 1)))
            include(&state->comparisons, user);
    } else if (LLVMIsAConstant(user) ||
               (is_offset(user) ? is_pointer(value) : can_hold_address(user))) {
        if (is_address_as_number(value) && LLVMIsAInstruction(user) && !is_address_as_number(user))
            note(&state->escape, user);
        follow(state, user, (route){r.level, is_offset(user) ? moved(r.where, user, -1) : r.where});
    } else if (is_surely_address) {
        note(&state->escape, user);
    }
}

// NOLINTEND(misc-no-recursion)

void follow_address(flow *state, LLVMValueRef object) {
    follow(state, object, (route){0, anywhere});
}
void follow_one_use(flow *state, LLVMUseRef use) { follow_use(state, use, (route){0, anywhere}); }

void forget_flow(flow *state) {
    forget_values(&state->comparisons);
    for (int level = 0; level < FLOW_LEVELS; level++) {
        forget_values(&state->derived[level]);
        free(state->where[level]);
    }
}

bool is_called_by_patterns(LLVMValueRef function) {
    return is_listed(name_of(function), "weft_call_of_* weft_identity_of_* weft_join_of_*");
}

bool is_indirect_call(LLVMValueRef i) {
    return LLVMIsACallInst(i) && !callee_of(i) && !LLVMIsAInlineAsm(LLVMGetCalledValue(i));
}

bool may_call_indirectly(LLVMValueRef call, LLVMValueRef function) {
    return LLVMGlobalGetValueType(function) == LLVMGetCalledFunctionType(call) &&
           !LLVMIsDeclaration(function) && !is_only_called(function) &&
           !is_called_by_patterns(function);
}

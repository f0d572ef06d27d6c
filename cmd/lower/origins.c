/* Follows a pointer backwards to the constants that it can come from, and those to what they name.
 */
#include "lower/flow.h"

typedef struct {
    value_set *origins;
    value_set seen[FLOW_LEVELS];
} search;

// NOLINTBEGIN(misc-no-recursion): these follow the program's values and calls

/* Traces what `value` gives after so many `loads`. */
static bool trace(search *s, LLVMValueRef value, int loads);

static bool trace_operands(search *s, LLVMValueRef value, int first, int loads) {
    for (int k = first; k < LLVMGetNumOperands(value); k++)
        if (!trace(s, LLVMGetOperand(value, (unsigned)k), loads)) return false;
    return true;
}

static bool trace_constant(search *s, LLVMValueRef value, int loads) {
    if (!LLVMIsAGlobalValue(value))
        return !LLVMIsAConstantExpr(value) && trace_operands(s, value, 0, loads);
    if (LLVMIsAGlobalVariable(value) && !LLVMIsGlobalConstant(value)) return false;
    if (loads == 0) include(s->origins, value);
    if (loads == 0 || !LLVMIsAGlobalVariable(value) || LLVMIsDeclaration(value)) return true;
    return trace(s, LLVMGetInitializer(value), loads - 1);
}

static bool trace_callers(search *s, LLVMValueRef parameter, int loads) {
    LLVMValueRef f = LLVMGetParamParent(parameter);
    unsigned number = 0;
    while (LLVMGetParam(f, number) != parameter) number++;
    if (!is_only_called(f)) return false;
    EACH_USE(use, f) {
        LLVMValueRef call = LLVMGetUser(use);
        if (number >= LLVMGetNumArgOperands(call) || !trace(s, LLVMGetOperand(call, number), loads))
            return false;
    }
    return true;
}

static bool trace_results(search *s, LLVMValueRef f, int loads) {
    if (!f || LLVMIsDeclaration(f)) return false;
    EACH_BLOCK(block, f) {
        LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
        if (LLVMIsAReturnInst(end) && !trace_operands(s, end, 0, loads)) return false;
    }
    return true;
}

/* LLVM turns a copy of 8 bytes into a load and a store of an integer. */
static bool may_be_pointer(LLVMValueRef value) {
    return is_pointer(value) || (LLVMIsALoadInst(value) && LLVMTypeOf(value) == int_type(64));
}

/* Traces the pointers that are put in a local object. Its other members cannot be called. */
static bool trace_contents(search *s, LLVMValueRef object, int loads) {
    flow uses = {.sees_all_functions = true};
    follow_address(&uses, object);
    bool known = !uses.escape;
    for (size_t k = 0; known && k < uses.derived[0].count; k++)
        EACH_USE(use, uses.derived[0].item[k]) {
            LLVMValueRef user = LLVMGetUser(use);
            if (LLVMIsAStoreInst(user) && operand_number(use) == 1) {
                if (may_be_pointer(LLVMGetOperand(user, 0)))
                    known &= trace(s, LLVMGetOperand(user, 0), loads - 1);
            } else if (is_listed(callee_name(user), "llvm.memcpy* llvm.memmove*") &&
                       operand_number(use) == 0) {
                known &= trace(s, LLVMGetOperand(user, 1), loads);
            }
        }
    forget_flow(&uses);
    return known;
}

static bool trace(search *s, LLVMValueRef value, int loads) {
    value = base_of(value);
    if (loads == FLOW_LEVELS) return false;
    if (!include(&s->seen[loads], value)) return true;
    if (LLVMIsAConstant(value)) return trace_constant(s, value, loads);
    if (LLVMIsAArgument(value)) return trace_callers(s, value, loads);
    if (LLVMIsACallInst(value)) return trace_results(s, callee_of(value), loads);
    if (LLVMIsALoadInst(value)) return trace(s, LLVMGetOperand(value, 0), loads + 1);
    if (LLVMIsAAllocaInst(value)) return loads > 0 && trace_contents(s, value, loads);
    if (LLVMIsASelectInst(value)) return trace_operands(s, value, 1, loads);
    return LLVMIsAPHINode(value) && trace_operands(s, value, 0, loads);
}

void find_reach(LLVMValueRef constant, value_set *globals) {
    if (!LLVMIsAConstant(constant) || LLVMIsABlockAddress(constant)) return;
    if (LLVMIsAGlobalValue(constant) && !include(globals, constant)) return;
    if (!LLVMIsAFunction(constant)) {
        for (int k = 0; k < LLVMGetNumOperands(constant); k++)
            find_reach(LLVMGetOperand(constant, (unsigned)k), globals);
        return;
    }
    EACH_INSTRUCTION(i, constant)
        for (int k = 0; k < LLVMGetNumOperands(i); k++)
            find_reach(LLVMGetOperand(i, (unsigned)k), globals);
}

// NOLINTEND(misc-no-recursion)

bool find_origins(LLVMValueRef pointer, value_set *origins) {
    search s = {.origins = origins};
    const bool known = trace(&s, pointer, 0);
    for (int loads = 0; loads < FLOW_LEVELS; loads++) forget_values(&s.seen[loads]);
    return known;
}

bool points_to_own_constant(LLVMValueRef pointer) {
    value_set origins = {.count = 0};
    const bool known = find_origins(pointer, &origins);
    forget_values(&origins);
    return known;
}

/* Follows a pointer backwards to where it can come from, and a constant to what it names. */
#include "lower/flow.h"

typedef struct {
    value_set *constants;
    unsigned kinds;
    value_set seen[FLOW_LEVELS];
} search;

// NOLINTBEGIN(misc-no-recursion): these follow the program's values and calls

/* Traces what `value` gives after so many `loads`. */
static void trace(search *s, LLVMValueRef value, int loads);

static void trace_operands(search *s, LLVMValueRef value, int first, int loads) {
    for (int k = first; k < LLVMGetNumOperands(value); k++)
        trace(s, LLVMGetOperand(value, (unsigned)k), loads);
}

static void trace_constant(search *s, LLVMValueRef value, int loads, origin kind) {
    value = base_of(value);
    if (LLVMIsAConstantExpr(value) ||
        (LLVMIsAGlobalVariable(value) && !LLVMIsGlobalConstant(value))) {
        s->kinds |= FROM_OUTSIDE;
    } else if (!LLVMIsAGlobalValue(value)) {
        for (int k = 0; k < LLVMGetNumOperands(value); k++)
            trace_constant(s, LLVMGetOperand(value, (unsigned)k), loads, kind);
    } else if (loads == 0) {
        s->kinds |= kind;
        if (s->constants) include(s->constants, value);
    } else if (LLVMIsAGlobalVariable(value) && !LLVMIsDeclaration(value)) {
        trace_constant(s, LLVMGetInitializer(value), loads - 1, FROM_TABLE);
    }
}

static void trace_argument(search *s, LLVMValueRef call, unsigned number, int loads) {
    if (number < LLVMGetNumArgOperands(call)) trace(s, LLVMGetOperand(call, number), loads);
}

static void trace_callers(search *s, LLVMValueRef parameter, int loads) {
    LLVMValueRef f = LLVMGetParamParent(parameter);
    unsigned number = 0;
    while (LLVMGetParam(f, number) != parameter) number++;
    if (is_called_by_patterns(f)) s->kinds |= FROM_OUTSIDE;
    EACH_USE(use, f)
        if (callee_of(LLVMGetUser(use)) == f) trace_argument(s, LLVMGetUser(use), number, loads);
    if (is_only_called(f) || is_called_by_patterns(f)) return;
    EACH_FUNCTION(caller, LLVMGetGlobalParent(f))
        EACH_INSTRUCTION(i, caller)
            if (is_indirect_call(i) && may_call_indirectly(i, f))
                trace_argument(s, i, number, loads);
}

static void trace_returns(search *s, LLVMValueRef f, int loads) {
    if (LLVMIsDeclaration(f)) s->kinds |= FROM_OUTSIDE;
    EACH_BLOCK(block, f)
        if (LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(block)))
            trace_operands(s, LLVMGetBasicBlockTerminator(block), 0, loads);
}

static void trace_results(search *s, LLVMValueRef call, int loads) {
    if (callee_of(call)) trace_returns(s, callee_of(call), loads);
    else
        EACH_FUNCTION(f, LLVMGetGlobalParent(function_of(call)))
            if (may_call_indirectly(call, f)) trace_returns(s, f, loads);
}

/* LLVM turns a copy of 8 bytes into a load and a store of an integer. */
static bool may_be_pointer(LLVMValueRef value) {
    return is_pointer(value) || (LLVMIsALoadInst(value) && LLVMTypeOf(value) == int_type(64));
}

/* Traces the pointers that are put in a local object. */
static void trace_contents(search *s, LLVMValueRef object, int loads) {
    flow uses = {.indirect_calls = BY_TYPE};
    follow_address(&uses, object);
    if (uses.escape) s->kinds |= FROM_OUTSIDE;
    for (size_t k = 0; k < uses.derived[0].count; k++)
        EACH_USE(use, uses.derived[0].item[k]) {
            LLVMValueRef user = LLVMGetUser(use);
            if (LLVMIsAStoreInst(user) && operand_number(use) == 1 &&
                may_be_pointer(LLVMGetOperand(user, 0)))
                trace(s, LLVMGetOperand(user, 0), loads - 1);
            else if (is_listed(callee_name(user), "llvm.memcpy* llvm.memmove*") &&
                     operand_number(use) == 0)
                trace(s, LLVMGetOperand(user, 1), loads);
        }
    forget_flow(&uses);
}

static void trace(search *s, LLVMValueRef value, int loads) {
    value = base_of(value);
    if (loads == FLOW_LEVELS) s->kinds |= FROM_OUTSIDE;
    else if (!include(&s->seen[loads], value)) return;
    else if (LLVMIsAConstant(value)) trace_constant(s, value, loads, FROM_CONSTANT);
    else if (LLVMIsAArgument(value)) trace_callers(s, value, loads);
    else if (LLVMIsACallInst(value)) trace_results(s, value, loads);
    else if (LLVMIsALoadInst(value)) trace(s, LLVMGetOperand(value, 0), loads + 1);
    else if (LLVMIsAAllocaInst(value) && loads > 0) trace_contents(s, value, loads);
    else if (LLVMIsASelectInst(value) || LLVMIsAPHINode(value))
        trace_operands(s, value, !!LLVMIsASelectInst(value), loads);
    else s->kinds |= LLVMIsAAllocaInst(value) ? FROM_STACK : FROM_OUTSIDE;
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

unsigned find_origins(LLVMValueRef pointer, value_set *constants) {
    search s = {.constants = constants};
    trace(&s, pointer, 0);
    for (int loads = 0; loads < FLOW_LEVELS; loads++) forget_values(&s.seen[loads]);
    return s.kinds;
}

/* Where addresses come from and go to. Each answer errs on the side of too much. */
#ifndef WEFT_LOWER_FLOW_H
#define WEFT_LOWER_FLOW_H

#include "lower/ir.h"

enum { FLOW_LEVELS = 4 };

/* What becomes of an object's address. Starts zeroed. */
typedef struct {
    LLVMValueRef read, write, escape; /* a user that does so, or NULL */
    value_set comparisons;            /* and differences, with anything but NULL */
    value_set derived[FLOW_LEVELS];   /* what points into the object, after so many loads */
    bool sees_all_functions;          /* that an indirect call can reach */
} flow;

void follow_address(flow *state, LLVMValueRef object);
void follow_one_use(flow *state, LLVMUseRef use);
void forget_flow(flow *state);

/* The constants that a pointer can be derived from. Returns false if it can be anything else. */
bool find_origins(LLVMValueRef pointer, value_set *origins);
bool points_to_own_constant(LLVMValueRef pointer);

/* Adds the functions and variables that a constant leads to, by any chain of references. */
void find_reach(LLVMValueRef constant, value_set *globals);

bool is_indirect_call(LLVMValueRef instruction);
bool may_call_indirectly(LLVMValueRef call, LLVMValueRef function);

#endif

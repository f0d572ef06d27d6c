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
    int64_t *where[FLOW_LEVELS];      /* how far past each the address lies, if that is known */
    /* What an indirect call may reach: anything, or the module's functions that fit or can get
     * there. */
    enum { ANYTHING, BY_TYPE, BY_ORIGIN } indirect_calls;
} flow;

void follow_address(flow *state, LLVMValueRef object);
void follow_one_use(flow *state, LLVMUseRef use);
void forget_flow(flow *state);

/* The GPU's own functions and constants come directly, or out of a constant table. */
typedef enum { FROM_CONSTANT = 1, FROM_TABLE = 2, FROM_STACK = 4, FROM_OUTSIDE = 8 } origin;
enum { OWN_ORIGINS = FROM_CONSTANT | FROM_TABLE };

/* Returns the origins that a pointer can have. Adds those that are constants to a set, unless it is
 * NULL. */
unsigned find_origins(LLVMValueRef pointer, value_set *constants);

/* Adds the functions and variables that a constant leads to, by any chain of references. */
void find_reach(LLVMValueRef constant, value_set *globals);

bool is_called_by_patterns(LLVMValueRef function);
bool is_indirect_call(LLVMValueRef instruction);
bool may_call_indirectly(LLVMValueRef call, LLVMValueRef function);

#endif

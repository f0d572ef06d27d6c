/* Tells the user where something is, with the calls that lead from a kernel to it. */
#ifndef WEFT_LOWER_TRAIL_H
#define WEFT_LOWER_TRAIL_H

#include "lower/ir.h"

/* An instruction, and the calls that were not inlined on the way to it. */
typedef struct trail {
    const struct trail *caller;
    LLVMValueRef instruction;
} trail;

/* Prints nothing if it has reported the same place, by another route. */
void report_refusal(const char *kernel_name, const trail *at, const char *what, const char *cure);

/* "file:line", and on a second line any inlined calls that lead there. NULL in Weft's own code. */
const char *place_of_instruction(LLVMValueRef instruction);

/* The kernel whose body a function is, by the function's name; or NULL. */
const char *kernel_name_in(const char *function);

#endif

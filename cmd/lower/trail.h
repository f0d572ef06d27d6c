/* Tells the user why a kernel is refused, with the calls that lead from it to the cause. */
#ifndef WEFT_LOWER_TRAIL_H
#define WEFT_LOWER_TRAIL_H

#include "lower/ir.h"

/* An instruction, and the calls that were not inlined on the way to it. */
typedef struct trail {
    const struct trail *caller;
    LLVMValueRef instruction;
} trail;

/* Prints nothing if it has said the same before. */
void report_refusal(const char *kernel_name, const trail *at, const char *what, const char *cure);

#endif

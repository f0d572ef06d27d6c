/*
 * Inlines nearly everything: a call on a GPU keeps structs in memory and costs registers. Inlining
 * makes pointers and sizes constant, which exposes more to inline, so it goes in rounds.
 */
#include "lower/lower.h"

#include <stdlib.h>

enum {
    LARGEST_COPIED =
        8000, /* instructions, after its own inlining, of a function with several callers */
    MOST_ROUNDS = 8,
};

#define TIDY "sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg"
#define UNROLL "sroa,loop(loop-rotate,loop-unroll-full)," TIDY

typedef struct {
    LLVMValueRef function;
    enum { UNSEEN, OPEN, DONE } state;
    bool recursive;
    uint64_t size;
} node;

typedef struct {
    node *nodes;
    size_t count;
} call_graph;

static int by_address(const void *left, const void *right) {
    const uintptr_t a = (uintptr_t)((const node *)left)->function,
                    b = (uintptr_t)((const node *)right)->function;
    return (a > b) - (a < b);
}

/* Returns what a call of `f` adds to its caller. */
// NOLINTNEXTLINE(misc-no-recursion): it follows the program's calls
static uint64_t decide(call_graph graph, LLVMValueRef f) {
    node *n = bsearch(&(node){.function = f}, graph.nodes, graph.count, sizeof *n, by_address);
    if (n->state == OPEN) n->recursive = true;
    if (n->state == UNSEEN && !LLVMIsDeclaration(f)) {
        n->state = OPEN;
        EACH_INSTRUCTION(i, f) n->size += callee_of(i) ? decide(graph, callee_of(i)) : 1;
        n->state = DONE;
        const bool one_use = !LLVMGetFirstUse(f) || !LLVMGetNextUse(LLVMGetFirstUse(f));
        const bool wanted =
            one_use || n->size <= LARGEST_COPIED || starts_with(name_of(f), "weft_");
        if (n->recursive) remove_attribute(f, "alwaysinline");
        else if (wanted && !has_attribute(f, "noinline")) add_attribute(f, "alwaysinline");
    }
    return n->state == DONE && has_attribute(f, "alwaysinline") ? n->size : 1;
}

void mark_for_inlining(const gpu_program *program) {
    call_graph graph = {NULL, 0};
    EACH_FUNCTION(f, program->module) graph.count++;
    node *next = graph.nodes = resize(NULL, graph.count, sizeof *graph.nodes);
    EACH_FUNCTION(f, program->module) *next++ = (node){.function = f};
    qsort(graph.nodes, graph.count, sizeof *graph.nodes, by_address);
    EACH_FUNCTION(f, program->module) decide(graph, f);
    free(graph.nodes);
}

/*
 * An array whose length has become constant moves to the function's start, where it can turn into
 * registers. Any other is refused later, so the stack pointer never needs restoring.
 */
static void fix_stack(LLVMValueRef f) {
    bool at_start = true;
    EACH_INSTRUCTION(i, f) {
        at_start &= LLVMIsAAllocaInst(i) && LLVMIsAConstantInt(LLVMGetOperand(i, 0));
        if (starts_with(callee_name(i), "llvm.stacksave") ||
            starts_with(callee_name(i), "llvm.stackrestore")) {
            replace(i, LLVMGetPoison(LLVMTypeOf(i)));
        } else if (!at_start && LLVMIsAAllocaInst(i) && LLVMIsAConstantInt(LLVMGetOperand(i, 0))) {
            const uint64_t length = LLVMConstIntGetZExtValue(LLVMGetOperand(i, 0));
            LLVMValueRef local =
                LLVMBuildAlloca(build_before(first_instruction(f)),
                                LLVMArrayType2(LLVMGetAllocatedType(i), length), "");
            LLVMSetAlignment(local, LLVMGetAlignment(i));
            replace(i, LLVMBuildPointerCast(build_before(i), local, LLVMTypeOf(i), ""));
        }
    }
}

static bool has_calls_to_inline(const gpu_program *program) {
    EACH_FUNCTION(f, program->module) {
        if (!has_attribute(f, "alwaysinline")) continue;
        EACH_USE(use, f)
            if (callee_of(LLVMGetUser(use)) == f) return true;
    }
    return false;
}

void flatten(const gpu_program *program) {
    run_passes(program, "function(sroa,early-cse,simplifycfg,tailcallelim)");
    for (int round = 0; round == 0 || (round < MOST_ROUNDS && has_calls_to_inline(program));
         round++) {
        mark_for_inlining(program);
        run_passes(program, "always-inline,globaldce,function(" TIDY ")");
        EACH_FUNCTION(f, program->module) fix_stack(f);
    }
    /* Twice, since unrolling an outer loop can give an inner one its count. */
    run_passes(program, "function(" UNROLL "," UNROLL "),globaldce");
}

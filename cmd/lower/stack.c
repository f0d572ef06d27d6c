/*
 * A driver sizes a kernel's stack from its calls, unless they recurse or go through pointers. For
 * those Weft works the size out, and recursive functions check their depth as they start.
 */
#include "lower/flow.h"
#include "lower/lower.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_LOCAL_BYTES = 120 << 10, /* an AMD GPU's stack ends at 128 KiB */
    SAVED_REGISTER_BYTES = 1 << 10,
};

typedef struct {
    value_set callees;
    uint64_t frame, depth; /* of its locals; and with those of its deepest chain of calls */
    bool is_measured, is_unforeseeable;
} node;

typedef struct {
    value_set functions;
    node *nodes;
} call_graph;

static node *node_of(const call_graph *graph, LLVMValueRef f) {
    return &graph->nodes[position_of(&graph->functions, f)];
}

static void survey(const gpu_program *program, LLVMValueRef f, node *n) {
    *n = (node){.frame = 0};
    EACH_INSTRUCTION(i, f) {
        if (LLVMIsAAllocaInst(i))
            n->frame += LLVMABISizeOfType(program->layout, LLVMGetAllocatedType(i));
        if (callee_of(i) && !LLVMIsDeclaration(callee_of(i))) include(&n->callees, callee_of(i));
        if (!is_indirect_call(i)) continue;
        n->is_unforeseeable = true;
        value_set targets = {.count = 0};
        find_origins(LLVMGetCalledValue(i), &targets);
        for (size_t k = 0; k < targets.count; k++)
            if (LLVMIsAFunction(targets.item[k]) && !LLVMIsDeclaration(targets.item[k]))
                include(&n->callees, targets.item[k]);
        forget_values(&targets);
    }
}

static void guard(LLVMValueRef f) {
    LLVMValueRef start = first_instruction(f);
    while (LLVMIsAAllocaInst(start)) start = LLVMGetNextInstruction(start);
    unsigned length = 0;
    const char *name = name_of(f), *file = LLVMGetDebugLocFilename(f, &length);
    const char *place = text_of("%.*s() (%.*s:%u)", (int)strcspn(name, "."), name, (int)length,
                                length ? file : "", LLVMGetDebugLocLine(f));
    LLVMBuilderRef builder = build_before(start);
    LLVMValueRef output = request_slot(builder, (slot){.kind = WEFT_SLOT_OUTPUT});
    LLVMValueRef budget = request_slot(builder, (slot){.kind = WEFT_SLOT_STACK});
    build_call(builder, "weft_gpu_guard_stack", void_type(),
               (LLVMValueRef[]){output, budget, add_text(LLVMGetGlobalParent(f), place)}, 3);
}

/* Every cycle of calls has one that leads back to a function still being measured. */
// NOLINTNEXTLINE(misc-no-recursion): it follows the program's calls
static void measure(const call_graph *graph, LLVMValueRef f, value_set *begun,
                    value_set *recursive) {
    node *n = node_of(graph, f);
    if (!include(begun, f)) {
        if (!n->is_measured) include(recursive, f);
        n->is_unforeseeable |= !n->is_measured;
        return;
    }
    uint64_t deepest = 0;
    for (size_t k = 0; k < n->callees.count; k++) {
        measure(graph, n->callees.item[k], begun, recursive);
        const node *callee = node_of(graph, n->callees.item[k]);
        n->is_unforeseeable |= callee->is_unforeseeable;
        if (callee->depth > deepest) deepest = callee->depth;
    }
    n->depth = n->frame + SAVED_REGISTER_BYTES + deepest;
    n->is_measured = true;
    if (n->depth > MOST_LOCAL_BYTES && deepest <= MOST_LOCAL_BYTES)
        mark_hazard(
            first_instruction(f), text_of("local variables of %zu KiB", (size_t)n->depth >> 10),
            "A GPU thread has 120 KiB for them. Put large arrays in memory from weft_alloc.");
}

void plan_stacks(const gpu_program *program, kernel_list kernels) {
    call_graph graph = {.nodes = NULL};
    value_set begun = {.count = 0}, recursive = {.count = 0};
    EACH_FUNCTION(f, program->module)
        if (!LLVMIsDeclaration(f)) include(&graph.functions, f);
    graph.nodes = resize(NULL, graph.functions.count, sizeof *graph.nodes);
    for (size_t n = 0; n < graph.functions.count; n++)
        survey(program, graph.functions.item[n], &graph.nodes[n]);
    for (size_t n = 0; n < graph.functions.count; n++)
        measure(&graph, graph.functions.item[n], &begun, &recursive);
    for (size_t n = 0; n < recursive.count; n++) guard(recursive.item[n]);

    EACH_KERNEL(k, kernels) {
        LLVMValueRef parts[] = {BODY_FUNCTION(program, k, call),
                                BODY_FUNCTION(program, k, identity),
                                BODY_FUNCTION(program, k, join)};
        for (size_t n = 0; n < COUNT_OF(parts); n++) {
            const node *part = node_of(&graph, parts[n]);
            if (part->is_unforeseeable && part->depth > k->stack_bytes)
                k->stack_bytes = part->depth;
        }
    }
    free(graph.nodes);
}

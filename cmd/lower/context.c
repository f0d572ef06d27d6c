/*
 * Lays out what the host passes behind a kernel's arguments. The body finds it there. Any other
 * function finds it through shared memory, and so at the same offsets in every kernel.
 */
#include "lower/flow.h"
#include "lower/lower.h"

#include <launch.h>
#include <stdlib.h>
#include <string.h>

#define REQUEST "weft.slot."

/* Larger values wait in device memory: the launch would copy them, and lanes take turns to index
 * them. */
enum { LARGEST_VALUE = 512, MOST_VALUE_BYTES = 1024, MOST_ARGUMENT_BYTES = 30000 };

static kernel_context requested;

/* A value and a table are the same request. */
static const slot *find_slot(const kernel_context *context, const slot *wanted) {
    for (const slot *s = context->slots; s < context->slots + context->count; s++)
        if ((s->kind == WEFT_SLOT_TABLE ? WEFT_SLOT_VALUE : s->kind) == wanted->kind &&
            (!s->symbol || !strcmp(s->symbol, wanted->symbol)))
            return s;
    return NULL;
}

static void add_slot(kernel_context *context, slot added) {
    context->slots = resize(context->slots, context->count + 1, sizeof added);
    context->slots[context->count++] = added;
}

LLVMValueRef request_slot(LLVMBuilderRef builder, slot wanted) {
    if (!find_slot(&requested, &wanted)) add_slot(&requested, wanted);
    const char *name = text_of(REQUEST "%td", find_slot(&requested, &wanted) - requested.slots);
    return build_call(builder, name, pointer_type(0), NULL, 0);
}

static const slot *request_of(LLVMValueRef instruction) {
    const char *name = callee_name(instruction);
    return starts_with(name, REQUEST) ? &requested.slots[strtol(name + strlen(REQUEST), NULL, 10)]
                                      : NULL;
}

static uint64_t round_up(uint64_t n, uint64_t unit) { return (n + unit - 1) / unit * unit; }

static void place(kernel_context *context, slot s) {
    if (find_slot(context, &s)) return;
    if (s.kind == WEFT_SLOT_VALUE &&
        (s.bytes > LARGEST_VALUE || s.alignment > WEFT_CONTEXT_ALIGNMENT ||
         context->bytes + s.bytes > MOST_VALUE_BYTES))
        s.kind = WEFT_SLOT_TABLE;
    const bool is_value = s.kind == WEFT_SLOT_VALUE;
    s.offset = round_up(context->bytes, is_value ? s.alignment : sizeof(uint64_t));
    context->bytes = s.offset + (is_value ? s.bytes : sizeof(uint64_t));
    add_slot(context, s);
}

static void place_requests(kernel_context *context, LLVMValueRef f) {
    EACH_INSTRUCTION(i, f)
        if (request_of(i)) place(context, *request_of(i));
}

static void answer_requests(const kernel_context *context, LLVMValueRef f, bool is_body) {
    EACH_INSTRUCTION(i, f) {
        if (!request_of(i)) continue;
        const slot *s = find_slot(context, request_of(i));
        LLVMBuilderRef builder = build_before(i);
        LLVMValueRef start =
            is_body ? build_offset(builder, LLVMGetParam(f, 0), int64(context->start))
                    : build_call(builder, "weft_gpu_shared_context", pointer_type(0), NULL, 0);
        LLVMValueRef found = build_offset(builder, start, int64(s->offset));
        const bool is_in_place = s->kind == WEFT_SLOT_VALUE || s->kind == WEFT_SLOT_STACK;
        replace(i, is_in_place ? found : LLVMBuildLoad2(builder, pointer_type(0), found, ""));
    }
}

/* A body that launches its own kernel is also an ordinary function, whose arguments are a local. */
static bool is_only_a_body(LLVMValueRef f) {
    EACH_USE(use, f)
        if (LLVMIsAInstruction(LLVMGetUser(use))) return false;
    return starts_with(name_of(f), "weft_call_of_");
}

static void lay_out(const gpu_program *program, kernel *k, const kernel_context *common) {
    kernel_context *context = &k->context;
    value_set reach = {.count = 0};
    find_reach(body_of(program, k), &reach);
    for (size_t n = 0; n < reach.count; n++) {
        if (!LLVMIsAFunction(reach.item[n]) || is_only_a_body(reach.item[n])) continue;
        EACH_INSTRUCTION(i, reach.item[n])
            if (request_of(i) && !find_slot(context, request_of(i)))
                add_slot(context, *find_slot(common, request_of(i)));
    }
    forget_values(&reach);
    context->is_shared = context->count;
    context->bytes = context->is_shared ? common->bytes : 0;
    place_requests(context, BODY_FUNCTION(program, k, call));
    k->argument_bytes = BODY_NUMBER(program, k, arguments_size);
    context->start =
        context->count ? round_up(k->argument_bytes, WEFT_CONTEXT_ALIGNMENT) : k->argument_bytes;
    if (context->start + context->bytes > MOST_ARGUMENT_BYTES)
        die("the arguments of kernel \"%s\" take %zu bytes, and a GPU takes %d; pass the large "
            "ones by pointer",
            k->name, (size_t)(context->start + context->bytes), MOST_ARGUMENT_BYTES);
}

void lay_out_contexts(const gpu_program *program, kernel_list kernels) {
    _Static_assert(MOST_ARGUMENT_BYTES + sizeof(weft_gpu_launch) + WEFT_MAX_VALUE_BYTES <
                       WEFT_MOST_PARAMETER_BYTES,
                   "all three parameters must fit");
    kernel_context common = {.count = 0};
    EACH_FUNCTION(f, program->module)
        if (!is_only_a_body(f)) place_requests(&common, f);
    EACH_KERNEL(k, kernels) lay_out(program, k, &common);
    EACH_FUNCTION(f, program->module)
        if (!is_only_a_body(f)) answer_requests(&common, f, false);
    EACH_KERNEL(k, kernels) answer_requests(&k->context, BODY_FUNCTION(program, k, call), true);
}

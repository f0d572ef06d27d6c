/*
 * A kernel that reads one of the host's variables gets a copy from the launch, and one that only
 * passes its address on gets the host's. Each use in the code is one or the other, or is refused.
 */
#include "common/unit.h"
#include "lower/flow.h"
#include "lower/lower.h"

#include <stdlib.h>
#include <string.h>

/* An instruction's operand that is the variable's address, plus offsets. */
typedef struct {
    LLVMValueRef user;
    unsigned operand;
    flow flow;
} reference;

typedef struct {
    LLVMValueRef global;
    const char *name;
    const slot *capture;     /* or NULL */
    const host_symbol *host; /* NULL if another library defines it, or nothing does */
    reference *references;
    size_t count;
    bool is_written;
    value_set comparisons; /* of pointers that read */
    value_set copy;        /* the pointers into it */
} variable;

const char *variable_name(LLVMValueRef global) {
    const char *name = name_of(global);
    if (!starts_with(name, WEFT_STATIC_PREFIX)) return name;
    name = strchr(name + strlen(WEFT_STATIC_PREFIX), '.') + 1;
    /* clang calls a function's own variables function.name, and numbers the namesakes. */
    if (strchr(name, '.')) name = strchr(name, '.') + 1;
    return text_of("%.*s", (int)strcspn(name, "."), name);
}

bool is_in_a_function(LLVMValueRef global) {
    const char *name = name_of(global);
    return starts_with(name, WEFT_STATIC_PREFIX) &&
           strchr(strchr(name + strlen(WEFT_STATIC_PREFIX), '.') + 1, '.');
}

// NOLINTNEXTLINE(misc-no-recursion): offsets nest
static void gather(variable *v, LLVMValueRef address) {
    EACH_USE(use, address) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAConstantExpr(user) || (is_offset(user) && is_pointer(address))) {
            gather(v, user);
        } else if (LLVMIsAInstruction(user)) {
            if (v->count % 256 == 0)
                v->references = resize(v->references, v->count + 256, sizeof *v->references);
            reference *r = &v->references[v->count++];
            *r = (reference){user, operand_number(use), {.indirect_calls = BY_ORIGIN}};
            follow_one_use(&r->flow, use);
            v->is_written |= r->flow.write != NULL;
            for (size_t k = 0; r->flow.read && k < r->flow.comparisons.count; k++)
                include(&v->comparisons, r->flow.comparisons.item[k]);
        }
    }
}

/* The end of an array, say, must be the copy's if a pointer that reads is compared with it. */
static bool wants_copy(const variable *v, const reference *r) {
    for (size_t k = 0; k < r->flow.comparisons.count; k++)
        if (contains(&v->comparisons, r->flow.comparisons.item[k])) return true;
    return r->flow.read;
}

static LLVMValueRef comparison_with_outsider(const variable *v, const reference *r) {
    for (size_t k = 0; k < r->flow.comparisons.count; k++) {
        LLVMValueRef comparison = r->flow.comparisons.item[k];
        if (!contains(&v->copy, LLVMGetOperand(comparison, 0)) ||
            !contains(&v->copy, LLVMGetOperand(comparison, 1)))
            return comparison;
    }
    return NULL;
}

static void refuse(LLVMValueRef at, const reference *r, const char *what, const char *cure) {
    mark_hazard(LLVMIsAInstruction(at) ? at : r->user, what, cure);
}

static void judge(const variable *v, const reference *r) {
    if (v->is_written && !r->flow.write) return; /* no capture would help */
    const char *it = text_of("the host's variable %s", v->name);
    const char *add_capture =
        text_of("%s WEFT_CAPTURE(%s); after it",
                is_in_a_function(v->global) ? "Move it to file scope, and add" : "Add", v->name);
    LLVMValueRef misuse = r->flow.escape ? r->flow.escape : comparison_with_outsider(v, r);
    if (LLVMIsThreadLocal(v->global))
        refuse(r->user, r, text_of("the host's thread-local variable %s", v->name),
               "Pass its value as an argument.");
    else if (r->flow.write)
        refuse(
            r->flow.write, r, text_of("a write to %s", it),
            "Keep it in memory from weft_alloc, and pass a pointer to that; or use a reduction.");
    else if (r->flow.read && !v->capture)
        refuse(
            r->flow.read, r, it,
            text_of("%s, and kernels will read the value that it has at launch. Or make it const.",
                    add_capture));
    else if (wants_copy(v, r) && misuse)
        refuse(misuse, r, text_of("a pointer that both reads %s and stands for its address", it),
               "A kernel reads a copy, so take the address apart from the read.");
    else if (!v->host && starts_with(name_of(v->global), WEFT_STATIC_PREFIX))
        refuse(r->user, r, text_of("%s, whose address its object file does not give", it),
               v->capture ? "Compile that file with -c rather than -S, or drop `static`."
                          : text_of("%s.", add_capture));
    else if (r->flow.read && v->host && v->host->bytes < v->capture->bytes)
        refuse(r->flow.read, r, text_of("%s, whose size the two compilers disagree on", it),
               "Look for a type that depends on the compiler.");
}

/* Repeats the steps from the variable to `address`, starting at `base` instead. */
// NOLINTNEXTLINE(misc-no-recursion): offsets nest
static LLVMValueRef rebase(LLVMBuilderRef builder, const variable *v, LLVMValueRef address,
                           LLVMValueRef base) {
    if (address == v->global) return base;
    if (!is_offset(address) && !LLVMIsAConstantExpr(address)) return address;
    LLVMValueRef first = rebase(builder, v, LLVMGetOperand(address, 0), base);
    const unsigned others = (unsigned)LLVMGetNumOperands(address) - 1;
    if (is_offset(address)) {
        LLVMValueRef indices[others + 1];
        for (unsigned k = 0; k < others; k++) indices[k] = LLVMGetOperand(address, k + 1);
        return LLVMBuildGEP2(builder, LLVMGetGEPSourceElementType(address), first, indices, others,
                             "");
    }
    const LLVMOpcode opcode = LLVMGetConstOpcode(address);
    if (others == 0) return LLVMBuildCast(builder, opcode, first, LLVMTypeOf(address), "");
    return LLVMBuildBinOp(builder, opcode, first,
                          rebase(builder, v, LLVMGetOperand(address, 1), base), "");
}

static void redirect(const variable *v, const reference *r) {
    LLVMBasicBlockRef edge =
        LLVMIsAPHINode(r->user) ? LLVMGetIncomingBlock(r->user, r->operand) : NULL;
    LLVMBuilderRef builder = build_before(edge ? LLVMGetBasicBlockTerminator(edge) : r->user);
    const slot address = {.kind = WEFT_SLOT_ADDRESS, .symbol = text_of("%s", name_of(v->global))};
    LLVMValueRef base =
        request_slot(builder, v->capture && wants_copy(v, r) ? *v->capture : address);
    LLVMValueRef moved = rebase(builder, v, LLVMGetOperand(r->user, r->operand), base);
    LLVMSetOperand(r->user, r->operand, moved);
    /* A switch can reach a phi by several edges, which must all carry one value. */
    for (unsigned k = 0; edge && k < LLVMCountIncoming(r->user); k++)
        if (LLVMGetIncomingBlock(r->user, k) == edge) LLVMSetOperand(r->user, k, moved);
}

static void lower_variable(variable *v) {
    gather(v, v->global);
    reference *const end = v->references + v->count;
    for (const reference *r = v->references; r < end; r++) {
        if (!wants_copy(v, r)) continue;
        include(&v->copy, LLVMGetOperand(r->user, r->operand));
        for (size_t k = 0; k < r->flow.derived[0].count; k++)
            include(&v->copy, r->flow.derived[0].item[k]);
    }
    for (const reference *r = v->references; r < end; r++) judge(v, r);
    for (reference *r = v->references; r < end; r++) {
        redirect(v, r);
        forget_flow(&r->flow);
    }
    forget_values(&v->copy);
    forget_values(&v->comparisons);
    free(v->references);
}

void lower_variables(const gpu_program *program, const linked_program *source,
                     capture_list captures) {
    EACH_GLOBAL(g, program->module) {
        if (LLVMIsGlobalConstant(g)) continue;
        variable v = {
            .global = g, .name = variable_name(g), .host = find_symbol(source, name_of(g))};
        for (const slot *c = captures.item; c < captures.item + captures.count; c++)
            if (!strcmp(c->symbol, name_of(g))) v.capture = c;
        lower_variable(&v);
    }
    run_passes(program, "function(dce),globaldce");
}

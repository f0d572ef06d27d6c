/* Finds the variables that WEFT_CAPTURE names, and the static ones that nothing writes. */
#include "common/unit.h"
#include "lower/flow.h"
#include "lower/lower.h"

static void capture(capture_list *list, const gpu_program *program, LLVMValueRef variable,
                    uint64_t size) {
    const unsigned alignment = LLVMGetAlignment(variable);
    list->item = resize(list->item, list->count + 1, sizeof *list->item);
    list->item[list->count++] = (slot){
        .kind = WEFT_SLOT_VALUE,
        .symbol = text_of("%s", name_of(variable)),
        .bytes = size,
        .alignment =
            alignment ? alignment : LLVMPreferredAlignmentOfGlobal(program->host_layout, variable)};
    LLVMSetGlobalConstant(variable, false);
}

static bool is_unwritten(LLVMValueRef variable) {
    flow uses = {.indirect_calls = ANYTHING};
    follow_address(&uses, variable);
    forget_flow(&uses);
    return !uses.write && !uses.escape;
}

// NOLINTNEXTLINE(misc-no-recursion): constants nest
static bool is_in_a_constant(LLVMValueRef value) {
    EACH_USE(use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAGlobalValue(user) || (LLVMIsAConstant(user) && is_in_a_constant(user)))
            return true;
    }
    return false;
}

static bool is_linked_with_constants(LLVMValueRef variable) {
    value_set targets = {.count = 0};
    find_reach(LLVMGetInitializer(variable), &targets);
    const bool points_to_some = targets.count;
    forget_values(&targets);
    return points_to_some || is_in_a_constant(variable);
}

static bool is_in_forked_file(const linked_program *source, LLVMValueRef variable) {
    for (size_t k = 0; k < source->forked.count; k++)
        if (starts_with(name_of(variable), source->forked.item[k])) return true;
    return false;
}

/*
 * Only the host compiler sees code under #ifndef WEFT_DEVICE_PASS. So if it has left the variable
 * writable, kernels read the host's; and if it has shrunk or split it, something writes it. Where
 * neither can be told or done, a file with such code needs a capture.
 */
static void admit_unwritten(capture_list *list, const gpu_program *program,
                            const linked_program *source, LLVMValueRef variable) {
    const uint64_t size = LLVMABISizeOfType(program->host_layout, LLVMGlobalGetValueType(variable));
    const host_symbol *host = find_symbol(source, name_of(variable));
    if (host ? host->bytes < size : find_symbol(source, text_of("%s.0", name_of(variable))) != NULL)
        return;
    if (host && !is_linked_with_constants(variable)) capture(list, program, variable, size);
    else if (!is_in_forked_file(source, variable) || (!host && !is_in_a_function(variable)))
        LLVMSetGlobalConstant(variable, true);
}

capture_list find_captures(const gpu_program *program, const linked_program *source) {
    capture_list list = {NULL, 0};
    value_set reached = {.count = 0};
    EACH_KERNEL(k, source->kernels) find_reach(body_of(program, k), &reached);
    EACH_GLOBAL(g, program->module) {
        if (!starts_with(name_of(g), "weft_capture_of_")) continue;
        LLVMValueRef note = LLVMGetInitializer(g), variable = base_of(LLVMGetOperand(note, 0));
        if (LLVMIsAGlobalVariable(variable) &&
            (!LLVMIsGlobalConstant(variable) || LLVMIsDeclaration(variable)))
            capture(&list, program, variable, LLVMConstIntGetZExtValue(LLVMGetOperand(note, 1)));
    }
    /* The note itself lets a captured variable's address escape, so none is admitted twice. */
    for (size_t k = 0; k < reached.count; k++) {
        LLVMValueRef g = reached.item[k];
        if (starts_with(name_of(g), WEFT_STATIC_PREFIX) && !LLVMIsThreadLocal(g) && is_unwritten(g))
            admit_unwritten(&list, program, source, g);
    }
    forget_values(&reached);
    return list;
}

/* Each record here is a run of 8-byte fields, in the order of its struct in backend/gpu/image.h. */
#include "lower/target.h"

#include <stdlib.h>

enum { CODE_ALIGNMENT = 16 };

LLVMValueRef add_record(LLVMModuleRef module, LLVMValueRef *fields, size_t count) {
    LLVMValueRef record =
        add_constant(module, LLVMConstStructInContext(llvm(), fields, (unsigned)count, false));
    LLVMSetAlignment(record, sizeof(uint64_t));
    return record;
}

LLVMValueRef add_code(LLVMModuleRef module, bytes code) {
    LLVMValueRef global =
        add_constant(module, LLVMConstStringInContext2(llvm(), code.data, code.size, false));
    LLVMSetAlignment(global, CODE_ALIGNMENT);
    return global;
}

#define FIELDS(...)                                                 \
    LLVMConstStructInContext(llvm(), (LLVMValueRef[]){__VA_ARGS__}, \
                             COUNT_OF(((LLVMValueRef[]){__VA_ARGS__})), false)

static LLVMValueRef host_variable(LLVMModuleRef module, const char *symbol) {
    if (!symbol) return int64(0);
    LLVMValueRef declared = LLVMGetNamedGlobal(module, symbol);
    return declared ? declared : LLVMAddGlobal(module, int_type(8), symbol);
}

static LLVMValueRef describe_kernel(LLVMModuleRef module, const kernel *k) {
    const kernel_context *context = &k->context;
    LLVMValueRef slots[context->count + 1];
    for (size_t n = 0; n < context->count; n++) {
        const slot *s = &context->slots[n];
        slots[n] = FIELDS(int64(s->kind), host_variable(module, s->symbol),
                          int64(context->start + s->offset), int64(s->bytes));
    }
    return FIELDS(int64(k->signature.unit), add_text(module, k->name), add_text(module, k->entry),
                  int64(k->items), int64(k->threads), int64(k->shared_bytes), int64(k->writes),
                  int64(k->stack_bytes), int64(k->argument_bytes),
                  int64(context->start + context->bytes), int64(context->count),
                  add_record(module, slots, context->count));
}

void add_image(LLVMModuleRef module, kernel_list kernels, words targets, LLVMValueRef *codes) {
    LLVMValueRef *entries = (LLVMValueRef *)resize(NULL, kernels.count, sizeof(void *));
    for (size_t n = 0; n < kernels.count; n++)
        entries[n] = describe_kernel(module, &kernels.item[n]);
    for (size_t n = 0; n < targets.count; n++)
        codes[n] = FIELDS(add_text(module, targets.item[n]), codes[n]);
    LLVMValueRef fields[] = {int64(WEFT_ABI), int64(targets.count),
                             add_record(module, codes, targets.count), int64(kernels.count),
                             add_record(module, entries, kernels.count)};
    LLVMValueRef image = add_record(module, fields, COUNT_OF(fields));
    rename_value(image, "weft_linked_image");
    LLVMSetLinkage(image, LLVMExternalLinkage);
    LLVMSetVisibility(image, LLVMHiddenVisibility);
    free((void *)entries);
}

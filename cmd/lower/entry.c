/* Builds each kernel's entry point, which hands its parameters to a pattern. */
#include "lower/lower.h"

#include <ctype.h>
#include <launch.h>
#include <string.h>

/* Profilers show this name, and PTX allows only ASCII in it. */
static const char *entry_name(const kernel *k, size_t number) {
    char *name = text_of("%s$%zu", k->name, number);
    for (char *c = name; *c; c++)
        if (!isascii(*c)) *c = 'u';
    return name;
}

static void pass_by_value(LLVMValueRef entry, unsigned parameter, uint64_t size,
                          uint64_t alignment) {
    LLVMContextRef context = LLVMGetGlobalContext();
    LLVMAddAttributeAtIndex(entry, parameter + 1,
                            LLVMCreateTypeAttribute(context, attribute_kind("byval"),
                                                    LLVMArrayType2(LLVMInt8Type(), size)));
    LLVMAddAttributeAtIndex(entry, parameter + 1,
                            LLVMCreateEnumAttribute(context, attribute_kind("align"), alignment));
}

static void annotate(const gpu_program *program, LLVMValueRef entry, const char *key,
                     LLVMValueRef value) {
    LLVMValueRef note[] = {entry, LLVMMDString(key, (unsigned)strlen(key)), value};
    LLVMAddNamedMetadataOperand(program->module, "nvvm.annotations",
                                LLVMMDNode(note, COUNT_OF(note)));
}

/* Keeps registers few enough for this many groups to share a multiprocessor. */
static void require_groups(const gpu_program *program, LLVMValueRef entry, const kernel *k) {
    annotate(program, entry, "maxntidx", LLVMConstInt(LLVMInt32Type(), k->threads, false));
    annotate(program, entry, "minctasm", LLVMConstInt(LLVMInt32Type(), k->groups, false));
}

/* Lets a kernel take its parameters' addresses without copying them to every thread's stack. */
static void declare_parameters_constant(const gpu_program *program, LLVMValueRef entry) {
    LLVMValueRef numbers[3];
    for (unsigned k = 0; k < LLVMCountParams(entry); k++)
        numbers[k] = LLVMConstInt(LLVMInt32Type(), k + 1, false);
    annotate(program, entry, "grid_constant", LLVMMDNode(numbers, LLVMCountParams(entry)));
}

void build_entry(const gpu_program *program, kernel *k, size_t number) {
    static const char *const patterns[] = {[WEFT_PATTERN_FOR] = "weft_gpu_for",
                                           [WEFT_PATTERN_REDUCE] = "weft_gpu_reduce",
                                           [WEFT_PATTERN_SCAN] = "weft_gpu_scan"};
    enum { MOST_ARGUMENT_BYTES = 30000, MOST_PARAMETER_BYTES = 32764 };
    _Static_assert(MOST_ARGUMENT_BYTES + sizeof(weft_gpu_launch) + WEFT_MAX_VALUE_BYTES <
                       MOST_PARAMETER_BYTES,
                   "all three parameters must fit");
    const uint64_t pattern = BODY_NUMBER(program, k, pattern);
    const uint64_t size = BODY_NUMBER(program, k, arguments_size);
    if (size > MOST_ARGUMENT_BYTES)
        die("the arguments of kernel \"%s\" take %zu bytes, and a GPU takes %d; pass the large "
            "ones by pointer",
            k->name, (size_t)size, MOST_ARGUMENT_BYTES);

    const bool has_start = pattern == WEFT_PATTERN_SCAN;
    LLVMTypeRef pointer = LLVMPointerTypeInContext(LLVMGetGlobalContext(), 0);
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidType(), (LLVMTypeRef[]){pointer, pointer, pointer},
                                        has_start ? 3 : 2, false);
    LLVMValueRef entry = LLVMAddFunction(program->module, entry_name(k, number), type);
    LLVMSetFunctionCallConv(entry, LLVMPTXKernelCallConv);
    pass_by_value(entry, 0, weft_gpu_launch_bytes(BODY_NUMBER(program, k, rank)),
                  _Alignof(weft_gpu_launch));
    pass_by_value(entry, 1, size, BODY_NUMBER(program, k, arguments_align));
    if (has_start)
        pass_by_value(entry, 2, BODY_NUMBER(program, k, value_size),
                      BODY_NUMBER(program, k, value_align));
    declare_parameters_constant(program, entry);
    if (k->groups) require_groups(program, entry, k);

    LLVMValueRef arguments[] = {LLVMGetNamedGlobal(program->module, k->symbol),
                                LLVMConstInt(LLVMInt32Type(), k->items, false),
                                LLVMGetParam(entry, 0), LLVMGetParam(entry, 1),
                                has_start ? LLVMGetParam(entry, 2) : LLVMConstNull(pointer)};
    LLVMBuilderRef builder = build_at_end(LLVMAppendBasicBlock(entry, ""));
    const bool large_scan = has_start && weft_value_is_large(BODY_NUMBER(program, k, value_size));
    build_call(builder, large_scan ? "weft_gpu_scan_large" : patterns[pattern], LLVMVoidType(),
               arguments, COUNT_OF(arguments));
    LLVMBuildRetVoid(builder);
    k->symbol = text_of("%s", name_of(entry));
}

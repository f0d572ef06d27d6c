/* Checks each printf and fprintf against its format, and hands it to device/output.c. */
#include "lower/flow.h"
#include "lower/lower.h"

#include <output.h>
#include <string.h>

bool is_print(LLVMValueRef i) {
    return is_listed(callee_name(i), "printf fprintf weft_gpu_failure_printf") &&
           LLVMIsDeclaration(callee_of(i));
}

static bool is_failure(LLVMValueRef call) { return starts_with(callee_name(call), "weft_"); }
static unsigned format_operand(LLVMValueRef call) { return !strcmp(callee_name(call), "fprintf"); }

static bool suits(LLVMValueRef value, weft_operand_kind kind) {
    if (kind == WEFT_TAKES_POINTER || kind == WEFT_TAKES_LABELLED || kind == WEFT_TAKES_STRING)
        return is_pointer(value);
    if (kind == WEFT_TAKES_DOUBLE) return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMDoubleTypeKind;
    return LLVMTypeOf(value) == int_type(kind == WEFT_TAKES_LONG ? 64 : 32);
}

/* Returns what is wrong, or NULL. Marks the operands that the format takes for strings. */
static const char *match_format(LLVMValueRef call, const char *format, bool *is_string) {
    unsigned next = format_operand(call) + 1;
    while ((format = strchr(format, '%'))) {
        const weft_conversion c = weft_conversion_at(format);
        if (c.takes == WEFT_TAKES_UNKNOWN || (c.takes == WEFT_TAKES_LABELLED && !is_failure(call)))
            return text_of("the printf conversion %.*s", (int)(c.end - format), format);
        for (unsigned k = 0; k < c.stars + (c.takes != WEFT_TAKES_NOTHING); k++, next++) {
            if (next >= LLVMGetNumArgOperands(call) ||
                !suits(LLVMGetOperand(call, next), k < c.stars ? WEFT_TAKES_INT : c.takes))
                return text_of("a printf whose values do not match its format, at %.*s",
                               (int)(c.end - format), format);
            is_string[next] |= k == c.stars && c.takes == WEFT_TAKES_STRING;
        }
        format = c.end;
    }
    return NULL;
}

static const char *match_formats(LLVMValueRef call, bool *is_string) {
    static const char unknown[] = "a printf whose format is not a constant string";
    memset(is_string, false, LLVMGetNumArgOperands(call));
    value_set formats = {.count = 0};
    const char *fault =
        find_origins(LLVMGetOperand(call, format_operand(call)), &formats) & ~OWN_ORIGINS ? unknown
                                                                                          : NULL;
    for (size_t k = 0; k < formats.count && !fault; k++) {
        const char *format = constant_text(formats.item[k]);
        fault = format ? match_format(call, format, is_string) : unknown;
    }
    forget_values(&formats);
    return fault;
}

bool prints_only_address(LLVMValueRef call, unsigned operand) {
    bool is_string[LLVMGetNumArgOperands(call)];
    return operand > format_operand(call) && !match_formats(call, is_string) && !is_string[operand];
}

const char *print_obstacle(LLVMValueRef call) {
    if (!is_print(call)) return NULL;
    if (LLVMGetFirstUse(call)) return text_of("a use of the result of %s()", callee_name(call));
    if (format_operand(call) && find_origins(LLVMGetOperand(call, 0), NULL) & ~OWN_ORIGINS)
        return "output to a stream that may be neither stdout nor stderr";
    bool is_string[LLVMGetNumArgOperands(call)];
    return match_formats(call, is_string);
}

/* A value that no conversion takes may be of any type. */
static LLVMValueRef as_word(LLVMBuilderRef builder, LLVMValueRef value) {
    switch (LLVMGetTypeKind(LLVMTypeOf(value))) {
    case LLVMPointerTypeKind: return LLVMBuildPtrToInt(builder, value, int_type(64), "");
    case LLVMDoubleTypeKind: return LLVMBuildBitCast(builder, value, int_type(64), "");
    case LLVMIntegerTypeKind: return LLVMBuildIntCast2(builder, value, int_type(64), true, "");
    default: return int64(0);
    }
}

static void lower_call(LLVMValueRef call) {
    const unsigned format = format_operand(call), count = LLVMGetNumArgOperands(call) - format - 1;
    LLVMValueRef values = stack_slot(call, LLVMArrayType2(int_type(64), count), sizeof(uint64_t));
    LLVMBuilderRef builder = build_before(call);
    for (unsigned k = 0; k < count; k++)
        LLVMBuildStore(builder, as_word(builder, LLVMGetOperand(call, format + 1 + k)),
                       build_offset(builder, values, int64(k * sizeof(uint64_t))));
    /* On a GPU, a FILE is just its weft_stream. */
    LLVMValueRef stream = format
                              ? LLVMBuildLoad2(builder, int_type(32), LLVMGetOperand(call, 0), "")
                              : int32(is_failure(call) ? WEFT_STDERR : WEFT_STDOUT);
    LLVMValueRef arguments[] = {request_slot(builder, (slot){.kind = WEFT_SLOT_OUTPUT}), stream,
                                LLVMGetOperand(call, format), values, int32(count)};
    build_call(builder, is_failure(call) ? "weft_gpu_print_failure" : "weft_gpu_print", void_type(),
               arguments, COUNT_OF(arguments));
    LLVMInstructionEraseFromParent(call);
}

void lower_printing(const gpu_program *program) {
    EACH_FUNCTION(f, program->module)
        EACH_INSTRUCTION(i, f)
            if (is_print(i)) lower_call(i);
}

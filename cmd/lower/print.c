/*
 * printf and puts. The driver's printf takes its values in a buffer, and misreads them all after a
 * conversion that it does not know, so each format is rewritten into ones that it does.
 */
#include "lower/lower.h"

#include <string.h>

enum { MOST_VALUES = 32 };

typedef struct {
    bytes format;
    unsigned count;
    LLVMValueRef values[MOST_VALUES];
    enum { WHOLE, SIGNED_BYTE, UNSIGNED_BYTE } narrowing[MOST_VALUES];
} printout;

static bool suits(LLVMValueRef value, char conversion, bool is_long) {
    LLVMTypeRef type = LLVMTypeOf(value);
    if (strchr("sp", conversion)) return LLVMGetTypeKind(type) == LLVMPointerTypeKind;
    if (strchr("aAeEfFgG", conversion)) return type == LLVMDoubleType();
    return type == (is_long ? LLVMInt64Type() : LLVMInt32Type());
}

/* Takes one conversion from just after its %. Returns what is wrong with it, or NULL. */
static const char *translate_conversion(const char **cursor, LLVMValueRef call, printout *out) {
    const char *flags = *cursor, *size = flags + strspn(flags, "-+ #0123456789."),
               *type = size + strspn(size, "hlztj");
    const bool is_real = *type && strchr("aAeEfFgG", *type),
               is_long = size < type && *size != 'h' && !is_real;
    if (!*type || !strchr("diouxXcspaAeEfFgG", *type) || (size < type && strchr("csp", *type)))
        return text_of("the printf conversion %%%.*s", (int)(type - flags + 1), flags);
    if (out->count == MOST_VALUES) return "a printf of more than 32 values";
    if (out->count + 1 >= LLVMGetNumArgOperands(call) ||
        !suits(LLVMGetOperand(call, out->count + 1), *type, is_long))
        return "a printf whose values do not match its format";
    const bool is_byte = starts_with(size, "hh");
    out->narrowing[out->count] = !is_byte              ? WHOLE
                                 : strchr("di", *type) ? SIGNED_BYTE
                                                       : UNSIGNED_BYTE;
    out->values[out->count] = LLVMGetOperand(call, out->count + 1);
    out->count++;
    const char *rewritten = text_of("%.*s%s%c", (int)(size - flags), flags,
                                    is_long                    ? "ll"
                                    : *size == 'h' && !is_byte ? "h"
                                                               : "",
                                    *type == 'F' ? 'f' : *type);
    append(&out->format, rewritten, strlen(rewritten));
    *cursor = type + 1;
    return NULL;
}

static const char *translate(LLVMValueRef call, printout *out) {
    if (LLVMGetFirstUse(call)) return text_of("a use of the result of %s()", callee_name(call));
    if (!strcmp(callee_name(call), "puts")) {
        append(&out->format, "%s\n", 3);
        out->values[out->count++] = LLVMGetOperand(call, 0);
        return NULL;
    }
    const char *format = constant_text(LLVMGetOperand(call, 0)), *fault = NULL;
    if (!format) return "a printf whose format is not a constant string";
    append(&out->format, "", 0);
    while (*format && !fault) {
        const size_t plain = starts_with(format, "%%") ? 2 : 1;
        append(&out->format, format, plain);
        format += plain;
        if (plain == 1 && format[-1] == '%') fault = translate_conversion(&format, call, out);
    }
    return fault;
}

static bool prints(LLVMValueRef i) {
    return is_listed(callee_name(i), "printf puts") && LLVMIsDeclaration(callee_of(i));
}

const char *print_obstacle(LLVMValueRef call) {
    return prints(call) ? translate(call, &(printout){.count = 0}) : NULL;
}

static void lower_call(LLVMValueRef call) {
    printout out = {.count = 0};
    translate(call, &out);
    LLVMTypeRef types[MOST_VALUES];
    for (unsigned k = 0; k < out.count; k++) types[k] = LLVMTypeOf(out.values[k]);
    LLVMTypeRef packed = LLVMStructType(types, out.count, false);
    LLVMValueRef buffer = stack_slot(call, packed);
    LLVMSetAlignment(buffer, 8);
    LLVMBuilderRef builder = build_before(call);
    for (unsigned k = 0; k < out.count; k++) {
        LLVMValueRef value = out.values[k];
        if (out.narrowing[k] != WHOLE)
            value = LLVMBuildIntCast2(builder, LLVMBuildTrunc(builder, value, LLVMInt8Type(), ""),
                                      types[k], out.narrowing[k] == SIGNED_BYTE, "");
        LLVMBuildStore(builder, value, LLVMBuildStructGEP2(builder, packed, buffer, k, ""));
    }
    LLVMValueRef arguments[] = {LLVMBuildGlobalString(builder, out.format.data, "format"),
                                out.count ? buffer : LLVMConstNull(LLVMTypeOf(buffer))};
    build_call(builder, "weft_gpu_print", LLVMVoidType(), arguments, COUNT_OF(arguments));
    LLVMInstructionEraseFromParent(call);
}

void lower_printing(const gpu_program *program) {
    EACH_FUNCTION(f, program->module)
        EACH_INSTRUCTION(i, f)
            if (prints(i)) lower_call(i);
}

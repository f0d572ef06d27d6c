#include "lower/trail.h"

#include <llvm-c/DebugInfo.h>
#include <stdio.h>
#include <string.h>

enum {
    SCOPE_PARENT = 1,
    SUBPROGRAM_NAME = 2
}; /* operands of debug nodes, which have no accessors */

static LLVMValueRef operand_of(LLVMMetadataRef node, unsigned number) {
    LLVMValueRef value = LLVMMetadataAsValue(LLVMGetGlobalContext(), node);
    LLVMValueRef operands[LLVMGetMDNodeNumOperands(value)];
    LLVMGetMDNodeOperands(value, operands);
    return operands[number];
}

static const char *function_at(LLVMMetadataRef location) {
    LLVMMetadataRef scope = LLVMDILocationGetScope(location);
    while (LLVMGetMetadataKind(scope) != LLVMDISubprogramMetadataKind)
        scope = LLVMValueAsMetadata(operand_of(scope, SCOPE_PARENT));
    LLVMValueRef name = operand_of(scope, SUBPROGRAM_NAME);
    unsigned length = 0;
    const char *text = name ? LLVMGetMDString(name, &length) : "";
    return text_of("%.*s", (int)length, text);
}

static const char *place_of(LLVMMetadataRef location) {
    unsigned length;
    const char *file =
        LLVMDIFileGetFilename(LLVMDIScopeGetFile(LLVMDILocationGetScope(location)), &length);
    return text_of("%.*s:%u", (int)length, file, LLVMDILocationGetLine(location));
}

/* Some instructions, such as a local array's, have no line of their own. */
static LLVMMetadataRef location_near(LLVMValueRef instruction) {
    for (; instruction; instruction = following_instruction(instruction)) {
        LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
        if (location && LLVMDILocationGetLine(location)) return location;
    }
    return NULL;
}

void report_refusal(const char *kernel_name, const trail *at, const char *what, const char *cure) {
    static words said;
    const char *chain = "", *reached = what, *innermost = NULL;
    for (; at; at = at->caller)
        for (LLVMMetadataRef location = location_near(at->instruction); location;
             location = LLVMDILocationGetInlinedAt(location)) {
            const char *function = function_at(location);
            if (starts_with(function, "weft_item_of_")) function += strlen("weft_item_of_");
            else if (starts_with(function, "weft_")) continue;
            if (!innermost) innermost = text_of("%s: ", place_of(location));
            chain = text_of(" -> %s (%s)%s", reached, place_of(location), chain);
            reached = function;
        }
    const char *message = text_of(
        "weftcc: %skernel \"%s\" reaches %s, which cannot run on a GPU\n        %s%s\n        %s\n",
        innermost ? innermost : "", kernel_name, what, reached, chain, cure);
    for (size_t k = 0; k < said.count; k++)
        if (!strcmp(said.item[k], message)) return;
    add(&said, message);
    fputs(message, stderr);
}

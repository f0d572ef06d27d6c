#include "lower/trail.h"

#include <llvm-c/DebugInfo.h>
#include <stdio.h>
#include <string.h>

enum {
    SCOPE_PARENT = 1,
    SUBPROGRAM_NAME = 2
}; /* operands of debug nodes, which have no accessors */

static LLVMValueRef operand_of(LLVMMetadataRef node, unsigned number) {
    LLVMValueRef value = LLVMMetadataAsValue(llvm(), node);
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

const char *kernel_name_in(const char *function) {
    return is_listed(function, "weft_item_of_* weft_user_of_*")
               ? strstr(function, "_of_") + strlen("_of_")
               : NULL;
}

typedef struct {
    const char *innermost; /* a place, or NULL */
    const char *chain;
    int calls;
} route;

static route route_to(const trail *at, const char *what) {
    route found = {NULL, "", 0};
    for (; at; at = at->caller)
        for (LLVMMetadataRef location = location_near(at->instruction); location;
             location = LLVMDILocationGetInlinedAt(location)) {
            const char *function = function_at(location);
            if (kernel_name_in(function)) function = kernel_name_in(function);
            else if (starts_with(function, "weft_")) continue;
            if (what && !strcmp(what, function) && found.calls)
                continue; /* some kernels have two */
            if (!found.innermost) found.innermost = place_of(location);
            if (what) found.chain = text_of(" -> %s (%s)%s", what, place_of(location), found.chain);
            found.calls++;
            what = function;
        }
    if (what) found.chain = text_of("%s%s", what, found.chain);
    return found;
}

const char *place_of_instruction(LLVMValueRef instruction) {
    const route found = route_to(&(trail){NULL, instruction}, NULL);
    return found.calls > 1 ? text_of("%s\n%s", found.innermost, found.chain) : found.innermost;
}

void report_refusal(const char *kernel_name, const trail *at, const char *what, const char *cure) {
    static words said;
    const route found = route_to(at, what);
    const char *headline =
        text_of("%s%skernel \"%s\" reaches %s", found.innermost ? found.innermost : "",
                found.innermost ? ": " : "", kernel_name, what);
    for (size_t k = 0; k < said.count; k++)
        if (!strcmp(said.item[k], headline)) return;
    add(&said, headline);
    fprintf(stderr, "weftcc: %s, which cannot run on a GPU\n        %s\n        %s\n", headline,
            found.chain, cure);
}

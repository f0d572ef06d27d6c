/* The simulator: the same GPU code, compiled for the host with every access checked. */
#include "lower/target.h"

#include <stdlib.h>
#include <string.h>

#define HOST_FUNCTION "weft_host_"

/* The simulator keeps the parameters, and passes their addresses. */
static void mark_entry(LLVMValueRef entry, const kernel *k WEFT_UNUSED,
                       const parameter_list *parameters WEFT_UNUSED) {
    set_property(entry, "frame-pointer", "all");
}

static LLVMValueRef list_constants(const gpu_program *program) {
    size_t count = 0;
    EACH_GLOBAL(g, program->module) count++;
    LLVMValueRef *fields = (LLVMValueRef *)resize(NULL, 2 * count + 1, sizeof(void *)),
                 *next = fields;
    EACH_GLOBAL(g, program->module) {
        *next++ = g;
        *next++ = int64(LLVMABISizeOfType(program->layout, LLVMGlobalGetValueType(g)));
    }
    *next++ = int64(0);
    LLVMValueRef list = add_record(program->module, fields, (size_t)(next - fields));
    free((void *)fields);
    return list;
}

static LLVMValueRef list_functions(const gpu_program *program, kernel_list kernels,
                                   const parameter_list *parameters) {
    LLVMValueRef *fields = (LLVMValueRef *)resize(
                     NULL, (2 + WEFT_MOST_PARAMETERS) * kernels.count + 1, sizeof(void *)),
                 *next = fields;
    EACH_KERNEL(k, kernels) {
        LLVMValueRef entry = LLVMGetNamedFunction(program->module, k->entry);
        LLVMSetLinkage(entry, LLVMInternalLinkage);
        *next++ = add_text(program->module, k->entry);
        *next++ = entry;
        for (unsigned n = 0; n < WEFT_MOST_PARAMETERS; n++)
            *next++ = int64(n < parameters->count ? parameters->item[n].bytes : 0);
        parameters++;
    }
    *next++ = int64(0);
    LLVMValueRef list = add_record(program->module, fields, (size_t)(next - fields));
    free((void *)fields);
    return list;
}

LLVMValueRef compile_for_sim(gpu_program *host, kernel_list kernels) {
    static const vendor sim = {"sim", "sim_atomic", "sim_math", 0, mark_entry};
    parameter_list *parameters = resize(NULL, kernels.count, sizeof *parameters);
    EACH_KERNEL(k, kernels) {
        parameters[k - kernels.item] = parameters_of(host, k);
        LLVMValueRef body = BODY_FUNCTION(host, k, call);
        build_call(build_before(first_instruction(body)), "weft_sim_item", void_type(),
                   (LLVMValueRef[]){LLVMGetParam(body, 1), int32(BODY_NUMBER(host, k, rank))}, 2);
    }
    add_patterns(host, kernels, &sim);
    add_math_library(host, kernels, &sim, (words){NULL, 0});
    flatten(host);
    overlap_items(host);
    EACH_FUNCTION(f, host->module)
        if (starts_with(name_of(f), HOST_FUNCTION))
            rename_value(f, text_of("%s", name_of(f) + strlen(HOST_FUNCTION)));

    LLVMValueRef constants = list_constants(host); /* before the checks add their texts */
    add_sim_checks(host);
    LLVMValueRef functions = list_functions(host, kernels, parameters);
    free(parameters);
    return add_record(host->module, (LLVMValueRef[]){functions, constants}, 2);
}

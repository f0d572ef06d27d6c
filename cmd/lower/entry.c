#include "lower/target.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

parameter_list parameters_of(const gpu_program *program, const kernel *k) {
    uint64_t alignment = BODY_NUMBER(program, k, arguments_align);
    if (k->context.count && alignment < WEFT_CONTEXT_ALIGNMENT) alignment = WEFT_CONTEXT_ALIGNMENT;
    return (parameter_list){
        {{weft_gpu_launch_bytes(BODY_NUMBER(program, k, rank), BODY_NUMBER(program, k, is_team)),
          _Alignof(weft_gpu_launch)},
         {k->context.start + k->context.bytes, alignment},
         {BODY_NUMBER(program, k, value_size), BODY_NUMBER(program, k, value_align)}},
        BODY_NUMBER(program, k, pattern) == WEFT_PATTERN_SCAN ? 3 : 2};
}

static const char *pattern_of(const gpu_program *program, const kernel *k) {
    const uint64_t pattern = BODY_NUMBER(program, k, pattern);
    if (BODY_NUMBER(program, k, is_team))
        return pattern == WEFT_PATTERN_FOR ? "weft_gpu_team_for" : "weft_gpu_team_reduce";
    if (pattern == WEFT_PATTERN_SCATTER) return "weft_gpu_scatter";
    if (pattern == WEFT_PATTERN_SELECT) return "weft_gpu_select";
    if (BODY_NUMBER(program, k, has_intake)) return "weft_gpu_exact_reduce";
    if (pattern != WEFT_PATTERN_SCAN)
        return pattern == WEFT_PATTERN_FOR ? "weft_gpu_for" : "weft_gpu_reduce";
    return weft_value_is_large(BODY_NUMBER(program, k, value_size)) ? "weft_gpu_scan_large"
                                                                    : "weft_gpu_scan";
}

/* Inlined code keeps its lines only in a function that has one. This gives it the definition's. */
static LLVMMetadataRef locate_entry(LLVMValueRef entry, const kernel *k, LLVMMetadataRef body) {
    static const char producer[] = "weftcc";
    LLVMDIBuilderRef builder = LLVMCreateDIBuilder(LLVMGetGlobalParent(entry));
    LLVMMetadataRef file = LLVMDIScopeGetFile(body);
    const unsigned line = LLVMDISubprogramGetLine(body);
    const char *name = text_of("weft_entry_of_%s", k->name);
    LLVMDIBuilderCreateCompileUnit(builder, LLVMDWARFSourceLanguageC99, file, producer,
                                   strlen(producer), true, "", 0, 0, "", 0,
                                   LLVMDWARFEmissionLineTablesOnly, 0, false, false, "", 0, "", 0);
    LLVMMetadataRef type =
        LLVMDIBuilderCreateSubroutineType(builder, file, NULL, 0, LLVMDIFlagZero);
    LLVMSetSubprogram(entry, LLVMDIBuilderCreateFunction(builder, file, name, strlen(name), "", 0,
                                                         file, line, type, false, true, line,
                                                         LLVMDIFlagZero, true));
    LLVMDIBuilderFinalize(builder);
    LLVMDisposeDIBuilder(builder);
    return LLVMDIBuilderCreateDebugLocation(llvm(), line, 0, LLVMGetSubprogram(entry), NULL);
}

static void build_entry(const gpu_program *program, const kernel *k, const vendor *v) {
    const parameter_list parameters = parameters_of(program, k);
    LLVMTypeRef pointer = pointer_type(v->parameter_space), types[] = {pointer, pointer, pointer};
    LLVMValueRef entry = LLVMAddFunction(
        program->module, k->entry, LLVMFunctionType(void_type(), types, parameters.count, false));
    v->mark_entry(entry, k, &parameters);

    LLVMBuilderRef builder = build_at_end(LLVMAppendBasicBlockInContext(llvm(), entry, ""));
    LLVMMetadataRef body = LLVMGetSubprogram(BODY_FUNCTION(program, k, call));
    if (body) LLVMSetCurrentDebugLocation2(builder, locate_entry(entry, k, body));
    enum { LAUNCH = 2, ARGUMENTS, START };
    LLVMValueRef passed[] = {body_of(program, k),
                             int32(k->items), [START] = LLVMConstNull(pointer_type(0))};
    for (unsigned n = 0; n < parameters.count; n++)
        passed[LAUNCH + n] =
            LLVMBuildPointerCast(builder, LLVMGetParam(entry, n), pointer_type(0), "");
    if (k->context.is_shared)
        build_call(
            builder, "weft_gpu_share_context", void_type(),
            (LLVMValueRef[]){build_offset(builder, passed[ARGUMENTS], int64(k->context.start))}, 1);
    build_call(builder, pattern_of(program, k), void_type(), passed, COUNT_OF(passed));
    LLVMBuildRetVoid(builder);
}

void build_entries(const gpu_program *program, kernel_list kernels, const vendor *v) {
    EACH_KERNEL(k, kernels) build_entry(program, k, v);
    link_own_libraries(program, WORDS("calls"));
}

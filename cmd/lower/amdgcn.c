/* AMD: a code object for one model of GPU. */
#include "lower/target.h"

#include <string.h>

enum { CODE_OBJECT_VERSION = 500 };

static void mark_entry(LLVMValueRef entry, const kernel *k, const parameter_list *parameters) {
    LLVMSetFunctionCallConv(entry, LLVMAMDGPUKERNELCallConv);
    for (unsigned n = 0; n < parameters->count; n++)
        pass_in_memory(entry, n, "byref", parameters->item[n].bytes, parameters->item[n].alignment);
    set_property(entry, "amdgpu-flat-work-group-size",
                 k->threads ? text_of("%u,%u", k->threads, k->threads) : "1,1024");
    set_property(entry, "uniform-work-group-size", "true");
}

/* The gfx9 models have waves of 64 lanes, and HIP runs the later ones with 32. */
static bool has_wide_waves(const char *target) { return starts_with(target, "gfx9"); }

static void define_wave_size(const gpu_program *program, const char *target) {
    LLVMValueRef f = LLVMGetNamedFunction(program->module, "weft_gpu_wave_size");
    if (!f) return;
    LLVMBuildRet(build_at_end(LLVMAppendBasicBlockInContext(llvm(), f, "")),
                 int32(has_wide_waves(target) ? 64 : 32));
    LLVMSetLinkage(f, LLVMInternalLinkage);
}

/* The math library, and the files that set its switches. */
static words rocm_libraries(const request *r, const char *target) {
    const words names =
        WORDS("ocml", "oclc_correctly_rounded_sqrt_on", "oclc_daz_opt_off", "oclc_finite_only_off",
              "oclc_unsafe_math_off", text_of("oclc_isa_version_%s", target + strlen("gfx")));
    words paths = {NULL, 0};
    for (size_t k = 0; k < names.count; k++)
        add(&paths, text_of("%s/%s.bc", r->rocm_bitcode, names.item[k]));
    return paths;
}

static bytes link_code_object(const request *r, bytes object) {
    const char *input = text_of("%s.amdgcn.o", r->output), *output = text_of("%s.hsaco", r->output);
    write_file(input, object);
    if (run(WORDS(r->lld, "-shared", "--no-undefined", input, "-o", output), NULL))
        die("%s cannot link the code for AMD GPUs", r->lld);
    return read_file(output);
}

bytes compile_for_amd(const request *r, const gpu_program *bodies, kernel_list kernels,
                      const char *target) {
    static const vendor amd = {"amdgcn", "amdgcn_atomic", "amdgcn_math", AMD_CONSTANT_SPACE,
                               mark_entry};
    static const char version[] = "amdhsa_code_object_version";
    const gpu_program program =
        branch_for(bodies, machine_for("amdgcn-amd-amdhsa", target,
                                       has_wide_waves(target) ? "" : "+wavefrontsize32",
                                       LLVMCodeGenLevelAggressive, LLVMCodeModelDefault));
    LLVMAddModuleFlag(program.module, LLVMModuleFlagBehaviorOverride, version, strlen(version),
                      LLVMValueAsMetadata(int32(CODE_OBJECT_VERSION)));
    adapt_memory_to_amd(&program); /* before any pass can read the bodies by AMD's layout */
    add_patterns(&program, kernels, &amd);
    define_wave_size(&program, target);
    flatten(&program);
    adapt_memory_to_amd(&program);
    optimise_with_math(&program, kernels, &amd, rocm_libraries(r, target));
    const bytes object = emit_verified(&program, LLVMObjectFile);
    LLVMDisposeModule(program.module);
    return link_code_object(r, object);
}

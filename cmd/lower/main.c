/*
 * weft-lower PROGRAM OUTPUT LIBRARY_DIR CUDA_HOME TARGET...
 *
 * weftcc's link step: retargets the host bitcode that PROGRAM's kernels reach, and writes the GPU
 * code as the object file OUTPUT. A program without kernels gets no file.
 */
#include "lower/lower.h"

#include <ctype.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/ErrorHandling.h>
#include <stdlib.h>
#include <string.h>

enum { NEWEST_KNOWN_NVIDIA = 90 }; /* to LLVM 19; ptxas and the driver take its PTX further */

typedef struct {
    const char *program, *output, *library_dir, *cuda_home;
    words targets;
} request;

static void on_fatal_error(const char *reason) {
    die("LLVM cannot compile the kernels for the GPU: %s", reason);
}

static void on_diagnostic(LLVMDiagnosticInfoRef info, void *unused WEFT_UNUSED) {
    if (LLVMGetDiagInfoSeverity(info) == LLVMDSError)
        on_fatal_error(LLVMGetDiagInfoDescription(info));
}

static void start_llvm(void) {
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    LLVMInstallFatalErrorHandler(on_fatal_error);
    LLVMContextSetDiagnosticHandler(LLVMGetGlobalContext(), on_diagnostic, NULL);
}

static LLVMModuleRef device_library(const request *r, const char *name) {
    return open_library(text_of("%s/%s.bc", r->library_dir, name));
}

/* Each may call the ones after it. */
static void link_libraries(const request *r, const gpu_program *program, words names) {
    for (size_t k = 0; k < names.count; k++)
        link_library(program, device_library(r, names.item[k]));
}

static bool calls_outside(const gpu_program *program) {
    EACH_FUNCTION(f, program->module)
        if (LLVMIsDeclaration(f) && LLVMGetFirstUse(f) && !LLVMGetIntrinsicID(f)) return true;
    return false;
}

/* PTX allows fewer characters in a name than C does. */
static void simplify_name(LLVMValueRef global) {
    if (LLVMGetLinkage(global) == LLVMExternalLinkage) return;
    char *name = text_of("local_%s", name_of(global));
    for (char *c = name; *c; c++)
        if (!isalnum((unsigned char)*c)) *c = '_';
    rename_value(global, name);
}

/* The kernels' own code, checked and ready for the patterns. */
static void prepare_bodies(const request *r, const gpu_program *program,
                           const linked_program *source, LLVMModuleRef libc) {
    link_libraries(r, program, WORDS("complex_math", "complex_arithmetic", "string"));
    isolate(program, source->kernels);
    mark_hazards(program);
    flatten(program);
    check_kernels(program, source, libc);
    LLVMStripModuleDebugInfo(program->module);
    for (size_t k = 0; k < source->kernels.count; k++)
        weigh_kernel(program, &source->kernels.item[k]);
    lower_atomics(program);
    lower_printing(program);
}

static void apply_patterns(const request *r, const gpu_program *program, kernel_list kernels) {
    for (size_t k = 0; k < kernels.count; k++) build_entry(program, &kernels.item[k], k);
    link_libraries(r, program,
                   WORDS("loop", "reduce", "scan", "scan_large", "nvptx", "nvptx_atomic"));
    make_private(program, kernels);
    flatten(program);
    overlap_items(program);
    run_passes(program, "default<O3>");
}

static void add_c_library(const request *r, const gpu_program *program, kernel_list kernels,
                          LLVMModuleRef libc) {
    EACH_FUNCTION(f, program->module) simplify_name(f); /* so that none passes for the library's */
    load_before_math(program);
    lower_math(program);
    if (!calls_outside(program)) return;
    link_library(program, libc);
    link_library(program, open_library(text_of("%s/nvvm/libdevice/libdevice.10.bc", r->cuda_home)));
    make_private(program, kernels);
    mark_for_inlining(program);
    run_passes(program, "default<O3>");
}

static bytes compile_to_ptx(const request *r, const linked_program *source, long architecture) {
    gpu_program program = {.module = source->module, .triple = "nvptx64-nvidia-cuda"};
    /* In smaller models LLVM turns tables of pointers into offsets, which PTX cannot express. */
    program.machine =
        machine_for(program.triple, text_of("sm_%ld", architecture), "+ptx84", LLVMCodeModelLarge);
    program.layout = LLVMCreateTargetDataLayout(program.machine);
    program.host_layout = LLVMCreateTargetData(LLVMGetDataLayoutStr(program.module));
    LLVMModuleRef libc = device_library(r, "nvptx_libc");
    prepare_bodies(r, &program, source, libc);
    apply_patterns(r, &program, source->kernels);
    add_c_library(r, &program, source->kernels, libc);
    EACH_FUNCTION(f, program.module) simplify_name(f);
    EACH_GLOBAL(g, program.module) simplify_name(g);
    char *error;
    if (LLVMVerifyModule(program.module, LLVMReturnStatusAction, &error)) on_fatal_error(error);
    return emit(program.machine, program.module, LLVMAssemblyFile);
}

static bytes assemble(const request *r, bytes ptx, const char *target) {
    const char *input = text_of("%s.ptx", r->output), *output = text_of("%s.cubin", r->output);
    write_file(input, ptx);
    if (run(WORDS(text_of("%s/bin/ptxas", r->cuda_home), "--gpu-name", target, input, "-o", output),
            NULL))
        die("ptxas cannot assemble for %s; if this toolkit lacks that GPU, name compute_%s instead",
            target, strchr(target, '_') + 1);
    return read_file(output);
}

/* One PTX, for the oldest GPU asked for, serves them all. */
static long oldest_architecture(words targets) {
    long oldest = NEWEST_KNOWN_NVIDIA;
    for (size_t k = 0; k < targets.count; k++) {
        const char *number = strchr(targets.item[k], '_') + 1;
        const long architecture = strtol(number, NULL, 10);
        if (architecture >= oldest) continue;
        oldest = is_listed(number, "70 72 75 80 86 87 89") ? architecture : architecture / 10 * 10;
    }
    return oldest;
}

int main(int argc, const char **argv) {
    if (argc < 6) die("weft-lower is a part of weftcc; run that instead");
    const request r = {argv[1], argv[2], argv[3], argv[4], {argv + 5, (size_t)argc - 5}};
    start_llvm();
    const linked_program source = load_program(r.program);
    if (!source.kernels.count) return EXIT_SUCCESS;

    const char *host_triple = text_of("%s", LLVMGetTarget(source.module));
    const bytes ptx = compile_to_ptx(&r, &source, oldest_architecture(r.targets));
    target_code codes[r.targets.count];
    for (size_t k = 0; k < r.targets.count; k++) {
        const char *target = r.targets.item[k];
        codes[k] =
            (target_code){target, starts_with(target, "sm_") ? assemble(&r, ptx, target) : ptx};
    }
    write_image(r.output, host_triple, source.kernels, codes, r.targets.count);
    _Exit(EXIT_SUCCESS); /* LLVM takes longer to tidy up than to emit */
}

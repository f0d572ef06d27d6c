/*
 * weft-lower PROGRAM OUTPUT LIBRARY_DIR CUDA_HOME ROCM_BITCODE LLD TARGET...
 *
 * weftcc's link step: retargets the host bitcode that PROGRAM's kernels reach, and writes the GPU
 * code as the object file OUTPUT. A program without kernels gets no file.
 */
#include "lower/target.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/ErrorHandling.h>
#include <stdlib.h>
#include <string.h>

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
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTarget();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUAsmPrinter();
    LLVMInstallFatalErrorHandler(on_fatal_error);
    LLVMContextSetDiagnosticHandler(llvm(), on_diagnostic, NULL);
}

static bool wants(const request *r, const char *patterns) {
    for (size_t k = 0; k < r->targets.count; k++)
        if (is_listed(r->targets.item[k], patterns)) return true;
    return false;
}

/* The kernels' own code, checked, and the same for every vendor. NVIDIA's rules stand for a GPU's.
 */
static gpu_program prepare_bodies(const request *r, const linked_program *source) {
    gpu_program program = {.module = source->module,
                           .machine = nvidia_machine(r->targets),
                           .host_layout =
                               LLVMCreateTargetData(LLVMGetDataLayoutStr(source->module)),
                           .library_dir = r->library_dir};
    program.layout = LLVMCreateTargetDataLayout(program.machine);
    retarget(&program, program.module);
    narrow_nexttoward(&program);
    link_own_libraries(&program, WORDS("complex_math", "complex_math_float", "complex_arithmetic",
                                       "complex_arithmetic_float", "derived_math", "stdio",
                                       "stdlib", "string", "collectives", "arithmetic", "updates"));
    const capture_list captures = find_captures(&program, source);
    isolate(&program, source->kernels);
    mark_hazards(&program);
    if (wants(r, "sim")) add_early_checks(&program);
    flatten(&program);
    lower_variables(&program, source, captures);
    plan_stacks(&program, source->kernels);
    check_kernels(&program, source);

    lower_printing(&program);
    request_locks(&program);
    lay_out_contexts(&program, source->kernels);
    EACH_KERNEL(k, source->kernels) weigh_kernel(&program, k);
    link_own_libraries(&program, WORDS("calls", "output"));
    lower_atomics(&program);
    return program;
}

int main(int argc, const char **argv) {
    enum { FIRST_TARGET = 7 };
    if (argc <= FIRST_TARGET) die("weft-lower is a part of weftcc; run that instead");
    const request r = {argv[1],
                       argv[2],
                       argv[3],
                       argv[4],
                       argv[5],
                       argv[6],
                       {argv + FIRST_TARGET, (size_t)argc - FIRST_TARGET}};
    start_llvm();
    const linked_program source = load_program(r.program);
    if (!source.kernels.count) return EXIT_SUCCESS;

    /* The host's machine compiles only the simulator's code, whose time goes to its checks. */
    LLVMTargetMachineRef machine = machine_for(LLVMGetTarget(source.module), "", "",
                                               LLVMCodeGenLevelNone, LLVMCodeModelDefault);
    gpu_program bodies = prepare_bodies(&r, &source), host = {.machine = machine};
    LLVMValueRef simulated = NULL;
    if (wants(&r, "sim")) {
        host = branch_for(&bodies, machine);
        simulated = compile_for_sim(&host, source.kernels);
    } else {
        host.module = LLVMModuleCreateWithNameInContext("weft_image", llvm());
        host.layout = LLVMCreateTargetDataLayout(machine);
        retarget(&host, host.module);
    }
    remove_early_checks(&bodies);
    if (!source.has_line_tables) {
        LLVMStripModuleDebugInfo(bodies.module);
        LLVMStripModuleDebugInfo(host.module);
    }

    const bytes ptx = wants(&r, "sm_* compute_*") ? compile_to_ptx(&r, &bodies, source.kernels)
                                                  : (bytes){NULL, 0};
    LLVMValueRef codes[r.targets.count];
    for (size_t k = 0; k < r.targets.count; k++) {
        const char *target = r.targets.item[k];
        if (!strcmp(target, "sim")) codes[k] = simulated;
        else if (starts_with(target, "gfx"))
            codes[k] = add_code(host.module, compile_for_amd(&r, &bodies, source.kernels, target));
        else
            codes[k] = add_code(host.module,
                                starts_with(target, "sm_") ? assemble_ptx(&r, ptx, target) : ptx);
    }
    add_image(host.module, source.kernels, r.targets, codes);
    write_file(r.output, emit_verified(&host, LLVMObjectFile));
    _Exit(EXIT_SUCCESS); /* LLVM takes longer to tidy up than to emit */
}

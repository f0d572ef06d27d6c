#include "lower/target.h"

#include <ctype.h>
#include <llvm-c/Analysis.h>

void add_patterns(const gpu_program *program, kernel_list kernels, const vendor *v) {
    build_entries(program, kernels, v);
    link_own_libraries(program, WORDS("loop", "reduce", "scan", "scan_large", "scatter", "select",
                                      "exact", "teams", "collectives"));
    lower_atomics(program);
    link_own_libraries(program, WORDS("atomic", v->atomics, v->primitives));
    make_private(program, kernels);
}

/* PTX allows fewer characters in a name than C does. */
static void simplify_name(LLVMValueRef global) {
    if (!is_local_symbol(global) || starts_with(name_of(global), "local_")) return;
    char *name = text_of("local_%s", name_of(global));
    for (char *c = name; *c; c++)
        if (!isalnum((unsigned char)*c)) *c = '_';
    rename_value(global, name);
}

void simplify_names(const gpu_program *program) {
    EACH_FUNCTION(f, program->module) simplify_name(f);
    EACH_GLOBAL(g, program->module) simplify_name(g);
}

static bool calls_outside(const gpu_program *program) {
    EACH_FUNCTION(f, program->module)
        if (LLVMIsDeclaration(f) && LLVMGetFirstUse(f) && !LLVMGetIntrinsicID(f)) return true;
    return false;
}

bool add_math_library(const gpu_program *program, kernel_list kernels, const vendor *v,
                      words paths) {
    simplify_names(program); /* so that no function passes for the library's */
    lower_math(program);
    if (!calls_outside(program)) return false;
    link_own_libraries(program, WORDS(v->math));
    for (size_t k = 0; k < paths.count; k++) link_library(program, open_library(paths.item[k]));
    make_private(program, kernels);
    simplify_names(program);
    return true;
}

/* The library comes second, so that the optimiser can merge and hoist what it knows to be pure. */
void optimise_with_math(const gpu_program *program, kernel_list kernels, const vendor *v,
                        words paths) {
    overlap_items(program);
    run_passes(program, "default<O3>");
    load_before_math(program);
    if (add_math_library(program, kernels, v, paths)) {
        mark_for_inlining(program);
        run_passes(program, "default<O3>");
    }
    simplify_names(program);
}

bytes emit_verified(const gpu_program *program, LLVMCodeGenFileType type) {
    char *error;
    if (LLVMVerifyModule(program->module, LLVMReturnStatusAction, &error))
        die("LLVM cannot compile the kernels for the GPU: %s", error);
    return emit(program->machine, program->module, type);
}

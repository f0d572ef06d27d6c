/* Cuts host bitcode off from the host: its roots, its variables, its processor and its ABI. */
#include "lower/flow.h"
#include "lower/lower.h"

#include <llvm-c/Comdat.h>

static void drop_roots(LLVMModuleRef module) {
    const words roots = WORDS("llvm.global_ctors", "llvm.global_dtors", "llvm.used",
                              "llvm.compiler.used", "llvm.global.annotations");
    for (size_t k = 0; k < roots.count; k++)
        if (LLVMGetNamedGlobal(module, roots.item[k]))
            LLVMDeleteGlobal(LLVMGetNamedGlobal(module, roots.item[k]));
    for (LLVMValueRef alias = LLVMGetFirstGlobalAlias(module); alias;
         alias = LLVMGetNextGlobalAlias(alias)) {
        LLVMReplaceAllUsesWith(alias, LLVMAliasGetAliasee(alias));
        LLVMSetLinkage(alias, LLVMInternalLinkage);
    }
    for (LLVMValueRef ifunc = LLVMGetFirstGlobalIFunc(module); ifunc;
         ifunc = LLVMGetNextGlobalIFunc(ifunc))
        LLVMSetLinkage(ifunc, LLVMInternalLinkage);
}

/* With the host's writes gone, the optimiser would take a variable for its initial value. */
static void hide_variables(LLVMModuleRef module) {
    EACH_GLOBAL(g, module) {
        if (LLVMIsGlobalConstant(g)) continue;
        LLVMSetInitializer(g, NULL);
        LLVMSetLinkage(g, LLVMExternalLinkage);
        LLVMSetComdat(g, NULL);
        LLVMSetUnnamedAddress(g, LLVMNoUnnamedAddr);
    }
}

/*
 * Every string attribute describes the host, and one that differs between two functions stops
 * inlining. Host code knows nothing of barriers, so every function is taken to hold one.
 */
static void drop_host_attributes(LLVMValueRef f) {
    if (LLVMGetIntrinsicID(f)) return;
    if (has_attribute(f, "optnone")) remove_attribute(f, "noinline");
    const words names =
        WORDS("optnone", "ssp", "sspstrong", "sspreq", "uwtable", "cold", "optsize", "minsize");
    for (size_t k = 0; k < names.count; k++) remove_attribute(f, names.item[k]);
    const unsigned count = LLVMGetAttributeCountAtIndex(f, LLVMAttributeFunctionIndex);
    LLVMAttributeRef all[count + 1];
    LLVMGetAttributesAtIndex(f, LLVMAttributeFunctionIndex, all);
    for (unsigned k = 0, length; k < count; k++) {
        if (!LLVMIsStringAttribute(all[k])) continue;
        const char *key = LLVMGetStringAttributeKind(all[k], &length);
        LLVMRemoveStringAttributeAtIndex(f, LLVMAttributeFunctionIndex, key, length);
    }
    if (!LLVMIsDeclaration(f) ||
        is_listed(name_of(f), "weft_gpu_* weft_sim_barrier weft_sim_exchange weft_sim_gather"))
        add_attribute(f, "convergent");
}

static void copy_in_callee(const gpu_program *program, LLVMValueRef f, unsigned number) {
    const unsigned byval = attribute_kind("byval");
    LLVMAttributeRef passing = LLVMGetEnumAttributeAtIndex(f, number + 1, byval),
                     align = LLVMGetEnumAttributeAtIndex(f, number + 1, attribute_kind("align"));
    if (!passing) return;
    const uint64_t size =
        LLVMABISizeOfType(program->host_layout, LLVMGetTypeAttributeValue(passing));
    LLVMRemoveEnumAttributeAtIndex(f, number + 1, byval);
    LLVMValueRef start = first_instruction(f), original = LLVMGetParam(f, number);
    const unsigned alignment = align ? (unsigned)LLVMGetEnumAttributeValue(align) : 1;
    LLVMValueRef copy = stack_slot(start, bytes_type(size), alignment);
    LLVMReplaceAllUsesWith(original, copy);
    LLVMBuildMemCpy(build_before(start), copy, alignment, original, alignment, int64(size));
}

static void pass_plain_pointers(LLVMValueRef call) {
    for (unsigned k = 1; k <= LLVMGetNumArgOperands(call); k++) {
        if (!LLVMGetCallSiteEnumAttribute(call, k, attribute_kind("byval"))) continue;
        LLVMRemoveCallSiteEnumAttribute(call, k, attribute_kind("byval"));
        LLVMSetTailCall(call, false); /* it now reads its caller's stack */
    }
}

/*
 * byval is the host's way to pass a struct. AMD's differs, and LLVM's inliner would copy it byte by
 * byte. So the caller passes a pointer, and the callee makes the copy.
 */
static void pass_structs_by_pointer(const gpu_program *program) {
    EACH_FUNCTION(f, program->module) {
        if (LLVMIsDeclaration(f)) continue;
        EACH_INSTRUCTION(i, f)
            if (LLVMIsACallInst(i)) pass_plain_pointers(i);
        for (unsigned k = 0; k < LLVMCountParams(f); k++) copy_in_callee(program, f, k);
    }
}

/* A call through `double f();` has a type of its own, even where its arguments fit the definition.
 */
static void match_old_style_call(LLVMValueRef call) {
    LLVMValueRef f = callee_of(call);
    if (!f || LLVMIsDeclaration(f)) return;
    LLVMTypeRef type = LLVMGlobalGetValueType(f);
    const unsigned count = LLVMGetNumArgOperands(call);
    if (type == LLVMGetCalledFunctionType(call) || count != LLVMCountParams(f) ||
        LLVMGetReturnType(type) != LLVMTypeOf(call))
        return;
    LLVMValueRef arguments[count + 1];
    for (unsigned k = 0; k < count; k++) {
        arguments[k] = LLVMGetOperand(call, k);
        if (LLVMTypeOf(arguments[k]) != LLVMTypeOf(LLVMGetParam(f, k))) return;
    }
    replace(call, LLVMBuildCall2(build_before(call), type, f, arguments, count, ""));
}

/* clang initialises a local such as {&a, &b} from a constant, in which no variable can be replaced.
 */
static void inline_initialiser(LLVMValueRef call) {
    LLVMValueRef source =
        starts_with(callee_name(call), "llvm.memcpy") ? LLVMGetOperand(call, 1) : NULL;
    if (!source || !starts_with(name_of(source), "__const.")) return;
    value_set named = {.count = 0};
    find_reach(LLVMGetInitializer(source), &named);
    bool names_variable = false;
    for (size_t k = 0; k < named.count; k++)
        names_variable |=
            LLVMIsAGlobalVariable(named.item[k]) && !LLVMIsGlobalConstant(named.item[k]);
    forget_values(&named);
    if (!names_variable) return;
    LLVMSetAlignment(
        LLVMBuildStore(build_before(call), LLVMGetInitializer(source), LLVMGetOperand(call, 0)),
        LLVMGetAlignment(source));
    LLVMInstructionEraseFromParent(call);
}

static void internalise(LLVMValueRef global) {
    if (LLVMIsDeclaration(global)) return;
    LLVMSetLinkage(global, LLVMInternalLinkage);
    LLVMSetComdat(global, NULL);
    LLVMSetSection(global, "");
}

void make_private(const gpu_program *program, kernel_list kernels) {
    EACH_FUNCTION(f, program->module) {
        internalise(f);
        if (LLVMGetFunctionCallConv(f) != LLVMPTXKernelCallConv &&
            LLVMGetFunctionCallConv(f) != LLVMAMDGPUKERNELCallConv)
            drop_host_attributes(f);
    }
    EACH_GLOBAL(g, program->module) internalise(g);
    for (const kernel *k = kernels.item; k < kernels.item + kernels.count; k++) {
        LLVMValueRef entry = LLVMGetNamedFunction(program->module, k->entry);
        LLVMSetLinkage(entry ? entry : body_of(program, k), LLVMExternalLinkage);
    }
    run_passes(program, "globaldce");
}

void isolate(const gpu_program *program, kernel_list kernels) {
    drop_roots(program->module);
    hide_variables(program->module);
    make_private(program, kernels);
    pass_structs_by_pointer(program);
    EACH_FUNCTION(f, program->module) {
        EACH_INSTRUCTION(i, f) match_old_style_call(i);
        EACH_INSTRUCTION(i, f) inline_initialiser(i);
    }
}

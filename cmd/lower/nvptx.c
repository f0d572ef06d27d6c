/* NVIDIA: PTX. */
#include "lower/target.h"

#include <llvm/Config/llvm-config.h>
#include <stdlib.h>
#include <string.h>

enum { NEWEST_KNOWN = 90 }; /* to LLVM 19; ptxas and the driver take its PTX further */

LLVMTargetMachineRef nvidia_machine(words targets) {
    long oldest = NEWEST_KNOWN;
    for (size_t k = 0; k < targets.count; k++) {
        if (!is_listed(targets.item[k], "sm_* compute_*")) continue;
        const char *number = strchr(targets.item[k], '_') + 1;
        const long architecture = strtol(number, NULL, 10);
        if (architecture >= oldest) continue;
        oldest = is_listed(number, "70 72 75 80 86 87 89") ? architecture : architecture / 10 * 10;
    }
    /* In smaller models LLVM turns tables of pointers into offsets, which PTX cannot express. */
    return machine_for("nvptx64-nvidia-cuda", text_of("sm_%ld", oldest), "+ptx84",
                       LLVMCodeGenLevelAggressive, LLVMCodeModelLarge);
}

/* LLVM has been moving these from annotations to attributes. An older one ignores the attributes.
 */
static void annotate(LLVMValueRef entry, const char *key, LLVMMetadataRef value) {
    LLVMMetadataRef note[] = {LLVMValueAsMetadata(entry),
                              LLVMMDStringInContext2(llvm(), key, strlen(key)), value};
    LLVMAddNamedMetadataOperand(
        LLVMGetGlobalParent(entry), "nvvm.annotations",
        LLVMMetadataAsValue(llvm(), LLVMMDNodeInContext2(llvm(), note, COUNT_OF(note))));
}

/* Keeps registers few enough for this many groups to share a multiprocessor. */
static void require_groups(LLVMValueRef entry, const kernel *k) {
    const uint32_t threads = k->threads ? k->threads : k->team_size;
    annotate(entry, "maxntidx", LLVMValueAsMetadata(int32(threads)));
    annotate(entry, "minctasm", LLVMValueAsMetadata(int32(k->groups)));
    set_property(entry, "nvvm.maxntid", text_of("%u", threads));
    set_property(entry, "nvvm.minctasm", text_of("%u", k->groups));
}

/* Lets a kernel take its parameters' addresses without copying them to every thread's stack. */
static void declare_parameters_constant(LLVMValueRef entry) {
    static const char key[] = "nvvm.grid_constant";
    LLVMMetadataRef numbers[WEFT_MOST_PARAMETERS];
    for (unsigned k = 0; k < LLVMCountParams(entry); k++) {
        numbers[k] = LLVMValueAsMetadata(int32(k + 1));
        LLVMAddAttributeAtIndex(entry, k + 1,
                                LLVMCreateStringAttribute(llvm(), key, strlen(key), "", 0));
        /* These let a struct argument be read in place, even at a variable index. */
        LLVMAddAttributeAtIndex(entry, k + 1, attribute_of("readonly", 0));
        LLVMAddAttributeAtIndex(entry, k + 1, attribute_of("noalias", 0));
    }
    if (LLVM_VERSION_MAJOR < 22)
        annotate(entry, "grid_constant",
                 LLVMMDNodeInContext2(llvm(), numbers, LLVMCountParams(entry)));
}

static void mark_entry(LLVMValueRef entry, const kernel *k, const parameter_list *parameters) {
    LLVMSetFunctionCallConv(entry, LLVMPTXKernelCallConv);
    for (unsigned n = 0; n < parameters->count; n++)
        pass_in_memory(entry, n, "byval", parameters->item[n].bytes, parameters->item[n].alignment);
    declare_parameters_constant(entry);
    if (k->groups) require_groups(entry, k);
}

static void cut(bytes *text, char *from, const char *to) {
    memmove(from, to, (size_t)(text->data + text->size - to) + 1);
    text->size -= (size_t)(to - from);
}

/* Any DWARF makes NVIDIA's compiler stop optimising, and the .loc directives suffice for lines. */
static bytes keep_only_lines(bytes ptx) {
    char *at = strstr(ptx.data, ", debug\n");
    if (at) cut(&ptx, at, at + strlen(", debug"));
    for (at = ptx.data; (at = strstr(at, ".section\t.debug_"));) {
        if (starts_with(at, ".section\t.debug_str")) at++;
        else cut(&ptx, at, strchr(at, '}') + 1);
    }
    return ptx;
}

bytes compile_to_ptx(const request *r, const gpu_program *bodies, kernel_list kernels) {
    static const vendor nvidia = {"nvptx", "nvptx_atomic", "nvptx_math", 0, mark_entry};
    const gpu_program program = branch_for(bodies, bodies->machine);
    add_patterns(&program, kernels, &nvidia);
    flatten(&program);
    optimise_with_math(&program, kernels, &nvidia,
                       WORDS(text_of("%s/nvvm/libdevice/libdevice.10.bc", r->cuda_home)));
    keep_wrapping_loops_rolled(&program);
    const bytes ptx = keep_only_lines(emit_verified(&program, LLVMAssemblyFile));
    return spend_spare_registers(r, cut_before_narrow_stores(ptx), kernels);
}

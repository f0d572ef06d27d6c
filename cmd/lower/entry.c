/* Gives each kernel a shape that suits its body, and an entry point. */
#include "lower/lower.h"

#include <ctype.h>
#include <launch.h>
#include <string.h>

enum {
    SLOW_OPERATION = 20, /* a division or a root, in plain instructions */
    UNBOUNDED = 1 << 20, /* a loop or a call */
    BATCH_BUDGET = 480,  /* instructions, beyond which more items at once only cost registers */
    SCAN_BUDGET = 1200,
    SCAN_BYTES = 188, /* per thread: the most that fits in the 48 KiB which any group may have */
    MOST_SCAN_ITEMS = 47,
    MOST_DELAYED_STORES = 16, /* each holds an address and a value in registers */
};

typedef struct {
    uint64_t weight, widest_access, stores;
    bool writes;
} profile;

/* Blocks may be out of order, so this can see a loop where there is none; it never misses one. */
static bool branches_back(LLVMValueRef branch) {
    for (unsigned k = 0; k < LLVMGetNumSuccessors(branch); k++)
        for (LLVMBasicBlockRef b = LLVMGetInstructionParent(branch); b;
             b = LLVMGetPreviousBasicBlock(b))
            if (b == LLVMGetSuccessor(branch, k)) return true;
    return false;
}

static bool is_parameter_or_local(LLVMValueRef pointer) {
    return LLVMIsAArgument(base_of(pointer)) || LLVMIsAAllocaInst(base_of(pointer));
}

static void profile_call(LLVMValueRef call, profile *p) {
    const char *name = callee_name(call);
    if (starts_with(name, "llvm.mem")) {
        p->weight += SLOW_OPERATION;
        p->writes |= !is_parameter_or_local(LLVMGetOperand(call, 0));
    } else if (!starts_with(name, "llvm.")) {
        p->weight += UNBOUNDED;
        p->writes = true;
    } else {
        p->weight += is_library_math(call)            ? 4 * SLOW_OPERATION
                     : starts_with(name, "llvm.sqrt") ? SLOW_OPERATION
                                                      : 1;
    }
}

static void profile_function(const gpu_program *program, LLVMValueRef f, profile *p) {
    EACH_INSTRUCTION(i, f) {
        const LLVMOpcode opcode = LLVMGetInstructionOpcode(i);
        if (opcode == LLVMCall) {
            profile_call(i, p);
        } else if (opcode == LLVMLoad || opcode == LLVMStore) {
            if (is_parameter_or_local(LLVMGetOperand(i, opcode == LLVMStore))) continue;
            const uint64_t size = LLVMStoreSizeOfType(
                program->layout, LLVMTypeOf(opcode == LLVMLoad ? i : LLVMGetOperand(i, 0)));
            if (size > p->widest_access) p->widest_access = size;
            p->writes |= opcode == LLVMStore;
            p->stores += opcode == LLVMStore;
            p->weight += 2;
        } else if (opcode == LLVMFDiv || opcode == LLVMFRem || opcode == LLVMSDiv ||
                   opcode == LLVMUDiv || opcode == LLVMSRem || opcode == LLVMURem) {
            p->weight += SLOW_OPERATION;
        } else if (opcode != LLVMGetElementPtr) {
            p->writes |= opcode == LLVMAtomicRMW || opcode == LLVMAtomicCmpXchg;
            p->weight += p->weight < UNBOUNDED && LLVMIsATerminatorInst(i) && branches_back(i)
                             ? UNBOUNDED
                             : 1;
        }
    }
}

/* An odd number, so that the threads' stretches of shared memory start in different banks. */
static uint32_t scan_items(uint64_t value_size, uint64_t weight) {
    uint64_t items = SCAN_BYTES / value_size;
    if (items > MOST_SCAN_ITEMS) items = MOST_SCAN_ITEMS;
    if (items > SCAN_BUDGET / weight) items = SCAN_BUDGET / weight;
    return items < 3 ? 1 : (uint32_t)(items - 1) | 1;
}

/* Enough items to keep memory busy, which takes more if they are narrow or nothing is stored. */
static uint32_t loop_items(bool reduces, bool is_box, uint64_t value_size, profile p) {
    uint32_t items = (reduces ? 8 : 4) * (is_box ? 2 : 1);
    /* A large value is in shared memory, where a box's second copy of it would not fit. */
    if (weft_value_is_large(value_size) && is_box) return 1;
    const uint64_t registers = weft_value_is_large(value_size) ? 0 : value_size / 4;
    for (uint64_t width = 4; p.widest_access && p.widest_access <= width && items < WEFT_MOST_ITEMS;
         width /= 2)
        items *= 2;
    while (items > 1 && (items * (p.weight + registers) > BATCH_BUDGET ||
                         items * p.stores > MOST_DELAYED_STORES))
        items /= 2;
    return items;
}

void weigh_kernel(const gpu_program *program, kernel *k) {
    const uint64_t pattern = BODY_NUMBER(program, k, pattern),
                   value_size = BODY_NUMBER(program, k, value_size);
    profile p = {.weight = 1};
    profile_function(program, BODY_FUNCTION(program, k, call), &p);
    if (pattern == WEFT_PATTERN_SCAN)
        profile_function(program, BODY_FUNCTION(program, k, join), &p);
    k->writes = p.writes;
    const bool reduces = pattern == WEFT_PATTERN_REDUCE, is_box = BODY_NUMBER(program, k, rank) > 1;
    k->items = pattern == WEFT_PATTERN_SCAN ? scan_items(value_size, p.weight)
                                            : loop_items(reduces, is_box, value_size, p);
    k->threads = weft_group_size((weft_pattern)pattern, value_size);
    k->shared_bytes = (uint32_t)weft_shared_bytes((weft_pattern)pattern, value_size,
                                                  BODY_NUMBER(program, k, value_align), k->items);
    /*
     * Told how many groups must fit, ptxas spends all their registers on loads in flight. Too few
     * would spill, so a heavy body is left alone, and a reduction that holds more gets twice as
     * many.
     */
    k->groups = k->items < 4 ? 0 : reduces && (is_box || value_size > 16) ? 2 : 4;
}

/* Profilers show this name, and PTX allows only ASCII in it. */
static const char *entry_name(const kernel *k, size_t number) {
    char *name = text_of("%s$%zu", k->name, number);
    for (char *c = name; *c; c++)
        if (!isascii(*c)) *c = 'u';
    return name;
}

static void pass_by_value(LLVMValueRef entry, unsigned parameter, uint64_t size,
                          uint64_t alignment) {
    LLVMContextRef context = LLVMGetGlobalContext();
    LLVMAddAttributeAtIndex(entry, parameter + 1,
                            LLVMCreateTypeAttribute(context, attribute_kind("byval"),
                                                    LLVMArrayType2(LLVMInt8Type(), size)));
    LLVMAddAttributeAtIndex(entry, parameter + 1,
                            LLVMCreateEnumAttribute(context, attribute_kind("align"), alignment));
}

static void annotate(const gpu_program *program, LLVMValueRef entry, const char *key,
                     LLVMValueRef value) {
    LLVMValueRef note[] = {entry, LLVMMDString(key, (unsigned)strlen(key)), value};
    LLVMAddNamedMetadataOperand(program->module, "nvvm.annotations",
                                LLVMMDNode(note, COUNT_OF(note)));
}

/* Keeps registers few enough for this many groups to share a multiprocessor. */
static void require_groups(const gpu_program *program, LLVMValueRef entry, const kernel *k) {
    annotate(program, entry, "maxntidx", LLVMConstInt(LLVMInt32Type(), k->threads, false));
    annotate(program, entry, "minctasm", LLVMConstInt(LLVMInt32Type(), k->groups, false));
}

/* Lets a kernel take its parameters' addresses without copying them to every thread's stack. */
static void declare_parameters_constant(const gpu_program *program, LLVMValueRef entry) {
    LLVMValueRef numbers[3];
    for (unsigned k = 0; k < LLVMCountParams(entry); k++)
        numbers[k] = LLVMConstInt(LLVMInt32Type(), k + 1, false);
    annotate(program, entry, "grid_constant", LLVMMDNode(numbers, LLVMCountParams(entry)));
}

void build_entry(const gpu_program *program, kernel *k, size_t number) {
    static const char *const patterns[] = {[WEFT_PATTERN_FOR] = "weft_gpu_for",
                                           [WEFT_PATTERN_REDUCE] = "weft_gpu_reduce",
                                           [WEFT_PATTERN_SCAN] = "weft_gpu_scan"};
    enum { MOST_PARAMETER_BYTES = 32764 };
    const uint64_t pattern = BODY_NUMBER(program, k, pattern),
                   size = BODY_NUMBER(program, k, arguments_size);
    const uint64_t room = MOST_PARAMETER_BYTES - sizeof(weft_gpu_launch) - WEFT_MAX_VALUE_BYTES;
    if (size > room / 1000 * 1000)
        die("the arguments of kernel \"%s\" take %zu bytes, and a GPU takes %zu; pass the large "
            "ones by pointer",
            k->name, (size_t)size, (size_t)(room / 1000 * 1000));

    const bool has_start = pattern == WEFT_PATTERN_SCAN;
    LLVMTypeRef pointer = LLVMPointerTypeInContext(LLVMGetGlobalContext(), 0);
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidType(), (LLVMTypeRef[]){pointer, pointer, pointer},
                                        has_start ? 3 : 2, false);
    LLVMValueRef entry = LLVMAddFunction(program->module, entry_name(k, number), type);
    LLVMSetFunctionCallConv(entry, LLVMPTXKernelCallConv);
    pass_by_value(entry, 0,
                  offsetof(weft_gpu_launch, axis) +
                      BODY_NUMBER(program, k, rank) * sizeof(weft_axis),
                  _Alignof(weft_gpu_launch));
    pass_by_value(entry, 1, size, BODY_NUMBER(program, k, arguments_align));
    if (has_start)
        pass_by_value(entry, 2, BODY_NUMBER(program, k, value_size),
                      BODY_NUMBER(program, k, value_align));
    declare_parameters_constant(program, entry);
    if (k->groups) require_groups(program, entry, k);

    LLVMValueRef arguments[] = {LLVMGetNamedGlobal(program->module, k->symbol),
                                LLVMConstInt(LLVMInt32Type(), k->items, false),
                                LLVMGetParam(entry, 0), LLVMGetParam(entry, 1),
                                has_start ? LLVMGetParam(entry, 2) : LLVMConstNull(pointer)};
    LLVMBuilderRef builder = build_at_end(LLVMAppendBasicBlock(entry, ""));
    build_call(builder, patterns[pattern], LLVMVoidType(), arguments, COUNT_OF(arguments));
    LLVMBuildRetVoid(builder);
    k->symbol = text_of("%s", name_of(entry));
}

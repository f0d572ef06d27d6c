/* Gives each kernel a launch shape that suits its body. */
#include "lower/lower.h"

#include <launch.h>

enum {
    SLOW_OPERATION = 20, /* a division or a root, in plain instructions */
    UNBOUNDED = 1 << 20, /* a loop or a call */
    BATCH_BUDGET = 480,  /* instructions, beyond which more items at once only cost registers */
    SCAN_BUDGET = 1200,
    SCAN_BYTES = 188, /* per thread: the most that fits in the 48 KiB which any group may have */
    MOST_SCAN_ITEMS = 47,
    MOST_SCATTER_ITEMS = 4, /* each has its own copy of an atomic */
    SELECTION_BYTES = 176,
    MOST_SELECTION_ITEMS = 32,
    LARGE_SCAN_ITEMS = 16,    /* in a loop, to spread the cost of a large value's joins */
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
    if (is_listed(name, "llvm.mem* weft_gpu_exact_add weft_gpu_scatter_add")) {
        p->weight += SLOW_OPERATION;
        p->writes |= !is_parameter_or_local(LLVMGetOperand(call, 0));
    } else if (is_listed(name, "weft_gpu_barrier* weft_gpu_shuffle* weft_gpu_vote weft_gpu_thread "
                               "weft_gpu_wave_size weft_gpu_shared")) {
        p->weight += UNBOUNDED;
    } else if (!starts_with(name, "llvm.")) {
        p->weight += UNBOUNDED;
        p->writes = true;
    } else {
        p->weight += is_library_math(call)            ? 4 * SLOW_OPERATION
                     : starts_with(name, "llvm.sqrt") ? SLOW_OPERATION
                                                      : 1;
    }
}

static bool ends_in_a_fault(LLVMValueRef i) {
    return LLVMIsAUnreachableInst(LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(i)));
}

/* A selector finds its item through the parameter that others have for a partial result. */
static bool is_selected_item(LLVMValueRef f, LLVMValueRef i) {
    LLVMValueRef base = LLVMIsALoadInst(i) ? base_of(LLVMGetOperand(i, 0)) : NULL;
    return base && LLVMIsALoadInst(base) && LLVMCountParams(f) > 2 &&
           LLVMGetOperand(base, 0) == LLVMGetParam(f, 2);
}

static void profile_function(const gpu_program *program, LLVMValueRef f, profile *p) {
    EACH_INSTRUCTION(i, f) {
        const LLVMOpcode opcode = LLVMGetInstructionOpcode(i);
        if (is_early_check(i) || ends_in_a_fault(i)) continue;
        if (opcode == LLVMCall) {
            profile_call(i, p);
        } else if (opcode == LLVMLoad || opcode == LLVMStore) {
            if (is_parameter_or_local(LLVMGetOperand(i, opcode == LLVMStore))) continue;
            const uint64_t size = LLVMStoreSizeOfType(
                program->layout, LLVMTypeOf(opcode == LLVMLoad ? i : LLVMGetOperand(i, 0)));
            if (size > p->widest_access && !is_selected_item(f, i)) p->widest_access = size;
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
    if (weft_value_is_large(value_size)) return LARGE_SCAN_ITEMS;
    uint64_t items = SCAN_BYTES / value_size;
    if (items > MOST_SCAN_ITEMS) items = MOST_SCAN_ITEMS;
    if (items > SCAN_BUDGET / weight) items = SCAN_BUDGET / weight;
    return items < 3 ? 1 : (uint32_t)(items - 1) | 1;
}

/* As many as a thread can hold in registers, with a bit for each. */
static uint32_t selection_items(uint64_t item_size, profile p) {
    /* A selector's own loads take registers too. */
    uint64_t items =
        SELECTION_BYTES / ((item_size < 4 ? 4 : item_size) + (p.widest_access ? 4 : 0));
    if (items > MOST_SELECTION_ITEMS) items = MOST_SELECTION_ITEMS;
    if (items > SCAN_BUDGET / p.weight) items = SCAN_BUDGET / p.weight;
    return items ? (uint32_t)items : 1;
}

/* Enough items to keep memory busy, which takes more if they are narrow or nothing is stored. */
static uint32_t loop_items(bool reduces, bool is_box, uint64_t value_size, profile p) {
    /* A large value is in shared memory, where a box's second copy of it would not fit. */
    if (weft_value_is_large(value_size) && is_box) return 1;
    const uint64_t registers = weft_value_is_large(value_size) ? 0 : value_size / 4;
    uint32_t items = (reduces ? 8 : 4) * (is_box ? 2 : 1);
    for (uint64_t width = 4; p.widest_access && p.widest_access <= width && items < WEFT_MOST_ITEMS;
         width /= 2)
        items *= 2;
    while (items > 1 && (items * (p.weight + registers) > BATCH_BUDGET ||
                         items * p.stores > MOST_DELAYED_STORES))
        items /= 2;
    return items;
}

static void take_bound(LLVMValueRef body, kernel *k) {
    EACH_INSTRUCTION(i, body) {
        if (!is_listed(callee_name(i), "weft_gpu_must_fit")) continue;
        k->groups = (uint32_t)LLVMConstIntGetZExtValue(LLVMGetOperand(i, 0));
        k->team_size = (uint32_t)LLVMConstIntGetZExtValue(LLVMGetOperand(i, 1));
        LLVMInstructionEraseFromParent(i);
    }
}

void weigh_kernel(const gpu_program *program, kernel *k) {
    const bool has_intake = BODY_NUMBER(program, k, has_intake);
    const uint64_t pattern = BODY_NUMBER(program, k, pattern),
                   value_size = has_intake ? sizeof(double) : BODY_NUMBER(program, k, value_size);
    profile p = {.weight = 1};
    take_bound(BODY_FUNCTION(program, k, call), k);
    profile_function(program, BODY_FUNCTION(program, k, call), &p);
    if (pattern == WEFT_PATTERN_SCAN)
        profile_function(program, BODY_FUNCTION(program, k, join), &p);
    k->writes = p.writes || pattern == WEFT_PATTERN_SELECT;
    if (BODY_NUMBER(program, k, is_team)) return; /* its league gives its shape */
    const bool reduces = pattern == WEFT_PATTERN_REDUCE, is_box = BODY_NUMBER(program, k, rank) > 1;
    k->items = pattern == WEFT_PATTERN_SCAN ? scan_items(value_size, p.weight)
               : pattern == WEFT_PATTERN_SELECT
                   ? selection_items(BODY_NUMBER(program, k, item_size), p)
                   : loop_items(reduces, is_box, value_size, p);
    if (pattern == WEFT_PATTERN_SCATTER && k->items > MOST_SCATTER_ITEMS)
        k->items = MOST_SCATTER_ITEMS;
    k->threads = weft_group_size((weft_pattern)pattern, value_size);
    k->shared_bytes = (uint32_t)weft_shared_bytes((weft_pattern)pattern, value_size,
                                                  BODY_NUMBER(program, k, value_align), k->items);
    if (has_intake) k->shared_bytes = WEFT_SHARED_HEADER + sizeof(weft_exact);
    if (k->context.is_shared && !k->shared_bytes) k->shared_bytes = WEFT_SHARED_HEADER;
    /*
     * Told how many groups must fit, ptxas spends all their registers on loads in flight. Too few
     * would spill, so a heavy body is left alone, and a reduction that holds more gets more.
     */
    k->groups = k->items < 4 ? 0 : reduces && (is_box || value_size > 16) ? 2 : 4;
    k->is_heavy = !k->groups && k->threads == WEFT_GROUP_SIZE && p.weight > BATCH_BUDGET;
}

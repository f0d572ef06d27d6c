/* weft_atomic_add and its kin on a GPU. Lanes with the same object join their operands first. */
#include "crowd.h"

static bool hardware_has(weft_object o, const weft_step *step) {
    return (o.size == 4 || o.size == 8) && step->kind != WEFT_COMPLEX &&
           (step->operation < WEFT_MUL || (step->kind != WEFT_REAL && step->operation > WEFT_MUL));
}

#define AS(type, word, builtin) \
    __builtin_bit_cast(word,    \
                       builtin((type *)o.address, __builtin_bit_cast(type, (word)operand), order))
#define BY_SIZE(narrow, wide, builtin) \
    (o.size == 4 ? AS(narrow, uint32_t, builtin) : AS(wide, uint64_t, builtin))

static uint64_t in_hardware(weft_object o, const weft_step *step, uint64_t operand,
                            weft_order order) {
    if (weft_is_bitwise_or_sum(step)) return weft_word_modify(o, step->operation, operand, order);
    if (step->kind == WEFT_REAL)
        return step->operation == WEFT_ADD ? BY_SIZE(float, double, __atomic_fetch_add)
                                           : BY_SIZE(float, double, __atomic_fetch_sub);
    if (step->kind == WEFT_SIGNED)
        return step->operation == WEFT_MIN ? BY_SIZE(int32_t, int64_t, __atomic_fetch_min)
                                           : BY_SIZE(int32_t, int64_t, __atomic_fetch_max);
    return step->operation == WEFT_MIN ? BY_SIZE(uint32_t, uint64_t, __atomic_fetch_min)
                                       : BY_SIZE(uint32_t, uint64_t, __atomic_fetch_max);
}

static uint64_t result_of(weft_apply *apply, weft_operation operation, uint64_t a, uint64_t b) {
    apply(&a, &(weft_step){.operation = operation, .operand = &b});
    return a;
}

/* The join of this lane's operand with those of its peers below. Each round doubles the reach. */
static uint64_t scan_peers(weft_crowd crowd, size_t size, weft_apply *apply,
                           weft_operation operation, uint64_t operand) {
    const weft_operation join = operation == WEFT_SUB ? WEFT_ADD : operation;
    const uint32_t own = weft_lane();
    for (uint32_t link = weft_previous_in(crowd.peers); weft_any(crowd, link != own);) {
        const uint64_t lower = weft_shuffle_word(crowd, operand, size, link);
        const uint32_t next = weft_gpu_shuffle_among(link, link, crowd.lanes);
        if (link != own) operand = result_of(apply, join, lower, operand);
        link = next == link ? own : next;
    }
    return operand;
}

static void modify_word(weft_object o, weft_apply *apply, const weft_step *step, void *old,
                        weft_order order) {
    const weft_crowd crowd = weft_crowd_at(o.address, weft_may_combine(order));
    uint64_t operand = weft_word_from(step->operand, o.size), seen = 0;
    bool is_last = true;
    if (crowd.has_peers) {
        operand = scan_peers(crowd, o.size, apply, step->operation, operand);
        is_last = weft_lane() == weft_highest(crowd.peers);
    }
    if (is_last) seen = in_hardware(o, step, operand, order);
    if (old && crowd.has_peers) {
        seen = weft_shuffle_word(crowd, seen, o.size, weft_highest(crowd.peers));
        operand = weft_shuffle_word(crowd, operand, o.size, weft_previous_in(crowd.peers));
        if (weft_below(crowd.peers)) seen = result_of(apply, step->operation, seen, operand);
    }
    weft_word_to(old, o.size, seen);
}

static void modify_part(weft_object o, const weft_step *step, size_t part, weft_order order) {
    const size_t size = o.size / 2;
    modify_word((weft_object){(char *)o.address + part * size, size, size},
                size == 4 ? weft_step_f32 : weft_step_f64,
                &(weft_step){step->operation, (const char *)step->operand + part * size, WEFT_REAL},
                NULL, order);
}

void weft_gpu_modify(const weft_object *object, weft_apply *apply, const weft_step *step, void *old,
                     weft_order order) {
    if (step->kind == WEFT_COMPLEX && step->operation < WEFT_MUL && !old) {
        modify_part(*object, step, 0, order);
        modify_part(*object, step, 1, order);
    } else if (hardware_has(*object, step)) {
        modify_word(*object, apply, step, old, order);
    } else {
        weft_gpu_update(object, apply, step, old, order);
    }
}

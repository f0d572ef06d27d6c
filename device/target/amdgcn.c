/* The primitives, for AMD GPUs. weftcc defines weft_gpu_wave_size, which depends on the model. */
#include "primitives.h"

uint32_t weft_gpu_thread(void) { return __builtin_amdgcn_workitem_id_x(); }
uint32_t weft_gpu_group(void) { return __builtin_amdgcn_workgroup_id_x(); }

/* The first hidden argument, in version 5 of the code object format. */
uint32_t weft_gpu_groups(void) {
    return *(const __attribute__((address_space(4))) uint32_t *)__builtin_amdgcn_implicitarg_ptr();
}

void weft_gpu_barrier(void) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

/* A wave's lanes run in lockstep, so those that are here are all that matter. */
void weft_gpu_barrier_among(weft_lane_set lanes WEFT_UNUSED) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

uint32_t weft_gpu_shuffle_among(uint32_t value, uint32_t lane, weft_lane_set lanes WEFT_UNUSED) {
    const uint32_t byte = lane % weft_gpu_wave_size() * sizeof value;
    return (uint32_t)__builtin_amdgcn_ds_bpermute((int)byte, (int)value);
}

/* LLVM widens the ballot of a wave of 32. */
weft_lane_set weft_gpu_lanes_here(void) { return __builtin_amdgcn_ballot_w64(true); }
bool weft_gpu_any_in_step(bool condition) { return __builtin_amdgcn_ballot_w64(condition) != 0; }

weft_lane_set weft_gpu_vote(bool condition, weft_lane_set lanes) {
    return __builtin_amdgcn_ballot_w64(condition) & lanes;
}

/* One round for each distinct key. */
weft_lane_set weft_gpu_match(uint32_t key, weft_lane_set lanes) {
    weft_lane_set peers = 0;
    for (weft_lane_set same; lanes; lanes &= ~same) {
        const bool is_mine =
            (int)key == __builtin_amdgcn_readlane((int)key, __builtin_ctzll(lanes));
        same = weft_gpu_vote(is_mine, lanes);
        if (is_mine) peers = same;
    }
    return peers;
}

weft_lane_set weft_gpu_match_byte(uint32_t byte) {
    weft_lane_set peers = weft_gpu_lanes_here();
    for (uint32_t bit = 1; bit < 256; bit *= 2)
        peers &= __builtin_amdgcn_ballot_w64(byte & bit) ^ (byte & bit ? 0 : ~0ULL);
    return peers;
}

/* The instruction takes only a constant, in units of 64 cycles. */
void weft_gpu_pause(uint32_t nanoseconds) {
    for (uint32_t slept = 0; slept < nanoseconds; slept += 128) __builtin_amdgcn_s_sleep(3);
}

uint32_t weft_gpu_seat(uint32_t per_processor WEFT_UNUSED) {
    return weft_gpu_group() * __builtin_amdgcn_workgroup_size_x() + weft_gpu_thread();
}

uint32_t weft_gpu_stack_depth(void) {
    char here;
    return (uintptr_t)&here % (1ULL << 32); /* the low half of a flat address is the stack's own */
}

bool weft_gpu_is_on_stack(const void *pointer) {
    return __builtin_amdgcn_is_private((const __attribute__((address_space(0))) void *)pointer);
}

extern __attribute__((address_space(3), aligned(64))) char weft_gpu_shared_bytes[];
void *weft_gpu_shared(void) { return (void *)weft_gpu_shared_bytes; }

bool weft_gpu_is_shared(const void *pointer) {
    return __builtin_amdgcn_is_shared((const __attribute__((address_space(0))) void *)pointer);
}

weft_word_pair weft_gpu_load(const uint64_t *words) {
    return (weft_word_pair){
        __scoped_atomic_load_n(words, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE),
        __scoped_atomic_load_n(words + 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)};
}

void weft_gpu_store(uint64_t *words, uint64_t first, uint64_t second) {
    __scoped_atomic_store_n(words, first, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
    __scoped_atomic_store_n(words + 1, second, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

uint64_t weft_gpu_fetch_add(uint64_t *word, uint64_t value) {
    return __scoped_atomic_fetch_add(word, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

void weft_gpu_fence_device(void) { __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "agent"); }

void weft_gpu_store_to_host(uint64_t *words, uint64_t first, uint64_t second) {
    __atomic_store_n(words, first, __ATOMIC_RELAXED);
    __atomic_store_n(words + 1, second, __ATOMIC_RELAXED);
}

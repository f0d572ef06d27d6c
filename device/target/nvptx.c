/* The primitives, for NVIDIA GPUs from sm_70. */
#include "primitives.h"

enum { WAVE_SIZE = 32 };

uint32_t weft_gpu_thread(void) { return (uint32_t)__nvvm_read_ptx_sreg_tid_x(); }
uint32_t weft_gpu_group(void) { return (uint32_t)__nvvm_read_ptx_sreg_ctaid_x(); }
uint32_t weft_gpu_groups(void) { return (uint32_t)__nvvm_read_ptx_sreg_nctaid_x(); }
uint32_t weft_gpu_wave_size(void) { return WAVE_SIZE; }

void weft_gpu_barrier(void) { __syncthreads(); }

weft_lane_set weft_gpu_lanes_here(void) { return __nvvm_activemask(); }
void weft_gpu_barrier_among(weft_lane_set lanes) { __nvvm_bar_warp_sync((uint32_t)lanes); }

uint32_t weft_gpu_shuffle_among(uint32_t value, uint32_t lane, weft_lane_set lanes) {
    return (uint32_t)__nvvm_shfl_sync_idx_i32((uint32_t)lanes, (int)value, (int)lane,
                                              WAVE_SIZE - 1);
}

weft_lane_set weft_gpu_vote(bool condition, weft_lane_set lanes) {
    return __nvvm_vote_ballot_sync((uint32_t)lanes, condition);
}

weft_lane_set weft_gpu_match(uint32_t key, weft_lane_set lanes) {
    return __nvvm_match_any_sync_i32((uint32_t)lanes, key);
}

/* A vote on each bit. From C, LLVM makes twice the instructions. */
weft_lane_set weft_gpu_match_byte(uint32_t byte) {
    uint32_t peers = ~0U, alike;
#pragma clang loop unroll(full)
    for (uint32_t bit = 1; bit < 256; bit *= 2) {
        __asm__ volatile("{.reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0;"
                         " vote.sync.ballot.b32 %0, set, -1; @!set not.b32 %0, %0;}"
                         : "=r"(alike)
                         : "r"(byte), "r"(bit));
        peers &= alike;
    }
    return peers;
}

bool weft_gpu_any_in_step(bool condition) { return condition; } /* lanes are scheduled apart */

void weft_gpu_pause(uint32_t nanoseconds) {
    __asm__ volatile("nanosleep.u32 %0;" : : "r"(nanoseconds));
}

uint32_t weft_gpu_seat(uint32_t per_processor) {
    return (uint32_t)__nvvm_read_ptx_sreg_smid() * per_processor +
           (uint32_t)__nvvm_read_ptx_sreg_warpid() * WAVE_SIZE + weft_gpu_thread() % WAVE_SIZE;
}

uint32_t weft_gpu_stack_depth(void) {
    char here;
    return -(uint32_t)(uintptr_t)&here;
}

bool weft_gpu_is_on_stack(const void *pointer) { return __nvvm_isspacep_local(pointer); }

extern __attribute__((address_space(3), aligned(64))) char weft_gpu_shared_bytes[];
void *weft_gpu_shared(void) { return (void *)weft_gpu_shared_bytes; }

bool weft_gpu_is_shared(const void *pointer) { return __nvvm_isspacep_shared(pointer); }

weft_word_pair weft_gpu_load(const uint64_t *words) {
    uint64_t first, second;
    __asm__ volatile("ld.relaxed.gpu.global.v2.b64 {%0, %1}, [%2];"
                     : "=l"(first), "=l"(second)
                     : "l"(words)
                     : "memory");
    return (weft_word_pair){first, second};
}

void weft_gpu_store(uint64_t *words, uint64_t first, uint64_t second) {
    __asm__ volatile("st.relaxed.gpu.global.v2.b64 [%0], {%1, %2};"
                     :
                     : "l"(words), "l"(first), "l"(second)
                     : "memory");
}

uint64_t weft_gpu_fetch_add(uint64_t *word, uint64_t value) {
    __asm__ volatile("atom.relaxed.gpu.global.add.u64 %0, [%1], %0;"
                     : "+l"(value)
                     : "l"(word)
                     : "memory");
    return value;
}

void weft_gpu_fence_device(void) { __asm__ volatile("fence.acq_rel.gpu;" : : : "memory"); }

void weft_gpu_store_to_host(uint64_t *words, uint64_t first, uint64_t second) {
    __asm__ volatile("st.relaxed.sys.global.v2.b64 [%0], {%1, %2};"
                     :
                     : "l"(words), "l"(first), "l"(second)
                     : "memory");
}

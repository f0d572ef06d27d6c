/* The primitives, for NVIDIA GPUs from sm_70. */
#include "primitives.h"

enum { WAVE_SIZE = 32 };

uint32_t weft_gpu_thread(void) { return (uint32_t)__nvvm_read_ptx_sreg_tid_x(); }
uint32_t weft_gpu_group(void) { return (uint32_t)__nvvm_read_ptx_sreg_ctaid_x(); }
uint32_t weft_gpu_groups(void) { return (uint32_t)__nvvm_read_ptx_sreg_nctaid_x(); }
uint32_t weft_gpu_wave_size(void) { return WAVE_SIZE; }

void weft_gpu_barrier(void) { __syncthreads(); }

static uint32_t mask_of(uint32_t first, uint32_t count) {
    return ~0U >> (WAVE_SIZE - count) << first;
}

void weft_gpu_barrier_among(uint32_t first, uint32_t count) {
    __nvvm_bar_warp_sync(mask_of(first, count));
}

uint32_t weft_gpu_shuffle_among(uint32_t value, uint32_t lane, uint32_t first, uint32_t count) {
    return (uint32_t)__nvvm_shfl_sync_idx_i32(mask_of(first, count), (int)value, (int)lane,
                                              WAVE_SIZE - 1);
}

bool weft_gpu_any_in_step(bool condition) { return condition; } /* lanes are scheduled apart */
void weft_gpu_pause(void) { __asm__ volatile("nanosleep.u32 20000;"); }

uint32_t weft_gpu_stack_depth(void) {
    char here;
    return -(uint32_t)(uintptr_t)&here;
}

bool weft_gpu_is_on_stack(const void *pointer) { return __nvvm_isspacep_local(pointer); }

extern __attribute__((address_space(3), aligned(64))) char weft_gpu_shared_bytes[];
void *weft_gpu_shared(void) { return (void *)weft_gpu_shared_bytes; }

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

void weft_gpu_store_to_host(uint64_t *words, uint64_t first, uint64_t second) {
    __asm__ volatile("st.relaxed.sys.global.v2.b64 [%0], {%1, %2};"
                     :
                     : "l"(words), "l"(first), "l"(second)
                     : "memory");
}

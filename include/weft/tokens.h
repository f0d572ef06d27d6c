/* Unique tokens: numbers that no two running threads hold at once, to index private scratch by. */
#ifndef WEFT_TOKENS_H
#define WEFT_TOKENS_H

#include <weft/atomic.h>
#include <weft/policy.h>

/** A pool, which kernels take by value. */
typedef struct {
    int count; /**< tokens go from 0 to count - 1 */
    int per_processor, spacing;
    uint32_t *taken;
} weft_tokens;

/**
 * A pool with a token for every thread that the policy can run at once. `team_size` is that of the
 * largest team that keeps tokens across a barrier, or 1. After an error its count is 0.
 */
WEFT_API weft_tokens weft_tokens_new(weft_policy policy, int team_size);

/** Safe while kernels still use the pool. */
WEFT_API weft_status weft_tokens_free(weft_tokens tokens);

/* A number that few other running threads have. */
uint32_t weft_gpu_seat(uint32_t per_processor);
WEFT_API uint32_t weft_cpu_seat(uint32_t per_processor);

/* A GPU's own orders would also wait for the host, which takes several times as long. */
void weft_gpu_fence_device(void);
#ifdef WEFT_DEVICE_PASS
#define WEFT_TOKEN_ORDER(order) __ATOMIC_RELAXED
#define WEFT_TOKEN_FENCE weft_gpu_fence_device()
#else
#define WEFT_TOKEN_ORDER(order) order
#define WEFT_TOKEN_FENCE (void)0
#endif

/** Takes a token, and sees all that its last holder wrote. A thread may hold one at a time. */
WEFT_INLINE int weft_token_acquire(weft_tokens tokens) {
    enum { PRIME_STEP = 16777259, SWEEPS = 4, FEWEST_TRIES = 1 << 20 };
    uint32_t token = WEFT_ON_THIS_SIDE(seat)((uint32_t)tokens.per_processor);
    for (int tries = tokens.count ? SWEEPS * tokens.count + FEWEST_TRIES : 0; tries > 0; tries--) {
        token %= (uint32_t)tokens.count;
        if (!__atomic_exchange_n(tokens.taken + (size_t)token * (size_t)tokens.spacing, 1,
                                 WEFT_TOKEN_ORDER(__ATOMIC_ACQUIRE))) {
            WEFT_TOKEN_FENCE;
            return (int)token;
        }
        token += PRIME_STEP;
    }
    WEFT_STOP("all %d tokens of a pool are taken; release each, and give weft_tokens_new the "
              "policy and the team size of the launch",
              tokens.count);
}

WEFT_INLINE void weft_token_release(weft_tokens tokens, int token) {
    if ((unsigned)token >= (unsigned)tokens.count)
        WEFT_STOP("cannot release token %d, since its pool has only %d", token, tokens.count);
    WEFT_TOKEN_FENCE;
    __atomic_store_n(tokens.taken + (size_t)token * (size_t)tokens.spacing, 0,
                     WEFT_TOKEN_ORDER(__ATOMIC_RELEASE));
}

#endif

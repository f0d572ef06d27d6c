#include "base/arithmetic.h"
#include "base/error.h"
#include "core/transfer.h"

#include <inttypes.h>
#include <string.h>
#include <weft/kernel.h>

enum { WORD_BYTES = 16, LARGEST_REPEAT = 16 << 20 };

typedef uint64_t word __attribute__((vector_size(WORD_BYTES), may_alias));

typedef union {
    unsigned char byte[WORD_BYTES];
    uint64_t half[2]; /* little-endian, like every GPU */
} word_bytes;

/* The items past the words are the bytes on either side of them, so that one launch does it all. */
WEFT_FOR(fill, (i), (unsigned char *, to), (int64_t, head), (int64_t, words),
         (word_bytes, pattern)) {
    if (i < words) {
        ((word *)(to + head))[i] = (word){pattern.half[0], pattern.half[1]};
        return;
    }
    unsigned char *edge = to + (i - words < head ? i - words : i - words + words * WORD_BYTES);
    const unsigned place = (uintptr_t)edge % WORD_BYTES;
    *edge = (unsigned char)((place < 8 ? pattern.half[0] : pattern.half[1]) >> place % 8 * 8);
}

/* Whether copies of the value, end to end, make every word alike. */
static bool repeats_in_words(const unsigned char *value, size_t size) {
    const size_t period = (size_t)weft_min((int64_t)(size & -size), WORD_BYTES);
    return !memcmp(value, value + period, size - period);
}

static weft_status fill_with_words(weft_policy policy, unsigned char *to, int64_t bytes,
                                   const unsigned char *value, size_t size) {
    word_bytes pattern;
    for (size_t k = 0; k < WORD_BYTES; k++)
        pattern.byte[((uintptr_t)to + k) % WORD_BYTES] = value[k % size];
    const int64_t head = weft_min(bytes, (int64_t)(-(uintptr_t)to % WORD_BYTES));
    const int64_t words = (bytes - head) / WORD_BYTES, edges = bytes - words * WORD_BYTES;
    return weft_for(policy, weft_range(words + edges), fill, to, head, words, pattern);
}

/* Doubles what is filled, until the source would no longer stay in the cache. */
static weft_status fill_with_copies(weft_policy policy, unsigned char *to, int64_t bytes,
                                    const void *value, size_t size) {
    weft_status status = weft_copy(policy, to, value, size);
    for (int64_t done = (int64_t)size, source = done, piece; done < bytes && !status;
         done += piece) {
        if (done <= LARGEST_REPEAT) source = done;
        piece = weft_min(source, bytes - done);
        status = weft_copy(policy, to + done, to, (size_t)piece);
    }
    return status;
}

weft_status weft_fill_bytes(weft_policy policy, void *to, int64_t count, const void *value,
                            size_t size) {
    int64_t bytes = 0;
    weft_mover mover;
    weft_status status = WEFT_OK;
    if (count < 0 || __builtin_mul_overflow(count, size, &bytes))
        status = weft_fail(WEFT_BAD_ARGUMENT,
                           "the count is negative or too large; check how it is computed");
    else if (bytes == 0) return WEFT_OK;
    else if (!value) status = weft_fail(WEFT_BAD_ARGUMENT, "the value is NULL; pass its address");
    else status = weft_mover_for(policy, to, to, (size_t)bytes, &mover);
    if (status) {
        if (status != WEFT_DEVICE_FAULT)
            weft_error_prepend("cannot fill %" PRId64 " elements of %zu bytes: ", count, size);
        return weft_report(status);
    }
    status = repeats_in_words(value, size) ? fill_with_words(mover.policy, to, bytes, value, size)
                                           : fill_with_copies(mover.policy, to, bytes, value, size);
    return status || !mover.must_wait ? status : weft_fence(mover.policy);
}

#include "base/fiber.h"

#include <stdatomic.h>
#include <sys/mman.h>

/* The switch pushes the registers that a call must keep, and pops another stack's. */
// clang-format off
#if defined(__x86_64__)
enum { SAVED_WORDS = 8, RETURN_WORD = 6 }; /* the last aligns the stack as a call would */
#define SWITCH                                                      \
    "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n" \
    "mov %rsp, (%rdi); mov %rsi, %rsp\n"                            \
    "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"  \
    "ret\n"
#elif defined(__aarch64__)
enum { SAVED_WORDS = 20, RETURN_WORD = 11 };
#define PAIRS(op)                                                                     \
    op " x19, x20, [sp]\n"       op " x21, x22, [sp, 16]\n"  op " x23, x24, [sp, 32]\n"  \
    op " x25, x26, [sp, 48]\n"   op " x27, x28, [sp, 64]\n"  op " x29, x30, [sp, 80]\n"  \
    op " d8, d9, [sp, 96]\n"     op " d10, d11, [sp, 112]\n" op " d12, d13, [sp, 128]\n" \
    op " d14, d15, [sp, 144]\n"
#define SWITCH                                                  \
    "sub sp, sp, 160\n" PAIRS("stp")                            \
    "mov x2, sp\n str x2, [x0]\n mov sp, x1\n" PAIRS("ldp")     \
    "add sp, sp, 160\n ret\n"
#else
#error "Weft runs on x86-64 and AArch64"
#endif

__asm__(".pushsection .text\n.p2align 4\n.globl weft_fiber_switch\n.hidden weft_fiber_switch\n"
        ".type weft_fiber_switch, %function\nweft_fiber_switch:\n" SWITCH
        ".size weft_fiber_switch, . - weft_fiber_switch\n.popsection");
// clang-format on

enum { GUARD_BYTES = 64 << 10 };

static weft_fiber *create(void (*body)(void)) {
    enum {
        COLOURS = 251,
        COLOUR_BYTES = 256
    }; /* or all the stacks' tops would meet in one cache set */
    static atomic_size_t created;
    char *bottom = mmap(NULL, WEFT_FIBER_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (bottom == MAP_FAILED) return NULL;
    if (mprotect(bottom, GUARD_BYTES, PROT_NONE) != 0) {
        munmap(bottom, WEFT_FIBER_BYTES);
        return NULL;
    }
    madvise(bottom, WEFT_FIBER_BYTES, MADV_NOHUGEPAGE); /* only a hint, so it may fail */
    weft_fiber *fiber =
        (weft_fiber *)(bottom + WEFT_FIBER_BYTES - (1 + created++ % COLOURS) * COLOUR_BYTES);
    uintptr_t *saved = (uintptr_t *)fiber - SAVED_WORDS;
    saved[RETURN_WORD] = (uintptr_t)body;
    *fiber = (weft_fiber){saved, bottom, NULL};
    return fiber;
}

weft_fiber *weft_fiber_take(weft_fiber **idle, void (*body)(void)) {
    weft_fiber *fiber = *idle;
    if (fiber) *idle = fiber->next;
    return fiber ? fiber : create(body);
}

void weft_fiber_give(weft_fiber **idle, weft_fiber *fiber) {
    fiber->next = *idle;
    *idle = fiber;
}

void weft_fibers_destroy(weft_fiber **list) {
    for (weft_fiber *fiber; (fiber = *list);) {
        *list = fiber->next;
        munmap(fiber->bottom, WEFT_FIBER_BYTES);
    }
}

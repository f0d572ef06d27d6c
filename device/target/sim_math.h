/* The host's own library, for libc/math.c. weftcc takes the prefix off once the wrappers are
 * private. */
#define VENDOR(name, f, bits) weft_host_##name##f
#define ON_STACK
#define DEFINE_SINCOS(f, type, bits)                   \
    void sincos##f(type x, type *sine, type *cosine) { \
        *sine = sin##f(x);                             \
        *cosine = cos##f(x);                           \
    }

/* ROCm's ocml, for libc/math.c. */
#define VENDOR(name, f, bits) __ocml_##name##_f##bits
#define ON_STACK __attribute__((address_space(5)))
#define DEFINE_SINCOS(f, type, bits)                               \
    type __ocml_sincos_f##bits(type, ON_STACK type *);             \
    void sincos##f(type x, type *sine, type *cosine) {             \
        type local;                                                \
        *sine = __ocml_sincos_f##bits(x, (ON_STACK type *)&local); \
        *cosine = local;                                           \
    }

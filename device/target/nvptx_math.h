/* libdevice, for libc/math.c. */
#define VENDOR(name, f, bits) __nv_##name##f
#define ON_STACK
#define DEFINE_SINCOS(f, type, bits)           \
    void __nv_sincos##f(type, type *, type *); \
    void sincos##f(type x, type *sine, type *cosine) { __nv_sincos##f(x, sine, cosine); }

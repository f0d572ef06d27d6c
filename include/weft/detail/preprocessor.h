/* Counting and iterating over macro arguments. */
#ifndef WEFT_DETAIL_PREPROCESSOR_H
#define WEFT_DETAIL_PREPROCESSOR_H

#define WEFT_CAT(a, b) WEFT_CAT_EXPANDED(a, b)
#define WEFT_CAT_EXPANDED(a, b) a##b
#define WEFT_FIRST(first, ...) first
#define WEFT_OPEN(...) __VA_ARGS__

/* For a macro's own variable, so that one use of the macro can stand inside another. */
#define WEFT_FRESH_NAME WEFT_CAT(weft_local_, __COUNTER__)

/* 1 to 33, or 0 for a list that is too long, so that the caller can say so. */
#define WEFT_COUNT(...)                                                                           \
    WEFT_PICK(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 33, 32, 31, 30, 29, 28,   \
              27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, \
              5, 4, 3, 2, 1, ~)
#define WEFT_PICK(_1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, _14, _15, _16, _17, _18, \
                  _19, _20, _21, _22, _23, _24, _25, _26, _27, _28, _29, _30, _31, _32, _33, _34,  \
                  _35, _36, _37, _38, _39, _40, _41, _42, _43, _44, _45, _46, _47, _48, n, ...)    \
    n

/*
 * macro(context, item) for every item after the first. Skipping one lets a list be empty, which a
 * macro's `...` cannot be before C23.
 */
#define WEFT_EACH(macro, context, ...) \
    WEFT_CAT(WEFT_EACH_, WEFT_COUNT(__VA_ARGS__))(macro, context, __VA_ARGS__)
#define WEFT_EACH_0(...)
#define WEFT_EACH_1(m, c, skip)
#define WEFT_EACH_2(m, c, skip, x) m(c, x)
#define WEFT_EACH_3(m, c, skip, x, ...) m(c, x) WEFT_EACH_2(m, c, ~, __VA_ARGS__)
#define WEFT_EACH_4(m, c, skip, x, ...) m(c, x) WEFT_EACH_3(m, c, ~, __VA_ARGS__)
#define WEFT_EACH_5(m, c, skip, x, ...) m(c, x) WEFT_EACH_4(m, c, ~, __VA_ARGS__)
#define WEFT_EACH_6(m, c, skip, x, ...) m(c, x) WEFT_EACH_5(m, c, ~, __VA_ARGS__)
#define WEFT_EACH_7(m, c, skip, x, ...) m(c, x) WEFT_EACH_6(m, c, ~, __VA_ARGS__)
#define WEFT_EACH_8(m, c, skip, x, ...) m(c, x) WEFT_EACH_7(m, c, ~, __VA_ARGS__)
#define WEFT_EACH_9(m, c, skip, x, ...) m(c, x) WEFT_EACH_8(m, c, ~, __VA_ARGS__)
#define WEFT_EACH_10(m, c, skip, x, ...) m(c, x) WEFT_EACH_9(m, c, ~, __VA_ARGS__)
#define WEFT_EACH_11(m, c, skip, x, ...) m(c, x) WEFT_EACH_10(m, c, ~, __VA_ARGS__)
#define WEFT_EACH_12(m, c, skip, x, ...) m(c, x) WEFT_EACH_11(m, c, ~, __VA_ARGS__)
#define WEFT_EACH_13(m, c, skip, x, ...) m(c, x) WEFT_EACH_12(m, c, ~, __VA_ARGS__)
#define WEFT_EACH_14(m, c, skip, x, ...) m(c, x) WEFT_EACH_13(m, c, ~, __VA_ARGS__)
#define WEFT_EACH_15(m, c, skip, x, ...) m(c, x) WEFT_EACH_14(m, c, ~, __VA_ARGS__)
#define WEFT_EACH_16(m, c, skip, x, ...) m(c, x) WEFT_EACH_15(m, c, ~, __VA_ARGS__)
#define WEFT_EACH_17(m, c, skip, x, ...) m(c, x) WEFT_EACH_16(m, c, ~, __VA_ARGS__)
#define WEFT_EACH_18(m, c, skip, x, ...) m(c, x) WEFT_EACH_17(m, c, ~, __VA_ARGS__)
#define WEFT_EACH_19(m, c, skip, x, ...) m(c, x) WEFT_EACH_18(m, c, ~, __VA_ARGS__)
#define WEFT_EACH_20(m, c, skip, x, ...) m(c, x) WEFT_EACH_19(m, c, ~, __VA_ARGS__)
#define WEFT_EACH_21(m, c, skip, x, ...) m(c, x) WEFT_EACH_20(m, c, ~, __VA_ARGS__)
#define WEFT_EACH_22(m, c, skip, x, ...) m(c, x) WEFT_EACH_21(m, c, ~, __VA_ARGS__)
#define WEFT_EACH_23(m, c, skip, x, ...) m(c, x) WEFT_EACH_22(m, c, ~, __VA_ARGS__)
#define WEFT_EACH_24(m, c, skip, x, ...) m(c, x) WEFT_EACH_23(m, c, ~, __VA_ARGS__)
#define WEFT_EACH_25(m, c, skip, x, ...) m(c, x) WEFT_EACH_24(m, c, ~, __VA_ARGS__)
#define WEFT_EACH_26(m, c, skip, x, ...) m(c, x) WEFT_EACH_25(m, c, ~, __VA_ARGS__)
#define WEFT_EACH_27(m, c, skip, x, ...) m(c, x) WEFT_EACH_26(m, c, ~, __VA_ARGS__)
#define WEFT_EACH_28(m, c, skip, x, ...) m(c, x) WEFT_EACH_27(m, c, ~, __VA_ARGS__)
#define WEFT_EACH_29(m, c, skip, x, ...) m(c, x) WEFT_EACH_28(m, c, ~, __VA_ARGS__)
#define WEFT_EACH_30(m, c, skip, x, ...) m(c, x) WEFT_EACH_29(m, c, ~, __VA_ARGS__)
#define WEFT_EACH_31(m, c, skip, x, ...) m(c, x) WEFT_EACH_30(m, c, ~, __VA_ARGS__)
#define WEFT_EACH_32(m, c, skip, x, ...) m(c, x) WEFT_EACH_31(m, c, ~, __VA_ARGS__)
#define WEFT_EACH_33(m, c, skip, x, ...) m(c, x) WEFT_EACH_32(m, c, ~, __VA_ARGS__)

#endif

/*
 * In LLVM 22 a register has no type, and a store may take just its low bits. If a real was
 * computed in it, ptxas 13.0 stores that value rounded to an integer instead. So each such store
 * first cuts the bits off by itself.
 */
#include "lower/target.h"

#include <stdlib.h>
#include <string.h>

/* The width of the register that a line stores a part of, or 0. */
static int cut_register(const char *line, int *stored) {
    const char *mnemonic = line + strspn(line, " \t"),
               *operands = mnemonic + strcspn(mnemonic, " \t\n");
    if (!starts_with(mnemonic, "st.")) return 0;
    const char *type = memrchr(mnemonic, '.', (size_t)(operands - mnemonic)),
               *value = operands + strcspn(operands, ",\n");
    if (type[1] != 'b' || !starts_with(value, ", %r")) return 0;
    const char kind = value[strlen(", %r")];
    const int width = kind == 'q' ? 0 : kind == 'd' ? 64 : kind == 's' ? 16 : 32;
    *stored = (int)strtol(type + 2, NULL, 10);
    return *stored > 0 && *stored < width ? width : 0;
}

bytes cut_before_narrow_stores(bytes ptx) {
    bytes mended = {NULL, 0};
    const char *rest = ptx.data;
    for (const char *line = rest; (line = strchr(line, '\n'));) {
        int stored = 0;
        const int width = cut_register(++line, &stored);
        if (!width) continue;
        const char *value = strchr(line, ',') + 2, *end = strchr(value, ';');
        const char *store = text_of("\t{.reg .b32 cut; cvt.u%d.u%d cut, %.*s; %.*scut;}", stored,
                                    width, (int)(end - value), value, (int)(value - line), line);
        append(&mended, rest, (size_t)(line - rest));
        append(&mended, store, strlen(store));
        rest = end + 1;
    }
    append(&mended, rest, strlen(rest));
    return mended;
}

/*
 * weftcc, a cc that also builds kernels for GPUs.
 *
 * Compiling adds the file's LLVM bitcode to its object. Linking happens twice: the first link
 * gathers the bitcode and kernels that the program really has, weft-lower turns those into an
 * object with the GPU code, and the second link adds that.
 */
#include "weftcc/compile.h"
#include "weftcc/one_step.h"

#include <stdio.h>
#include <stdlib.h>
#include <weft/version.h>

static const char help[] =
    "weftcc " WEFT_VERSION ": a cc that also builds Weft kernels for GPUs.\n"
    "Usage: weftcc [cc's options and files]\n"
    "  --weft-targets=LIST  compute_70 (portable), sm_90, gfx942, sim, ... or none.\n"
    "                       Default: $WEFT_TARGETS, or the GPUs of every toolkit found\n"
    "  --weft-cc PROGRAM    the host compiler. Default: $WEFT_CC, or cc\n"
    "  --weft-verbose       print each command that is run\n"
    "  --weft-help          print this\n";

/* Build systems set CC=weftcc, and a host compiler that leads back here would never end. */
static void refuse_to_recur(void) {
    static const char mark[] = "WEFTCC_IS_RUNNING";
    if (getenv(mark))
        die("the host compiler cannot be weftcc itself, or a wrapper of it; change WEFT_CC");
    setenv(mark, "1", 1);
}

int main(int argc, const char **argv) {
    setlinebuf(stderr); /* so that the lines of a parallel build do not mix */
    build b = {.line = parse_command_line((words){argv + 1, (size_t)argc - 1})};
    if (b.line.wants_help) return fputs(help, stdout) == EOF;
    refuse_to_recur();
    b.tools = find_toolchain(b.line.targets);
    if (b.line.goal == PASS_THROUGH) return pass_through(&b);
    if (b.line.goal != LINK) return compile_all(&b);
    compile_and_link(&b);
    return EXIT_SUCCESS;
}

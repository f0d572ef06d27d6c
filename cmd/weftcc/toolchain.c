#include "weftcc/toolchain.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OLDEST_NVIDIA = 70 };

/* Portable code, which the driver compiles for any GPU from sm_70 on and then caches. */
static const char default_target[] = "compute_70";

static bool is_nvidia_target(const char *target) {
    if (!is_listed(target, "sm_* compute_*")) return false;
    const char *number = strchr(target, '_') + 1;
    const size_t digits = strspn(number, "0123456789");
    return !number[digits] && digits <= 3 && strtol(number, NULL, 10) >= OLDEST_NVIDIA;
}

/* Returns false if the list is blank. */
static bool parse_targets(const char *list, words *targets) {
    bool any = false;
    char *rest = text_of("%s", list);
    for (char *c = rest; *c; c++) *c = (char)tolower((unsigned char)*c);
    for (const char *target; (target = strsep(&rest, ", \t\r\n"));) {
        any |= *target;
        if (!*target || !strcmp(target, "none")) continue;
        if (!is_nvidia_target(target))
            die("the target \"%s\" is unknown; use none, or NVIDIA names from 70 up, such as sm_90 "
                "(machine code) and compute_70 (portable)",
                target);
        add(targets, target);
    }
    return any;
}

static const char *why_no_gpu(const toolchain *tools) {
    if (!*WEFT_CLANG) return "this Weft was built without LLVM or the CUDA toolkit";
    if (access(tools->clang, X_OK) != 0) return text_of("%s is missing", tools->clang);
    if (access(text_of("%s/nvvm/libdevice/libdevice.10.bc", tools->cuda_home), R_OK) != 0)
        return text_of("there is no CUDA toolkit in %s (WEFT_CUDA_HOME names another)",
                       tools->cuda_home);
    return NULL;
}

toolchain find_toolchain(const char *requested) {
    char *home = realpath("/proc/self/exe", NULL);
    if (!home) die("cannot find its own path; is /proc mounted?");
    *strrchr(home, '/') = '\0';
    *strrchr(home, '/') = '\0';
    const char *cuda_home = getenv("WEFT_CUDA_HOME");
    toolchain tools = {.include_dir = text_of("%s/include", home),
                       .library_dir = text_of("%s/%s", home, WEFT_LIBRARY_DIR),
                       .private_dir = text_of("%s/%s/weft", home, WEFT_LIBRARY_DIR),
                       .clang = WEFT_CLANG,
                       .cuda_home = cuda_home && *cuda_home ? cuda_home : WEFT_CUDA_HOME};
    free(home);
    tools.why_no_gpu = why_no_gpu(&tools);
    if (requested && parse_targets(requested, &tools.targets)) {
        if (tools.targets.count && tools.why_no_gpu)
            die("cannot build for %s, because %s; install it, or use --weft-targets=none",
                tools.targets.item[0], tools.why_no_gpu);
        tools.why_no_gpu = NULL;
    } else if (!tools.why_no_gpu) {
        add(&tools.targets, default_target);
    }
    return tools;
}

words lowering_command(const toolchain *tools, const char *program, const char *image) {
    words command = {NULL, 0};
    add_all(&command, WORDS(text_of("%s/weft-lower", tools->private_dir), program, image,
                            tools->private_dir, tools->cuda_home));
    add_all(&command, tools->targets);
    return command;
}

#include "weftcc/toolchain.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OLDEST_NVIDIA = 70 };

/* The driver compiles compute_70 for any GPU from sm_70 on. AMD has no such portable code. */
static const char default_nvidia_target[] = "compute_70", default_amd_targets[] = WEFT_AMD_TARGETS;

static bool is_nvidia_target(const char *target) {
    if (!is_listed(target, "sm_* compute_*")) return false;
    const char *number = strchr(target, '_') + 1;
    const size_t digits = strspn(number, "0123456789");
    return !number[digits] && digits <= 3 && strtol(number, NULL, 10) >= OLDEST_NVIDIA;
}

static bool is_amd_target(const char *target) {
    return starts_with(target, "gfx") && !target[3 + strspn(target + 3, "0123456789abcdef")];
}

static void add_target(words *targets, const char *target) {
    if (!is_nvidia_target(target) && !is_amd_target(target) && strcmp(target, "sim") != 0)
        die("the target \"%s\" is unknown; use none, sim, AMD names such as gfx942, or NVIDIA "
            "names "
            "from 70 up, such as sm_90 (machine code) and compute_70 (portable)",
            target);
    for (size_t k = 0; k < targets->count; k++)
        if (!strcmp(targets->item[k], target)) return;
    add(targets, target);
}

/* Returns false if the list is blank. */
static bool parse_targets(const char *list, words *targets) {
    bool any = false;
    char *rest = text_of("%s", list);
    for (char *c = rest; *c; c++) *c = (char)tolower((unsigned char)*c);
    for (const char *target; (target = strsep(&rest, ", \t\r\n"));) {
        any |= *target;
        if (*target && strcmp(target, "none") != 0) add_target(targets, target);
    }
    return any;
}

static const char *folder_setting(const char *variable, const char *built_with) {
    const char *value = getenv(variable);
    return value && *value ? value : built_with;
}

static bool is_missing(const char *path) { return access(path, R_OK) != 0; }

/* What is missing for a target, or NULL. */
static const char *obstacle(const toolchain *tools, const char *target) {
    if (!*WEFT_CLANG) return "this Weft was built without LLVM";
    if (is_missing(tools->clang)) return text_of("%s is missing", tools->clang);
    if (is_nvidia_target(target)) {
        if (!*WEFT_CUDA_HOME) return "this Weft was built without the CUDA toolkit";
        if (is_missing(text_of("%s/nvvm/libdevice/libdevice.10.bc", tools->cuda_home)))
            return text_of("there is no CUDA toolkit in %s (WEFT_CUDA_HOME names another)",
                           tools->cuda_home);
    } else if (is_amd_target(target)) {
        if (is_missing(text_of("%s/ocml.bc", tools->rocm_bitcode)))
            return "ROCm's device libraries were not found (WEFT_ROCM_BITCODE names the folder "
                   "with ocml.bc)";
        if (is_missing(text_of("%s/oclc_isa_version_%s.bc", tools->rocm_bitcode, target + 3)))
            return text_of("the device libraries in %s do not know that GPU", tools->rocm_bitcode);
        if (is_missing(tools->lld)) return text_of("%s is missing", tools->lld);
    }
    return NULL;
}

static void choose_default_targets(toolchain *tools) {
    words candidates = {NULL, 0};
    add(&candidates, default_nvidia_target);
    parse_targets(default_amd_targets, &candidates);
    for (size_t k = 0; k < candidates.count; k++)
        if (!obstacle(tools, candidates.item[k])) add(&tools->targets, candidates.item[k]);
    if (!tools->targets.count) tools->why_no_gpu = obstacle(tools, default_nvidia_target);
}

toolchain find_toolchain(const char *requested) {
    char *home = realpath("/proc/self/exe", NULL);
    if (!home) die("cannot find its own path; is /proc mounted?");
    *strrchr(home, '/') = '\0';
    *strrchr(home, '/') = '\0';
    toolchain tools = {.include_dir = text_of("%s/include", home),
                       .library_dir = text_of("%s/%s", home, WEFT_LIBRARY_DIR),
                       .private_dir = text_of("%s/%s/weft", home, WEFT_LIBRARY_DIR),
                       .clang = WEFT_CLANG,
                       .lld = WEFT_LLD,
                       .cuda_home = folder_setting("WEFT_CUDA_HOME", WEFT_CUDA_HOME),
                       .rocm_bitcode = folder_setting("WEFT_ROCM_BITCODE", WEFT_ROCM_BITCODE)};
    free(home);
    if (!requested || !parse_targets(requested, &tools.targets)) choose_default_targets(&tools);
    for (size_t k = 0; k < tools.targets.count; k++) {
        const char *target = tools.targets.item[k], *reason = obstacle(&tools, target);
        if (reason)
            die("cannot build for %s, because %s; install it, or use --weft-targets=none", target,
                reason);
    }
    return tools;
}

words lowering_command(const toolchain *tools, const char *program, const char *image) {
    words command = {NULL, 0};
    add_all(&command, WORDS(text_of("%s/weft-lower", tools->private_dir), program, image,
                            tools->private_dir, tools->cuda_home, tools->rocm_bitcode, tools->lld));
    add_all(&command, tools->targets);
    return command;
}

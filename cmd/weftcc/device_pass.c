#include "weftcc/device_pass.h"
#include "common/unit.h"
#include "weftcc/device_options.h"
#include "weftcc/options.h"
#include "weftcc/scratch.h"

#include <string.h>
#include <weft/detail/descriptor.h>

static uint64_t fnv1a(bytes content) {
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t k = 0; k < content.size; k++)
        hash = (hash ^ (unsigned char)content.data[k]) * 0x100000001b3;
    return hash;
}

static unit pack(bytes payload, bool is_bitcode, bool is_forked) {
    const weft_unit_header header = {WEFT_ABI, is_bitcode, is_forked, fnv1a(payload) | 1,
                                     payload.size};
    unit packed = {.id = header.id};
    append(&packed.record, &header, sizeof header);
    append(&packed.record, payload.data, payload.size);
    pad_to(&packed.record, 8);
    return packed;
}

static unit excuse(char *reason) { return pack((bytes){reason, strlen(reason)}, false, false); }

/* Its macros have been expanded for the host, and what the GPU needs of them is gone. */
static unit excuse_preprocessed(const input *file, const char *text) {
    char *reason = text_of("%s is already preprocessed, and GPU code needs the C source; put "
                           "distcc or the like inside weftcc, as in WEFT_CC='distcc gcc'\n",
                           file->path);
    if (strstr(read_file(text).data, "\"" WEFT_KERNEL_SECTION "\""))
        die("%s        with WEFT_TARGETS=none throughout, its kernels build for the CPU only",
            reason);
    return excuse(reason);
}

unit run_device_pass(const build *b, const input *file, const char *text) {
    if (file->kind == PREPROCESSED_C || has_option(b->line.options, "-fpreprocessed"))
        return excuse_preprocessed(file, text);
    static device_options device; /* the same for every file */
    if (!device.options.count) device = choose_device_options(b);
    if (device.host_only)
        return excuse(text_of("%s is compiled with %s, which GPU code cannot follow\n", file->path,
                              device.host_only));

    const char *bitcode = scratch_file("unit.bc"), *log = scratch_file("unit.log");
    words arguments = {NULL, 0};
    add_all(&arguments, device.options);
    /* Unoptimised, since the host's passes would assume the host, but with -O2's metadata. */
    add_all(&arguments, WORDS("-O2", "-Xclang", "-disable-llvm-passes", "-Wno-everything",
                              "-fno-crash-diagnostics", "-gdwarf-2", "-gline-tables-only",
                              "-fno-discard-value-names", "-fno-math-errno", "-fno-stack-protector",
                              "-U_FORTIFY_SOURCE", "-DWEFT_DEVICE_PASS", "-emit-llvm", "-c", "-x",
                              "c", file->path, "-o", bitcode));
    const bool is_compiled = run_step(b, WORDS(b->tools.clang), arguments, log) == 0;
    const char *source = is_compiled ? read_file(text).data : "";
    return pack(read_file(is_compiled ? bitcode : log), is_compiled,
                strstr(source, "WEFT_DEVICE_PASS") || strstr(source, "__clang__"));
}

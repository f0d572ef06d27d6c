/* What NVIDIA's assembler does for weftcc: machine code, and counting registers. */
#include "lower/target.h"

#include <stdlib.h>
#include <string.h>

enum {
    PROCESSOR_REGISTERS = 1 << 16, /* in every model from sm_70 */
    REGISTER_STEP = 8,
    FEW_REGISTERS = 40, /* with which a kernel gains more from groups than from registers */
};

static int run_ptxas(const request *r, bytes ptx, const char *target, words options,
                     const char *log) {
    const char *input = text_of("%s.ptx", r->output);
    write_file(input, ptx);
    words command = {NULL, 0};
    add_all(&command, WORDS(text_of("%s/bin/ptxas", r->cuda_home), "--suppress-stack-size-warning",
                            "--gpu-name", target, input, "-o", text_of("%s.cubin", r->output)));
    add_all(&command, options);
    return run(command, log);
}

bytes assemble_ptx(const request *r, bytes ptx, const char *target) {
    const bool has_lines = strstr(ptx.data, "\t.loc\t");
    if (run_ptxas(r, ptx, target, has_lines ? WORDS("--generate-line-info") : (words){NULL, 0},
                  NULL))
        die("ptxas cannot assemble for %s; if this toolkit lacks that GPU, name compute_%s instead",
            target, strchr(target, '_') + 1);
    return read_file(text_of("%s.cubin", r->output));
}

/* ptxas's account of the kernels that have no bound yet, or NULL if there are none. */
static const char *count_registers(const request *r, bytes ptx, kernel_list kernels) {
    words options = {NULL, 0};
    EACH_KERNEL(k, kernels)
    if (k->is_heavy) add_all(&options, WORDS("--entry", k->entry));
    if (!options.count) return NULL;
    add(&options, "--verbose");
    const char *log = text_of("%s.log", r->output);
    if (run_ptxas(r, ptx, "sm_90", options, log))
        die("ptxas cannot read the GPU code:\n%s", read_file(log).data);
    return read_file(log).data;
}

static long groups_that_fit(const char *account, const char *entry) {
    const char *own = strstr(account, text_of("Compiling entry function '%s'", entry));
    const char *used = own ? strstr(own, "Used ") : NULL;
    const long registers = used ? strtol(used + strlen("Used "), NULL, 10) : 0;
    if (registers <= FEW_REGISTERS) return 0;
    return PROCESSOR_REGISTERS / WEFT_GROUP_SIZE /
           ((registers + REGISTER_STEP - 1) / REGISTER_STEP * REGISTER_STEP);
}

/*
 * Left alone, ptxas saves registers even where that lets no more groups fit. Told how many do fit,
 * it spends the rest on work in flight.
 */
bytes spend_spare_registers(const request *r, bytes ptx, kernel_list kernels) {
    const char *account = count_registers(r, ptx, kernels), *rest = ptx.data;
    if (!account) return ptx;
    bytes bounded = {NULL, 0};
    for (const char *entry; (entry = strstr(rest, "\n.visible .entry "));) {
        const char *name = entry + strlen("\n.visible .entry "),
                   *end = strstr(name, "\n)\n") + strlen("\n)\n");
        const long groups =
            groups_that_fit(account, text_of("%.*s", (int)strcspn(name, "("), name));
        const char *bound =
            groups ? text_of(".maxntid %d\n.minnctapersm %ld\n", WEFT_GROUP_SIZE, groups) : "";
        append(&bounded, rest, (size_t)(end - rest));
        append(&bounded, bound, strlen(bound));
        rest = end;
    }
    append(&bounded, rest, strlen(rest));
    return bounded;
}

/* weft-info: the back ends, devices and settings that Weft sees here. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weft.h>

static const struct {
    const char *name, *meaning;
} settings[] = {
    {"WEFT_BACKEND", "what weft_par means: auto, seq, serial, openmp, cuda, hip or sim"},
    {"WEFT_DEVICE", "the default GPU; otherwise it follows the launcher's local rank"},
    {"WEFT_CPU_ISA", "the widest vectors to use: plain, avx2 or avx512"},
    {"WEFT_SYNC", "1 waits after every GPU launch"},
    {"WEFT_STACK_BYTES", "the stack for a GPU thread's recursion"},
    {"WEFT_SIM_WAVE", "the lanes of a simulated wave: 32 or 64"},
    {"WEFT_SIM_SEED", "the order in which simulated lanes and groups run"},
    {"WEFT_SIM_DEVICES", "the number of simulated GPUs"},
    {"OMP_NUM_THREADS", "the threads of the openmp back end"},
    {"SHMEM_SYMMETRIC_SIZE", "a limit for each PE's symmetric heap, such as 1.5G"},
    {"SHMEM_DEBUG", "1 checks that PEs agree, and reports long waits"},
};

/* With a kernel of its own, weft_par chooses here as it does in any program from weftcc. */
WEFT_REDUCE(count, (i), (weft_sum_i64, items)) { ++*items; }

static bool show_device(const char *name, weft_policy policy, weft_description *device) {
    enum { ITEMS = 1000 };
    const char *obstacle = weft_why_unavailable(policy);
    int64_t items = 0;
    if (obstacle) {
        printf("  %-8s %s\n", name, obstacle);
        return false;
    }
    weft_describe(policy, device);
    weft_reduce(policy, weft_range(ITEMS), count, &items);
    printf("  %-8s %s, %d %s%s, %.1f GiB%s\n", name, device->device_name, device->processors,
           device->is_gpu ? "multiprocessor" : "thread", device->processors == 1 ? "" : "s",
           (double)device->memory_bytes / (1 << 30),
           items == ITEMS ? "" : ", but a trial kernel failed");
    return true;
}

static void show_gpus(const char *backend, weft_policy policy) {
    weft_description device;
    if (!show_device(backend, weft_with_device(policy, 0), &device)) return;
    for (int k = 1, devices = device.device_count; k < devices; k++) {
        char name[24];
        snprintf(name, sizeof name, "%s %d", backend, k);
        show_device(name, weft_with_device(policy, k), &device);
    }
}

static void show_backends(void) {
    weft_description device;
    puts("\nBack ends");
    show_device("seq", weft_seq, &device);
    show_device("serial", weft_serial, &device);
    show_device("openmp", weft_openmp, &device);
    show_gpus("cuda", weft_cuda);
    show_gpus("hip", weft_hip);
    show_gpus("sim", weft_sim);
}

static void keep_going(weft_status status WEFT_UNUSED, const char *message) {
    printf("  %s\n", message);
}

int main(int argc, char **argv) {
    if (argc > 1) {
        const bool version = !strcmp(argv[1], "--version");
        puts(version ? "weft-info " WEFT_VERSION
                     : "Usage: weft-info\nShows Weft's back ends, devices and settings.");
        return version || !strcmp(argv[1], "--help") ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    puts("Weft " WEFT_VERSION "\n\nSettings");
    for (size_t k = 0; k < sizeof settings / sizeof *settings; k++) {
        const char *value = getenv(settings[k].name);
        printf("  %-20s %-8s %s\n", settings[k].name, value ? value : "(unset)",
               settings[k].meaning);
    }
    weft_on_error(keep_going);
    if (!weft_why_unavailable(weft_seq)) show_backends();
    weft_description chosen;
    puts("\nweft_par");
    if (weft_describe(weft_par, &chosen)) return EXIT_FAILURE;
    printf("  %s, device %d\n", chosen.backend_name, chosen.device);
    return EXIT_SUCCESS;
}

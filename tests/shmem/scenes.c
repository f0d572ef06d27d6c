/* A program with a behaviour for each name, most of them wrong. jobs.c watches it from outside. */
#include <dirent.h>
#include <pthread.h>
#include <shmem.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *scene, *argument;
static int me, n_pes;
static long words[400], sync_words[SHMEM_SYNC_SIZE];

static bool is(const char *name) { return !strcmp(scene, name); }

static void require(bool condition) {
    if (!condition) abort();
}

static void misuse_memory(long *heap) {
    static const long constant = 3;
    long local = 0;
    if (is("stack")) shmem_long_p(&local, 1, 0);
    char *private = strdup("private");
    if (is("malloc")) shmem_getmem(&local, private, 8, 0);
    free(private);
    if (is("null")) shmem_long_atomic_inc(NULL, 0);
    if (is("constant")) shmem_long_p((long *)&constant, 1, 0);
    if (is("past heap")) shmem_long_put(heap, words, strtoul(argument, NULL, 0), 0);
    if (is("past statics")) shmem_long_iput(words, words, 1L << 30, 1, 2, 0);
    if (is("misaligned")) shmem_long_atomic_add((long *)((char *)heap + 4), 1, 0);
    if (is("stack wait")) shmem_long_wait_until(&local, SHMEM_CMP_EQ, 0);
    if (is("stack sum")) shmem_long_sum_reduce(SHMEM_TEAM_WORLD, &local, words, 1);
    if (is("stack signal"))
        shmem_putmem_signal(words, words, 8, (uint64_t *)&local, 1, SHMEM_SIGNAL_SET, 0);
    if (is("bad free")) shmem_free(heap + 1);
    if (is("overlap")) shmem_long_sum_reduce(SHMEM_TEAM_WORLD, words + 1, words, 2);
}

static void misuse_arguments(void) {
    shmem_ctx_t context = SHMEM_CTX_INVALID;
    if (is("pe")) shmem_long_p(words, 1, (int)strtol(argument, NULL, 0));
    if (is("invalid context")) shmem_ctx_long_p(context, words, 1, 0);
    shmem_ctx_create(0, &context);
    if (is("context pe")) shmem_ctx_long_g(context, words, n_pes);
    shmem_ctx_destroy(context);
    if (is("dead context")) shmem_ctx_long_p(context, words, 1, 0);
    if (is("invalid team")) shmem_team_sync(SHMEM_TEAM_INVALID);
    if (is("root")) shmem_long_broadcast(SHMEM_TEAM_WORLD, words, words, 1, n_pes);
    if (is("set")) shmem_barrier(0, 1, n_pes, sync_words);
    if (is("outsider")) shmem_barrier(0, 0, 1, sync_words);
    if (is("comparison")) shmem_long_test(words, 77, 0);
    if (is("unset lock")) shmem_clear_lock(words);
    if (is("alignment")) shmem_align(24, 8);
}

static void fail_somehow(void) {
    if (is("signal")) raise((int)strtol(argument, NULL, 0));
    if (is("exit")) exit((int)strtol(argument, NULL, 0));
    if (is("global exit")) shmem_global_exit((int)strtol(argument, NULL, 0));
    if (is("exec")) execlp("sleep", "sleep", "20", NULL);
}

static void disagree(void) {
    if (is("sizes")) shmem_malloc(8 + (size_t)me);
    if (is("counts")) shmem_long_sum_reduce(SHMEM_TEAM_WORLD, words, words, 1 + (size_t)me);
    if (is("arrays")) shmem_long_sum_reduce(SHMEM_TEAM_WORLD, words + me, words + 9, 1);
    if (is("roots")) shmem_broadcast64(words, words, 1, me, 0, 0, n_pes, sync_words);
    if (is("calls") && me) shmem_long_max_reduce(SHMEM_TEAM_WORLD, words, words, 1);
}

static void slip_away(void) {
    if (is("early finalize") && me == 0) shmem_finalize(), exit(0);
    if (is("extra malloc") && me == 0) shmem_malloc(64);
    else shmem_barrier_all();
}

static void *read_input(void *unused) { return getchar() == EOF ? NULL : unused; }

static void say_goodbye(void) { printf("handler of PE %d\n", me); }

static void quit_with_usage(void) {
    atexit(say_goodbye);
    if (me == 0) usleep(20000), puts("usage");
    if (me != 1) shmem_global_exit(2);
}

static void get_stuck(void) {
    words[1] = -5;
    if (me == 3) shmem_set_lock(words);
    shmem_barrier_all();
    if (me == 1) shmem_long_wait_until(words + 1, SHMEM_CMP_GE, 7);
    if (me == 2) shmem_set_lock(words);
    if (me == 3) sleep(3), shmem_global_exit(0);
}

static void use_limit(void) {
    const size_t limit = strtoul(argument, NULL, 0);
    require(!shmem_malloc(2 * limit) && !shmem_malloc(limit + 1));
    char *small = shmem_malloc(1), *rest = shmem_align(4096, limit - 1);
    require(small && rest && !shmem_malloc(1) && !shmem_realloc(small, 2));
    shmem_free(small);
    rest = shmem_realloc(rest, limit);
    shmem_char_p(rest + limit - 1, 1, n_pes - 1);
}

static bool is_in_memory(char *address) {
    unsigned char state = 0;
    return !mincore(address - (uintptr_t)address % (uintptr_t)getpagesize(), 1, &state) &&
           state & 1;
}

/* Run with few addresses, so that 64 MiB is much and 1 MiB is little. */
static void free_much(void) {
    for (size_t bytes = 1 << 20; bytes <= 64 << 20; bytes *= 64) {
        char *block = shmem_calloc(1, bytes);
        shmem_free(block);
        require(is_in_memory(block + bytes / 2) == (bytes == 1 << 20));
    }
    require(shmem_calloc(1, 64 << 20) && !shmem_malloc((size_t)1 << 31));
}

static void print_lines(void) {
    const size_t length = strtoul(argument, NULL, 0);
    for (int line = 0; line < 20; line++) {
        for (size_t k = 0; k < length; k++) {
            putchar('a' + me);
            if (k == length / 2) fflush(stdout), shmem_barrier_all(), usleep(line ? 0 : 200000);
        }
        putchar('\n');
    }
}

static long figure(const char *path, const char *key) {
    FILE *file = fopen(path, "r");
    long sum = 0;
    for (char line[256]; file && fgets(line, sizeof line, file);)
        if (!strncmp(line, key, strlen(key))) sum += strtol(line + strlen(key), NULL, 10);
    if (file) fclose(file);
    return sum;
}

/* Of the whole process, after some of everything. */
static void print_kibibytes(long *heap) {
    for (int pe = 0; pe < n_pes; pe++) shmem_long_p(heap, 1, pe), shmem_long_p(words, 1, pe);
    shmem_barrier_all();
    shmem_long_sum_to_all(words, words, 400, 0, 0, n_pes, words, sync_words);
    *words = figure("/proc/self/smaps", "Pss:") + figure("/proc/self/status", "VmPTE:");
    shmem_long_max_reduce(SHMEM_TEAM_WORLD, words, words, 1);
    if (me == 0) printf("%ld\n", *words);
}

static void note_signal(int number) { *(volatile long *)words = number; }

static void await_signal(void) {
    signal(SIGUSR1, note_signal);
    shmem_barrier_all();
    printf("%d\n", getpid());
    shmem_long_wait_until(words, SHMEM_CMP_EQ, SIGUSR1);
}

static void fork_and_misuse(void) {
    if (fork() == 0) shmem_barrier_all();
    wait(NULL);
}

static int descriptors(void) {
    int count = 0;
    DIR *folder = opendir("/proc/self/fd");
    while (folder && readdir(folder)) count++;
    if (folder) closedir(folder);
    return count;
}

static int restart(void) {
    int state, level, major, minor;
    char name[SHMEM_MAX_NAME_LEN];
    shmem_info_get_version(&major, &minor);
    shmem_info_get_name(name);
    require(major == 1 && minor == 6 && !strcmp(name, SHMEM_VENDOR_STRING) &&
            shmem_init_thread(9, &level));
    for (int round = 0, open = 0; round < 40; round++) {
        shmem_query_initialized(&state);
        require(!state && !shmem_init_thread(round % 4, &level) && level == round % 4);
        long *heap = shmem_calloc(1, sizeof *heap);
        shmem_init();
        shmem_query_thread(&level);
        shmem_long_atomic_inc(heap, 0);
        shmem_long_atomic_inc(words, 0);
        shmem_finalize();
        shmem_query_initialized(&state);
        shmem_long_sum_to_all(heap, heap, 1, 0, 0, shmem_n_pes(), words + 1, sync_words);
        require(state && level == SHMEM_THREAD_MULTIPLE && *heap == shmem_n_pes());
        shmem_pcontrol(1, "ignored");
        shmem_finalize();
        require(!open || open == descriptors());
        open = descriptors();
    }
    return shmem_my_pe() == 0 && *words != 40L * shmem_n_pes();
}

static int start_the_old_way(void) {
    start_pes(0);
    start_pes(0);
    if (_my_pe() == _num_pes() - 1) return (int)strtol(argument, NULL, 0);
    usleep(100000);
    return shmem_long_g(words, _num_pes() - 1) != 0;
}

static void play(long *heap) {
    if (is("stuck")) get_stuck();
    if (is("limit")) use_limit();
    if (is("free much")) free_much();
    if (is("lines")) print_lines();
    if (is("memory")) print_kibibytes(heap);
    if (is("await")) await_signal();
    if (is("fork") && me == 0) fork_and_misuse();
    if (is("global exit")) atexit(shmem_finalize);
    if (is("global exit") || is("signal")) printf("unfinished line of PE %d", me);
    if (is("usage")) quit_with_usage();
    if (is("pe") && !pthread_create(&(pthread_t){0}, NULL, read_input, NULL)) usleep(20000);
    slip_away();
    disagree();
    if (me == n_pes - 1) misuse_memory(heap), misuse_arguments(), fail_somehow();
    if (is("global exit") && me == 0)
        for (;;) continue;
}

int main(int argc, char **argv) {
    scene = argc > 1 ? argv[1] : "";
    argument = argc > 2 ? argv[2] : "";
    if (is("wrapper")) return system("scenes") != 0; // NOLINT(cert-env33-c)
    if (is("restart")) return restart();
    if (is("start_pes")) return start_the_old_way();
    if (is("early put")) shmem_long_p(words, 1, 0);
    if (is("early quiet")) shmem_quiet();
    if (is("early query")) return shmem_my_pe();
    if (is("early malloc")) shmem_malloc(8);
    shmem_init();
    me = shmem_my_pe();
    n_pes = shmem_n_pes();
    play(is("limit") ? NULL : shmem_malloc(64));
    shmem_finalize();
    if (is("late")) shmem_long_p(words, 1, 0);
    if (is("late failure") && me == 0) return 5;
    if (is("late failure")) usleep(700000), puts("results");
    return 0;
}

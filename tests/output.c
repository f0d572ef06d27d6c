/* What kernels print, against what the host's printf does. */
#include "support.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

enum { LINES = 40000 };

__attribute__((noinline)) static void tell(FILE *stream, const char *text) {
    fprintf(stream, "[%s]\n", text);
}

WEFT_FOR(say, (i), (double, x), (const char *, text)) {
    if (i != 5) return;
    const int n = (int)i;
    const char local[] = {'o', (char)('f' + i), 0}, unended[] = {'a', 'b', (char)('^' + i)};
    printf("%d %ld %lld %#x %c %s %5.2f %lg 100%%\n", -n, -6L, 1LL << 40, 255U, 'z', local, x, x);
    printf("%zu %td %jd %hhd %hhu %hd %#o\n", (size_t)1 << 33, (ptrdiff_t)-7, (intmax_t)1 << 34,
           (signed char)(i - 9), (unsigned char)200, (short)-2, n);
    printf("%a %E %+.20f % G %F %f\n", x, x, x / 3, DBL_MIN * x, x / 0.0, -DBL_MAX / x);
    printf("|%*d|%-*d|%*d|%.*f|%.*f|%0*.*f|\n", n, 1, n, 2, -n, 3, n, x, -n, x, 9, 1, x);
    printf("%.3s %.*s %8s %s %p\n", unended, n - 3, unended, local, text, (void *)0);
    printf(x > 1 ? "large %d\n" : "small %d\n", n);
    printf("plain %%\n");
    puts("100% puts");
    fputs(text, stdout);
    putchar('!');
    fputc('\n', stdout);
    fflush(stdout);
    fprintf(stderr, "error %d\n", n);
    for (int k = 0; k < 2; k++) tell(k + n == 5 ? stdout : stderr, k ? "second" : "first");
}

WEFT_FOR(flood, (i)) {
    printf("%ld %s %ld\n", (long)i, &"a line of some length, to fill the ring"[i % 30], (long)-i);
}

WEFT_FOR(count, (i), (int, step)) { printf("kernel %d\n", step); }

WEFT_REDUCE(count_aloud, (i), (weft_sum_i32, sum)) {
    puts("reduction");
    ++*sum;
}

static void take_turns(void) {
    weft_policy side;
    int sum;
    weft_queue_create(weft_par, &side);
    for (int step = 0; step < 2; step++) weft_for(weft_par, weft_range(1), count, step);
    weft_fence(weft_par);
    puts("fenced");
    weft_for(side, weft_range(1), count, 2);
    weft_fence_all();
    puts("all fenced");
    weft_reduce(side, weft_range(1), count_aloud, &sum);
    puts("reduced");
    weft_for(side, weft_range(1), count, 3);
    weft_queue_destroy(side);
    weft_finalize();
    weft_for(weft_par, weft_range(1), count, 4);
}

/* None waits at its end, which shows that output is not lost at exit. */
static int play(const char *scenario) {
    if (!strcmp(scenario, "flood")) return weft_for(weft_par, weft_range(LINES), flood);
    if (!strcmp(scenario, "turns")) {
        take_turns();
        return 0;
    }
    static const char words[] = "from memory";
    char *text = weft_alloc(weft_par, "text", sizeof words);
    weft_copy(weft_par, text, words, sizeof words);
    return weft_for(weft_par, weft_range(9), say, 1.25, text);
}

static void assert_matches_host(const char *arguments, const char *part) {
    const outcome wanted = *run_self("WEFT_BACKEND=seq", arguments);
    assert_contains(wanted.text, part);
    assert_string_equal(run_self("", arguments)->text, wanted.text);
}

TEST(every_conversion_matches_the_host) {
    assert_matches_host("say 2>/dev/null", "from memory!\n[first]\n");
}
TEST(errors_go_to_stderr) { assert_matches_host("say >/dev/null", "error 5\n[second]\n"); }

TEST(a_flood_loses_and_tears_no_line) {
    assert_matches_host("flood | sort | cksum", " ");
    assert_int_equal(strtol(run_self("", "flood | wc -l")->text, NULL, 10), LINES);
}

TEST(a_wait_brings_the_output_before_it) {
    assert_string_equal(run_self("", "turns")->text,
                        "kernel 0\nkernel 1\nfenced\nkernel 2\nall "
                        "fenced\nreduction\nreduced\nkernel 3\nkernel 4\n");
}

int main(int argc, char **argv) {
    if (argc > 1) return play(argv[1]);
    const struct CMUnitTest tests[] = {
        CASE(every_conversion_matches_the_host), CASE(errors_go_to_stderr),
        CASE(a_flood_loses_and_tears_no_line), CASE(a_wait_brings_the_output_before_it)};
    require_backend();
    return cmocka_run_group_tests(tests, NULL, NULL);
}

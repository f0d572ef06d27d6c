/* The memory that is left, on machines made of a few files. */
#include "base/room.h"
#include "../workshop.h"

#define MACHINE(name, groups)                                                                    \
    "mkdir -p " name "/proc/self " name "/sys/fs/cgroup && cd " name " && printf '" groups       \
    "' >proc/self/cgroup &&"                                                                     \
    "printf 'MemTotal: 9000 kB\\nMemAvailable:   5000 kB\\nSwapFree: 1000 kB\\n' >proc/meminfo " \
    "&& cd sys/fs/cgroup"

TEST(without_a_limit_it_is_memory_and_swap) {
    succeeds(MACHINE("free", "0::/user\\n") "&& mkdir user && echo max >user/memory.max");
    assert_int_equal(weft_memory_room("free"), 6000 * 1024);
}

TEST(a_parent_groups_limit_counts_and_its_file_cache_does_not) {
    succeeds(MACHINE(
        "batch",
        "0::/job/step\\n") "&& mkdir -p job/step && echo max >job/step/memory.max && cd job &&"
                           "echo 900 >memory.max && echo 700 >memory.current && printf 'file "
                           "600\\ninactive_file 30\\nactive_file 4\\n' >memory.stat");
    assert_int_equal(weft_memory_room("batch"), 234);
}

TEST(an_old_container_sees_its_group_at_the_top) {
    succeeds(
        MACHINE("old", "5:cpu:/x\\n4:memory:/docker/1\\n") "&& mkdir memory && cd memory &&"
                                                           "echo 800 >memory.limit_in_bytes && "
                                                           "echo 500 >memory.usage_in_bytes && "
                                                           "echo total_active_file 9 >memory.stat");
    assert_int_equal(weft_memory_room("old"), 309);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(without_a_limit_it_is_memory_and_swap),
        CASE(a_parent_groups_limit_counts_and_its_file_cache_does_not),
        CASE(an_old_container_sees_its_group_at_the_top)};
    return cmocka_run_group_tests(tests, open_workshop, close_workshop);
}

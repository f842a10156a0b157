#include "core/base/cores.h"

#include "tests/unit/test.h"

#include <math.h>

#define MOUNT TEST_DATA "/cgroup"

TEST(takes_the_lowest_quota_of_a_group_and_its_ancestors) {
    assert_true(cores_quota("0::/pod/unlimited\n", MOUNT) == 1.5);
    assert_true(cores_quota("0::/\n", MOUNT) == 8);
}

TEST(reads_version_1_where_a_container_sees_only_its_own_group) {
    assert_true(cores_quota("5:cpuset:/\n4:cpuacct,cpu:/docker/f00d\n", MOUNT) == 3);
}

TEST(finds_no_quota_where_there_is_none) {
    assert_true(isinf(cores_quota("0::/\n", MOUNT "/pod/unlimited")));
    assert_true(isinf(cores_quota("5:cpuset:/\n", MOUNT)));
    assert_true(isinf(cores_quota("", MOUNT)));
}

TEST(reads_a_limit_on_memory_in_both_versions) {
    assert_true(memory_quota("0::/pod/unlimited\n", MOUNT) == 1 << 30);
    assert_true(memory_quota("4:cpu:/\n3:memory:/docker/f00d\n", MOUNT) == 1 << 29);
    assert_true(isinf(memory_quota("0::/\n", MOUNT)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_the_lowest_quota_of_a_group_and_its_ancestors),
        cmocka_unit_test(reads_version_1_where_a_container_sees_only_its_own_group),
        cmocka_unit_test(finds_no_quota_where_there_is_none),
        cmocka_unit_test(reads_a_limit_on_memory_in_both_versions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

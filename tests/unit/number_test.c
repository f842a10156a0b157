#include "core/formats/number.h"

#include "core/base/macros.h"
#include "core/base/random.h"
#include "tests/unit/test.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

TEST(numbers_are_read_and_written_as_the_c_library_does) {
    struct random random = random_stream(1, 0);
    for (int i = 0; i < 20000; i++) {
        const int digits = 1 + i % 17;
        char text[32];
        snprintf(text, sizeof text, "%.*g", digits,
                 (random_unit(&random) - 0.5) * pow(10, i % 31 - 10));
        double number = 0;
        assert_true(number_read(text, strlen(text), &number));
        assert_true(number == strtod(text, NULL));
        const struct number_text exact = number_exact(number);
        assert_true(number == strtod(exact.text, NULL));
        if (digits > 12)
            continue;
        snprintf(text, sizeof text, "%.12g", number);
        const struct number_text rounded = number_rounded(number, 12);
        assert_string_equal(rounded.text, text);
    }
    const struct number_text carried = number_rounded(-9.9996, 4);
    assert_string_equal(carried.text, "-10");
}

TEST(only_decimal_numbers_are_numbers) {
    static const char *const texts[] = {"",   "-",  ".",   "1.2.3", "1e",
                                        " 1", "1 ", "nan", "inf",   "0x10"};
    double number = 0;
    for (int i = 0; i < COUNT(texts); i++)
        assert_false(number_read(texts[i], strlen(texts[i]), &number));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_read_and_written_as_the_c_library_does),
        cmocka_unit_test(only_decimal_numbers_are_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

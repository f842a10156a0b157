#include "core/base/macros.h"
#include "tests/unit/test.h"

#include <string.h>

TEST(a_message_is_one_line_of_utf8) {
    static const char *const cases[][2] = {
        {"Köln € \U0001f69a \U0010ffff", "Köln € \U0001f69a \U0010ffff"},
        {"a\r\n\x1b[2J", "a   [2J"},
        {"K\xf6ln €\xe2\x82", "K?ln €??"},
        {"\xc0\x80 \xe0\x9f\xbf \xed\xa0\x80 \xf4\x90\x80\x80", "?? ??? ??? ????"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        struct error error;
        error_set(&error, ERROR_INVALID, "%s", cases[i][0]);
        assert_string_equal(error.message, cases[i][1]);
    }
}

TEST(a_long_message_does_not_end_in_half_a_character) {
    struct error error;
    const int room = (int)sizeof error.message - 1;
    error_set(&error, ERROR_INVALID, "é");
    error_prefix(&error, "%*s", room - (int)strlen(": ") - 1, "");
    assert_string_equal(error.message + room - 3, ": ?");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_message_is_one_line_of_utf8),
        cmocka_unit_test(a_long_message_does_not_end_in_half_a_character),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

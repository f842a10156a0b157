#include "core/formats/text.h"

#include "core/base/macros.h"
#include "tests/unit/test.h"

TEST(decoded_text_ends_at_the_last_character_of_unicode) {
    static const struct {
        const char *bytes, *encoding;
        size_t size;
        const char *words; // of the refusal
    } cases[] = {
        {"a\n\xf4\x8f\xbf\xbf", NULL, 6, NULL},
        {"a\n\xf4\x90\x80\x80", NULL, 6, "line 2 is not UTF-8"},
        {"\xf8\x88\x80\x80\x80", "utf-8", 5, "line 1 is not utf-8"},
        {"\x00\x11\x00\x00", "ucs-4", 4, "line 1 is not ucs-4"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        struct arena arena = {0};
        struct error error = {0};
        size_t size = cases[i].size;
        const bool ok = text_decode(cases[i].bytes, &size, cases[i].encoding, "", &arena, &error);
        assert_int_equal(ok, !cases[i].words);
        if (!ok)
            assert_error(&error, ERROR_INVALID, cases[i].words);
        arena_free(&arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(decoded_text_ends_at_the_last_character_of_unicode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

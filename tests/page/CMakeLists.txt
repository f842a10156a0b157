add_python_tests(SKIP_REGULAR_EXPRESSION "OK .skipped")

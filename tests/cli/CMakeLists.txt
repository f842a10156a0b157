add_python_tests()
set_tests_properties(cli_bench cli_terminal PROPERTIES LABELS "cli;threads")

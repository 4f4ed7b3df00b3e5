// Fuzzes job, slot and event ads in long form, JSON and XML.
#include "tests/fuzz/scratch.h"

void headroom::fuzz::fuzz_input(std::string_view input) { import_and_reload(input); }

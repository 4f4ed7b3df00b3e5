#include "tests/fuzz/scratch.h"

// The prepended submit event makes format detection select the event log reader.
void headroom::fuzz::fuzz_input(std::string_view input) {
  import_and_reload("000 (001.000.000) 2024-05-01 00:00:00 Job submitted from host: <a>\n...\n" +
                    std::string(input));
}

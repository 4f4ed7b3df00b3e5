#include "io/condor/submit.h"
#include "tests/fuzz/scratch.h"

void headroom::fuzz::fuzz_input(std::string_view input) {
  io::InputTracker inputs;
  const std::vector<io::SubmitCommands> jobs =
      io::read_submit_file(write_file("input", replace_slashes(input)), inputs);
  classad::Arena arena;
  io::make_submission(jobs.front(), arena, classad::Dialect::kTightDefault);
  io::make_submission(jobs.back(), arena, classad::Dialect::kLooseDefault);
}

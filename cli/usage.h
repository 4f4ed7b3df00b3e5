#pragma once

#include <string>
#include <vector>

namespace headroom::cli {

struct OptionUsage {
  std::vector<std::string> names;  // With their dashes.
  std::string help;
  bool is_positional = false, is_required = false, takes_value = false, is_repeatable = false;
};

// A command's metadata, from which the man page and the shell completions are generated.
struct Usage {
  std::string name, summary;
  std::vector<OptionUsage> options;
  std::vector<std::string> examples;
  std::vector<Usage> commands;
};

Usage get_program_usage();

}  // namespace headroom::cli

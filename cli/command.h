#pragma once

#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace headroom::cli {

struct Console {
  std::ostream& out;  // Results.
  std::ostream& err;  // Progress and warnings.
  bool is_interactive = false;
};

// One subcommand's arguments. It keeps CLI11, which is slow to compile, in a single file.
// A name without dashes is positional, and required by default. Targets must outlive the run.
class Command {
 public:
  Command(CLI::App& program, const std::string& name, const std::string& summary);

  Command& add_option(const std::string& name, std::string& target, const std::string& help);
  Command& add_option(const std::string& name, std::vector<std::string>& target, const std::string& help);
  Command& add_option(const std::string& name, int& positive_target, const std::string& help);
  Command& add_optional_positional(const std::string& name, std::string& target, const std::string& help);
  Command& add_flag(const std::string& name, bool& target, const std::string& help);
  Command& add_example(const std::string& command_line);

  // After parsing, returns the command's name and arguments, without `excluded_options`.
  using ArgumentsGetter =
      std::function<std::vector<std::string>(const std::vector<std::string>& excluded_options)>;
  ArgumentsGetter make_arguments_getter() const;

  // `action` reports bad input by throwing sim::InputError.
  void set_action(std::function<void()> action);

 private:
  CLI::App* app_;
};

// Runs `headroom ARGUMENTS...` and returns its exit status.
int run_program(std::vector<std::string> arguments, const Console& console);

}  // namespace headroom::cli

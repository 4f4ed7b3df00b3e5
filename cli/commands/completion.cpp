#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ostream>

#include "cli/command.h"
#include "cli/usage.h"

namespace headroom::cli {
namespace {

// If COMPREPLY is empty, `-o default` makes bash complete file names.
constexpr std::string_view kScript = R"(# Bash completion for headroom, from `headroom completion`.
_headroom() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} offers=
  if ((COMP_CWORD == 1)); then
    offers="{program}"
  elif [[ $word == -* ]]; then
    case ${{COMP_WORDS[1]}} in
{cases}    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$offers" -- "$word")
}}
complete -o default -F _headroom headroom
)";

std::string list_completions(const Usage& usage) {
  std::vector<std::string> completions = {"--help"};
  for (const OptionUsage& option : usage.options)
    if (!option.is_positional)
      completions.insert(completions.end(), option.names.begin(), option.names.end());
  for (const Usage& command : usage.commands) completions.push_back(command.name);
  return fmt::format("{}", fmt::join(completions, " "));
}

std::string generate_bash_completion(const Usage& program) {
  std::string cases;
  for (const Usage& command : program.commands)
    cases += fmt::format("      {}) offers=\"{}\" ;;\n", command.name, list_completions(command));
  return fmt::format(kScript, fmt::arg("program", list_completions(program)), fmt::arg("cases", cases));
}

}  // namespace

void add_completion_command(CLI::App& program, const Console& console) {
  Command(program, "completion", "Print the script that completes commands and options in bash")
      .add_example("source <(headroom completion)")
      .set_action([&console] { console.out << generate_bash_completion(get_program_usage()); });
}

}  // namespace headroom::cli

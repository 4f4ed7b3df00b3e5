#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <sstream>

#include "cli/command_table.h"
#include "cli/terminal.h"
#include "cli/usage.h"
#include "io/text/text.h"
#include "sim/input_error.h"

namespace headroom::cli {

namespace {

constexpr int kBadInputExitCode = 2;

template <class T>
CLI::Option* declare_option(CLI::App& app, const std::string& name, T& target, const std::string& help) {
  const bool is_positional = name[0] != '-';
  return app.add_option(name, target, help)->required(is_positional)->type_name(is_positional ? "" : "VALUE");
}

void append_example(CLI::App& app, const std::string& command_line) {
  app.footer((app.get_footer().empty() ? "Examples:" : app.get_footer()) + "\n  " + command_line);
}

std::unique_ptr<CLI::App> declare_program(const Console& console) {
  auto program = std::make_unique<CLI::App>(
      "Replays jobs' memory use on a model of an HTCondor pool, to show what a policy would cost.",
      "headroom");
  program->set_version_flag("--version", "headroom " HEADROOM_VERSION);
  program->require_subcommand(1);
  for (AddCommand* add_command : kCommands) add_command(*program, console);
  // Added last, because subcommands would inherit the footer.
  append_example(*program, "headroom init && headroom run scenario.yaml");
  append_example(*program, "headroom import history.json status.long /etc/condor/config.d -o site");
  append_example(*program, "headroom recommend site/scenario.yaml");
  append_example(*program, "headroom help run");
  return program;
}

Usage build_usage(const CLI::App& app) {
  Usage usage{app.get_name(), app.get_description(), {}, io::split(app.get_footer(), "\n"), {}};
  std::erase(usage.examples, "Examples:");
  for (const CLI::Option* option : app.get_options()) {
    if (option == app.get_help_ptr()) continue;
    std::vector<std::string> names;
    if (option->get_positional()) names.push_back(option->get_name());
    for (const std::string& name : option->get_snames()) names.push_back("-" + name);
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
    usage.options.push_back({names, option->get_description(), option->get_positional(),
                             option->get_required(), option->get_expected_min() > 0,
                             option->get_expected_max() > 1});
  }
  for (const CLI::App* command : app.get_subcommands({})) usage.commands.push_back(build_usage(*command));
  return usage;
}

void reject_unknown_command(const CLI::App& program, const std::string& command_name) {
  std::vector<std::string> names;
  for (const CLI::App* command : program.get_subcommands({})) names.push_back(command->get_name());
  if (command_name.starts_with('-') || std::ranges::contains(names, command_name)) return;
  const std::string suggestion = io::format_suggestion(command_name, names);
  throw sim::InputError({}, fmt::format("there is no command `{}`{}", command_name,
                                        suggestion.empty() ? "; see `headroom --help`" : suggestion));
}

}  // namespace

Command::Command(CLI::App& program, const std::string& name, const std::string& summary)
    : app_(program.add_subcommand(name, summary)) {}

Command& Command::add_option(const std::string& name, std::string& target, const std::string& help) {
  declare_option(*app_, name, target, help)->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  return *this;
}

Command& Command::add_option(const std::string& name, std::vector<std::string>& target,
                             const std::string& help) {
  CLI::Option* option = declare_option(*app_, name, target, help);
  if (name[0] == '-') option->allow_extra_args(false);
  return *this;
}

Command& Command::add_option(const std::string& name, int& positive_target, const std::string& help) {
  declare_option(*app_, name, positive_target, help)
      ->type_name("N")
      ->check(CLI::Range(1, 1'000'000).description(""));
  return *this;
}

Command& Command::add_optional_positional(const std::string& name, std::string& target,
                                          const std::string& help) {
  declare_option(*app_, name, target, help)->required(false);
  return *this;
}

Command& Command::add_flag(const std::string& name, bool& target, const std::string& help) {
  app_->add_flag(name, target, help);
  return *this;
}

Command& Command::add_example(const std::string& command_line) {
  append_example(*app_, command_line);
  return *this;
}

Command::ArgumentsGetter Command::make_arguments_getter() const {
  return [app = app_](const std::vector<std::string>& excluded_options) {
    std::vector<std::string> arguments{app->get_name()};
    for (const CLI::Option* option : app->get_options()) {
      if (std::ranges::contains(excluded_options, option->get_name())) continue;
      for (const std::string& value : option->results()) {
        if (!option->get_positional()) arguments.push_back(option->get_name());
        if (option->get_expected_min() > 0) arguments.push_back(value);
      }
    }
    return arguments;
  };
}

void Command::set_action(std::function<void()> action) { app_->callback(std::move(action)); }

Usage get_program_usage() {
  std::ostringstream unused;
  const Console console{unused, unused};
  return build_usage(*declare_program(console));
}

int run_program(std::vector<std::string> arguments, const Console& console) {
  const auto program = declare_program(console);
  if (arguments.empty()) {
    console.err << program->help();
    return kBadInputExitCode;
  }
  if (arguments.front() == "help") {
    arguments.erase(arguments.begin());
    arguments.emplace_back("--help");
  }
  try {
    reject_unknown_command(*program, arguments.front());
    std::ranges::reverse(arguments);
    program->parse(arguments);
    return 0;
  } catch (const CLI::Success& request) {
    return program->exit(request, console.out, console.err);
  } catch (const CLI::ParseError& error) {
    const auto chosen = program->get_subcommands();
    print_error(console, fmt::format("{}; see `headroom {}--help`", error.what(),
                                     chosen.empty() ? "" : chosen.front()->get_name() + " "));
    return kBadInputExitCode;
  } catch (const sim::InputError& error) {
    print_error(console, error.what());
    return kBadInputExitCode;
  } catch (const std::exception& error) {
    print_error(console, error.what());
    return 1;
  }
}

}  // namespace headroom::cli

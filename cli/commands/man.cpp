#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ostream>

#include "cli/command.h"
#include "cli/usage.h"

namespace headroom::cli {
namespace {

constexpr std::string_view kManPageFooter = R"(.SH EXIT STATUS
0 when done, 2 for bad input, and 1 for anything else.
Results go to standard output, and progress and warnings to standard error.
.SH SEE ALSO
The manual is in \fIshare/doc/headroom\fR under the installation's prefix.
.PP
.BR condor_history (1),
.BR condor_status (1)
)";

// Escapes `text` so that roff prints it literally and it can be pasted into a shell.
std::string escape_roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char character : text)
    escaped += character == '\\'   ? "\\e"
               : character == '-'  ? "\\-"
               : character == '\'' ? "\\(aq"
                                   : std::string(1, character);
  return escaped;
}

std::string format_options_and_examples(const Usage& command) {
  std::string text;
  for (const OptionUsage& option : command.options)
    text += fmt::format(".TP\n\\f{}{}\\fR{}\n{}\n", option.is_positional ? 'I' : 'B',
                        escape_roff(fmt::format("{}", fmt::join(option.names, ", "))),
                        option.takes_value && !option.is_positional ? " \\fIVALUE\\fR" : "",
                        escape_roff(option.help));
  text += ".PP\nFor example:\n.RS\n";
  for (const std::string& example : command.examples) text += fmt::format(".br\n{}\n", escape_roff(example));
  return text + ".RE\n";
}

std::string format_synopsis(const Usage& command) {
  std::string text = "headroom " + command.name;
  for (const OptionUsage& option : command.options) {
    if (!option.is_positional) continue;
    const std::string argument = option.names.front() + (option.is_repeatable ? "..." : "");
    text += option.is_required ? " " + argument : " [" + argument + "]";
  }
  return text;
}

std::string generate_man_page(const Usage& program) {
  std::string page = fmt::format(
      ".TH HEADROOM 1 \"\" \"Headroom {}\" \"User Commands\"\n.nh\n.ad l\n"
      ".SH NAME\nheadroom \\- simulate the memory policy of an HTCondor pool\n"
      ".SH SYNOPSIS\n.B headroom\n.I COMMAND\n.RI [ ARGUMENT ]...\n.SH DESCRIPTION\n{}\n{}.SH COMMANDS\n",
      HEADROOM_VERSION, escape_roff(program.summary), format_options_and_examples(program));
  for (const Usage& command : program.commands)
    page += fmt::format(".SS {}\n{}.\n{}", format_synopsis(command), escape_roff(command.summary),
                        format_options_and_examples(command));
  return page.append(kManPageFooter);
}

}  // namespace

void add_man_command(CLI::App& program, const Console& console) {
  Command(program, "man", "Print the man page").add_example("headroom man | man -l -").set_action([&console] {
    console.out << generate_man_page(get_program_usage());
  });
}

}  // namespace headroom::cli

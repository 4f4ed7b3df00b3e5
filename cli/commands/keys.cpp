#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <memory>
#include <ostream>

#include "cli/command.h"
#include "io/scenario/scenario_schema.h"
#include "io/text/text.h"
#include "sim/input_error.h"

namespace headroom::cli {
namespace {

const io::KeySchema& find_section(const io::KeySchema& parent, const std::string& name) {
  std::vector<std::string> sections;
  for (const io::KeySchema& key : parent.keys) {
    if (key.keys.empty()) continue;
    if (key.name == name) return key;
    sections.push_back(key.name);
  }
  throw sim::InputError({},
                        fmt::format("`{}` is not a section of a scenario{}{}", name,
                                    sections.empty() ? "" : "; valid sections: ", fmt::join(sections, ", ")));
}

void print_keys(const std::string& path, const Console& console) {
  const io::KeySchema scenario = io::build_scenario_schema();
  const io::KeySchema* section = &scenario;
  for (const std::string& name : io::split(path, ".")) section = &find_section(*section, name);
  console.out << "| Key | Default | Meaning |\n| --- | --- | --- |\n";
  for (const io::KeySchema& key : section->keys)
    console.out << fmt::format("| `{}` | {} | {} |\n", key.name, key.default_text, key.help);
}

}  // namespace

void add_keys_command(CLI::App& program, const Console& console) {
  const auto path = std::make_shared<std::string>();
  Command(program, "keys", "List a scenario's keys, with their defaults and meanings")
      .add_optional_positional("SECTION", *path,
                               "A dotted path such as pool or policy.retry (default: the top level)")
      .add_example("headroom keys policy")
      .set_action([path, &console] { print_keys(*path, console); });
}

}  // namespace headroom::cli

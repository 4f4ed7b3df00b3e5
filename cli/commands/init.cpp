#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <memory>
#include <ostream>

#include "cli/embedded_files.h"
#include "cli/json_schema.h"
#include "cli/terminal.h"
#include "io/file/output_directory.h"
#include "sim/input_error.h"

namespace headroom::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kStarter = "starter", kSchema = "scenario.schema.json";

struct InitOptions {
  std::string study{kStarter}, output;
};

std::string list_study_names() {
  std::vector<std::string_view> names;
  for (const EmbeddedFile& file : get_embedded_files())
    if (names.empty() || names.back() != file.study) names.push_back(file.study);
  return fmt::format("{}", fmt::join(names, ", "));
}

// Returns the contents of the files of `study`, by relative path.
std::map<std::string, std::string> get_study_files(const std::string& study) {
  std::map<std::string, std::string> files;
  for (const EmbeddedFile& file : get_embedded_files())
    if (file.study == study) files.emplace(file.name, std::string(file.bytes.begin(), file.bytes.end()));
  if (files.empty())
    throw sim::InputError(
        {}, fmt::format("unknown STUDY `{}`; choose one of {}, or set the output directory with -o", study,
                        list_study_names()));
  return files;
}

bool is_existing_path(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

void run_init_command(const InitOptions& options, const Console& console) {
  auto files = get_study_files(options.study);
  const fs::path output_directory =
      !options.output.empty() || options.study == kStarter ? options.output : options.study;
  for (const auto& [name, bytes] : files)
    if (is_existing_path(output_directory / name))
      throw sim::InputError(
          {(output_directory / name).string()},
          "the file already exists, so nothing was written; set another output directory with -o");

  if (options.study == kStarter && !is_existing_path(output_directory / kSchema))
    files.emplace(kSchema, generate_json_schema());

  io::OutputDirectory output(output_directory.empty() ? "." : output_directory);
  for (const auto& [name, bytes] : files) output.open_file(name).write(bytes);
  output.commit();

  for (const auto& [name, bytes] : files)
    console.out << "Wrote " << sanitize_for_terminal((output_directory / name).string()) << '\n';
  if (files.contains("about.txt")) console.out << '\n' << files.at("about.txt");
  if (files.contains("scenario.yaml"))
    console.out << "\nNext: headroom run "
                << sanitize_for_terminal((output_directory / "scenario.yaml").string()) << '\n';
}

}  // namespace

void add_init_command(CLI::App& program, const Console& console) {
  const auto options = std::make_shared<InitOptions>();
  Command(program, "init", "Write a commented scenario to start from, or a copy of a shipped study")
      .add_optional_positional("STUDY", options->study,
                               "One of " + list_study_names() + " (default: starter)")
      .add_option("-o,--output", options->output,
                  "The output directory (default: the current directory for the starter, otherwise STUDY)")
      .add_example("headroom init")
      .add_example("headroom init alma9-migration -o migration")
      .set_action([options, &console] { run_init_command(*options, console); });
}

}  // namespace headroom::cli

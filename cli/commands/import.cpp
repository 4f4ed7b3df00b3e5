#include <memory>
#include <ostream>

#include "cli/command.h"
#include "cli/import_view.h"
#include "cli/terminal.h"
#include "io/file/input_tracker.h"
#include "io/file/limits.h"
#include "io/import/anonymize.h"
#include "io/import/site_directory.h"
#include "io/text/quantities.h"
#include "io/trace/readers/read_trace.h"

namespace headroom::cli {
namespace {

namespace trace = io::trace;

struct ImportArguments {
  std::vector<std::string> files, columns, mapping, kept_attributes;
  std::string output_directory = "results/imported", default_request;
  bool anonymize = false, image_size = false;
};

double parse_default_request_mib(const std::string& text) {
  if (text.empty()) return io::kUnknown;
  const double mib = io::parse_mib(text).value_or(0);
  if (mib < 1 || mib > io::limits::kMaxMemoryMib)
    throw sim::InputError({"--default-request"}, "`" + text + "` is not an amount of memory, such as 2GiB");
  return mib;
}

// An anonymized directory is meant to be shared whole, so no earlier file with real names may stay in it.
void reject_remaining_files(const io::OutputDirectory& output) {
  for (const auto& [name, digest] : io::read_manifest(output.get_path())) {
    const bool is_stale = output.is_unmodified(name) && (name.contains("config/") || name.ends_with(".yaml"));
    if (!output.has_file(name) && !is_stale && std::filesystem::exists(output.get_path() / name))
      throw sim::InputError({(output.get_path() / name).string()},
                            "this file would stay beside the anonymized ones, and may hold real names; give "
                            "another directory with -o, or remove it");
  }
}

void import_site(const ImportArguments& arguments, const Console& console) {
  const std::filesystem::path output_directory = arguments.output_directory;
  const auto inputs = std::make_shared<io::InputTracker>();
  const double default_mib = parse_default_request_mib(arguments.default_request);
  trace::Trace site = trace::read_trace({arguments.files.begin(), arguments.files.end()},
                                        {{arguments.columns, trace::ColumnMapping(arguments.mapping)},
                                         arguments.kept_attributes,
                                         arguments.image_size,
                                         output_directory},
                                        inputs);
  // Anonymizing comes first, so that nothing generated below can see a real name.
  std::vector<trace::ConfigFile> files;
  if (arguments.anonymize) files = trace::anonymize(site);
  const trace::SiteConfig config(site);
  if (!arguments.anonymize) files = config.make_portable_files();
  const std::string name =
      (std::filesystem::absolute(output_directory) / "").lexically_normal().parent_path().filename().string();
  const trace::GeneratedScenario generated = trace::generate_scenario(
      site, config, files, arguments.anonymize || name.empty() ? "site" : name, default_mib);
  const bool from_stdin = std::ranges::contains(arguments.files, "-");
  io::OutputDirectory output(output_directory, [&](const std::filesystem::path& file) {
    std::error_code ignored;
    return inputs->contains(file) || (from_stdin && std::filesystem::equivalent(file, "/dev/stdin", ignored));
  });
  const std::filesystem::path scenario =
      output_directory / trace::write_site(output, site, files, generated.text);
  if (arguments.anonymize) reject_remaining_files(output);
  std::ranges::move(output.commit(), std::back_inserter(site.warnings));

  for (const condor::Warning& warning : config.get_config().collect_warnings())
    site.warnings.push_back(warning.location.to_string() + ": " + warning.message);
  print_warnings(console, site.warnings);
  print_import_summary(site, generated, console.out);
  if (scenario.filename() != "scenario.yaml")
    console.out << "\nYour edited scenario.yaml is as you left it; the new one is beside it.";
  console.out << "\nNext: headroom run " << scenario.string() << '\n';
}

}  // namespace

void add_import_command(CLI::App& program, const Console& console) {
  const auto arguments = std::make_shared<ImportArguments>();
  Command(program, "import", "Turn a site's own files into jobs, curves and a scenario that runs")
      .add_option(
          "FILE", arguments->files,
          "Histories, event logs, condor_status output and configuration: files, directories, or - for "
          "standard input")
      .add_option("-o,--output", arguments->output_directory,
                  "The output directory (default results/imported)")
      .add_option("--columns", arguments->columns,
                  "The attributes of -af output that has no header, in order")
      .add_option("--map", arguments->mapping,
                  "What the columns of any other table hold, as peak=rss:GB,runtime=hours:h")
      .add_option("--keep", arguments->kept_attributes, "A job attribute or column to carry into jobs.csv")
      .add_option("--default-request", arguments->default_request,
                  "The pool's default request, so that jobs that had it follow a new one")
      .add_flag("--image-size", arguments->image_size,
                "Take ImageSize as the peak where it is larger; right for pools with cgroups")
      .add_flag("--anonymize", arguments->anonymize,
                "Replace every name, host, path and string, and copy only the simulated knobs")
      .add_example("headroom import history.json status.long /etc/condor/config.d -o site")
      .set_action([arguments, &console] { import_site(*arguments, console); });
}

}  // namespace headroom::cli

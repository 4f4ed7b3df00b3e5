#include "tests/fuzz/scratch.h"

#include <unistd.h>

#include <fstream>

#include "io/import/anonymize.h"
#include "io/import/generated_scenario.h"
#include "io/scenario/pool_builder.h"
#include "io/scenario/scenario_file.h"
#include "io/scenario/workload_loader.h"
#include "io/trace/readers/read_trace.h"
#include "io/trace/trace_files.h"

namespace headroom::fuzz {
namespace {

namespace fs = std::filesystem;

struct TemporaryDirectory {
  TemporaryDirectory() { fs::create_directories(path / "files"); }
  ~TemporaryDirectory() { fs::remove_all(path); }

  const fs::path path = fs::temp_directory_path() / ("headroom-fuzz-" + std::to_string(getpid()));
};

}  // namespace

fs::path write_file(const std::string& name, std::string_view text) {
  static const TemporaryDirectory directory;
  fs::path path = directory.path / "files" / name;
  std::ofstream(path, std::ios::binary) << text;
  return path;
}

std::string replace_slashes(std::string_view text) {
  std::string result(text);
  std::ranges::replace(result, '/', '*');
  return result;
}

void import_and_reload(std::string_view input) {
  namespace trace = io::trace;
  const fs::path path = write_file("input", input);
  if (trace::detect_format(io::LineReader(path).peek_buffer(), {}).kind == trace::FormatKind::kConfig) return;
  trace::Trace site = trace::read_trace({path}, {}, std::make_shared<io::InputTracker>());
  std::string scenario = "{pool: {cpus: 1, memory: 1}, workload: {jobs: jobs.csv, curves: curves.csv}}";
  // Scenario generation dominates the execution time, so it runs on only some inputs.
  if (input.size() % 8 == 0 || site.jobs.empty()) {
    if (input.size() % 16 == 0) trace::anonymize(site);
    const trace::SiteConfig config(site);
    scenario = trace::generate_scenario(site, config, {}, "site", io::kUnknown).text;
  }
  std::string jobs, curves;
  trace::write_jobs(site, [&](std::string_view text) { jobs += text; });
  trace::write_curves(site, [&](std::string_view text) { curves += text; });
  write_file("jobs.csv", jobs);
  write_file("curves.csv", curves);
  try {
    const io::Scenario read = io::ScenarioFile(write_file("scenario.yaml", scenario), {}).resolve_scenario();
    io::read_workload(read.workload.files, classad::Dialect::kTightDefault, read.inputs);
  } catch (const sim::InputError& error) {
    throw std::logic_error(std::string("the imported files cannot be loaded: ") + error.what());
  }
}

}  // namespace headroom::fuzz

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    headroom::fuzz::fuzz_input({reinterpret_cast<const char*>(data), size});
  } catch (const headroom::sim::InputError&) {
    return 0;
  }
  return 0;
}

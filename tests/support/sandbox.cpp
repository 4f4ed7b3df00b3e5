#include "tests/support/sandbox.h"

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <sstream>

#include "cli/command.h"
#include "io/text/csv_reader.h"

namespace headroom::test {

namespace fs = std::filesystem;

Rows read_rows(const fs::path& path, std::string_view header_column) {
  io::CsvReader table(io::LineReader(path), {&header_column, 1});
  Rows rows;
  while (table.read_row()) {
    Row& row = rows.emplace_back();
    for (size_t column = 0; column < table.get_header().size(); ++column)
      row.cells[table.get_header()[column]] = table.get_cell(column);
  }
  return rows;
}

Rows filter_rows(Rows rows, const std::string& column, const std::string& text) {
  std::erase_if(rows, [&](const Row& row) { return row.get_text(column) != text; });
  return rows;
}

Output run_headroom(const std::vector<std::string>& arguments) {
  std::ostringstream out, err;
  const int status = cli::run_program(arguments, {out, err});
  return {status, out.str(), err.str()};
}

Sandbox::Sandbox() {
  std::string pattern = (fs::temp_directory_path() / "headroom-test-XXXXXX").string();
  if (!mkdtemp(pattern.data())) throw std::runtime_error("cannot create the temporary directory " + pattern);
  directory_ = pattern;
}

Sandbox::~Sandbox() { fs::remove_all(directory_); }

std::string Sandbox::write_file(const std::string& name, const std::string& text) const {
  fs::create_directories((directory_ / name).parent_path());
  std::ofstream(get_path(name), std::ios::binary) << text;
  return get_path(name);
}

std::string Sandbox::read_file(const std::string& name) const {
  std::ostringstream text;
  text << std::ifstream(get_path(name), std::ios::binary).rdbuf();
  return text.str();
}

Results Sandbox::run_file(const fs::path& scenario, std::vector<std::string> options, bool may_fail) const {
  options.insert(options.begin(),
                 {"run", scenario.string(), "--attempts", "--no-report", "-o", get_path("out")});
  Results results{run_headroom(options), {}, {}, {}};
  if (results.status != 0 && may_fail) return results;
  if (results.status != 0) throw std::runtime_error(results.err);
  results.summaries = read_rows(get_path("out/summary.csv"), "variant");
  results.attempts = read_rows(get_path("out/attempts.csv"), "variant");
  results.bytes = read_file("out/summary.csv") + read_file("out/attempts.csv");
  return results;
}

std::string Sandbox::write_scenario(const std::string& yaml, const std::string& jobs,
                                    const std::string& curves) const {
  write_file("jobs.csv", jobs);
  if (!curves.empty()) write_file("curves.csv", curves);
  return write_file("scenario.yaml", yaml + "\nworkload.jobs: jobs.csv\n" +
                                         (curves.empty() ? "" : "workload.curves: curves.csv\n"));
}

Results run_scenario(const std::string& yaml, const std::string& jobs, const std::string& curves,
                     std::vector<std::string> options) {
  const Sandbox sandbox;
  return sandbox.run_file(sandbox.write_scenario(yaml, jobs, curves), std::move(options));
}

std::string get_run_error(const std::string& yaml, const std::string& jobs, const std::string& curves) {
  const Sandbox sandbox;
  const Results results = sandbox.run_file(sandbox.write_scenario(yaml, jobs, curves), {}, true);
  if (results.status != 2)
    throw std::runtime_error("expected exit status 2, got " + std::to_string(results.status));
  if (fs::exists(sandbox.get_path("out/summary.csv")))
    throw std::runtime_error("a rejected run wrote summary.csv");
  return results.err;
}

fs::path get_source_path(const std::string& relative) { return fs::path(HEADROOM_SOURCE_DIR) / relative; }

std::optional<fs::path> find_reference_data() {
  if (const char* directory = std::getenv("HEADROOM_REFERENCE_DATA")) return directory;
  std::cout << "SKIPPED: HEADROOM_REFERENCE_DATA is not set\n";
  return std::nullopt;
}

}  // namespace headroom::test

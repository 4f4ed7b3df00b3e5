#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace headroom::test {

struct Row {
  std::map<std::string, std::string> cells;

  const std::string& get_text(const std::string& column) const { return cells.at(column); }
  double operator[](const std::string& column) const { return std::stod(get_text(column)); }
};
using Rows = std::vector<Row>;

// Reads a CSV file whose header contains `header_column`.
Rows read_rows(const std::filesystem::path& path, std::string_view header_column);
Rows filter_rows(Rows rows, const std::string& column, const std::string& text);

struct Output {
  int status = 0;
  std::string out, err;
};

// Runs `headroom ARGUMENTS...` in this process.
Output run_headroom(const std::vector<std::string>& arguments);

struct Results : Output {
  Rows summaries, attempts;
  std::string bytes;  // Contents of summary.csv and attempts.csv.

  const Row& get_summary() const { return summaries.at(0); }
  Row get_variant(const std::string& name) const { return filter_rows(summaries, "variant", name).at(0); }
  Rows get_attempts(const std::string& job_id) const { return filter_rows(attempts, "job_id", job_id); }
};

// A temporary directory for end-to-end tests.
class Sandbox {
 public:
  Sandbox();
  ~Sandbox();

  std::string get_path(const std::string& name) const { return (directory_ / name).string(); }
  std::string write_file(const std::string& name, const std::string& text) const;
  std::string read_file(const std::string& name) const;

  // Runs `headroom run SCENARIO --attempts`. Throws with its stderr on failure, unless `may_fail` is true.
  Results run_file(const std::filesystem::path& scenario, std::vector<std::string> options = {},
                   bool may_fail = false) const;

  // Writes the scenario, job and curve files, adds the `workload` keys, and returns the scenario's path.
  std::string write_scenario(const std::string& yaml, const std::string& jobs,
                             const std::string& curves = "") const;

 private:
  std::filesystem::path directory_;
};

Results run_scenario(const std::string& yaml, const std::string& jobs, const std::string& curves = "",
                     std::vector<std::string> options = {});

// Returns the stderr of a run. Throws unless its exit status is 2.
std::string get_run_error(const std::string& yaml, const std::string& jobs, const std::string& curves = "");

std::filesystem::path get_source_path(const std::string& relative);

// Returns the directory of third-party traces, which are not distributed. Prints SKIPPED if it is unset.
std::optional<std::filesystem::path> find_reference_data();

}  // namespace headroom::test

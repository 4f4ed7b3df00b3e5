#include "tests/support/import.h"

namespace headroom::test {

double ImportResult::sum_column(const std::string& column) const {
  double sum = 0;
  for (const Row& row : jobs) sum += row.get_text(column).empty() ? 0 : row[column];
  return sum;
}

ImportResult import_into(const Sandbox& sandbox, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"import", "-o", sandbox.get_path("site")});
  ImportResult imported{run_headroom(arguments), {}, {}};
  if (imported.status != 0) return imported;
  imported.jobs = read_rows(sandbox.get_path("site/jobs.csv"), "job_id");
  imported.scenario = sandbox.read_file("site/scenario.yaml");
  return imported;
}

ImportResult import_texts(const std::vector<std::string>& texts, std::vector<std::string> options) {
  const Sandbox sandbox;
  for (size_t i = 0; i < texts.size(); ++i)
    options.push_back(sandbox.write_file("input" + std::to_string(i), texts[i]));
  ImportResult imported = import_into(sandbox, std::move(options));
  // Every imported scenario must run successfully.
  if (imported.status == 0) sandbox.run_file(sandbox.get_path("site/scenario.yaml"));
  return imported;
}

std::string make_job_ad(int cluster, const std::string& extra_attributes) {
  return "ClusterId = " + std::to_string(cluster) +
         "\nProcId = 0\nOwner = \"ann\"\nQDate = 1700000000\nJobStatus = 4\nNumJobStarts = 1\n"
         "JobStartDate = 1700000010\nJobCurrentStartDate = 1700000010\nCompletionDate = 1700000110\n"
         "RemoteWallClockTime = 100.0\nRequestMemory = 2000\nResidentSetSize = 1250000\n"
         "ResidentSetSize_RAW = 1024000\nMemoryUsage = ((ResidentSetSize + 1023) / 1024)\n" +
         extra_attributes + "\n";
}

}  // namespace headroom::test

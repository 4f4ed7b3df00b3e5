#include "analysis/experiment/sized_jobs.h"

#include <fmt/format.h>

namespace headroom::analysis {

std::optional<uint32_t> SizedJobs::RequestsFile::find_ladder(std::string_view job_id) const {
  auto found = ladder_by_job.find(absl::string_view(job_id.data(), job_id.size()));
  // An id that looks like a spreadsheet formula was written with a leading quote.
  if (found == ladder_by_job.end()) found = ladder_by_job.find("'" + std::string(job_id));
  return found == ladder_by_job.end() ? std::nullopt : std::optional(found->second);
}

SizedJobs::RequestsFile& SizedJobs::load_file(const io::Scenario& scenario) {
  const std::filesystem::path& path = scenario.requests;
  const std::lock_guard lock(mutex_);
  if (const auto found = files_.find(path); found != files_.end()) return found->second;
  RequestsFile file;
  absl::flat_hash_map<io::RetrySchedule, uint32_t> index_by_ladder;
  for (const auto& [job_id, ladder] : io::read_requests(scenario.inputs->open_file(path))) {
    const auto [entry, is_new] = index_by_ladder.try_emplace(ladder, file.ladders.size());
    if (is_new) file.ladders.push_back(ladder);
    file.ladder_by_job[job_id] = entry->second;
  }
  return files_[path] = std::move(file);
}

const std::vector<workload::Submission>& SizedJobs::compile_ladders(RequestsFile& file,
                                                                    const condor::Pool& pool) {
  const io::RetrySchedulePolicy policy(pool, io::kSubmitScheduleAttribute);
  const classad::Dialect dialect = pool.schedd.release->get_dialect();
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = file.submissions.try_emplace({policy, dialect});
  if (!is_new) return entry->second;
  for (const io::RetrySchedule& ladder : file.ladders) {
    std::vector<std::string> steps;
    for (const int32_t mib : ladder) steps.push_back(std::to_string(mib));
    entry->second.push_back(io::make_submission(io::make_retry_commands(steps, policy), arena_, dialect));
  }
  return entry->second;
}

std::shared_ptr<const workload::Workload> SizedJobs::apply_requests(const io::Scenario& scenario,
                                                                    const condor::Pool& pool,
                                                                    const workload::Workload& jobs) {
  RequestsFile& file = load_file(scenario);
  const std::vector<workload::Submission>& ladder_submissions = compile_ladders(file, pool);
  const auto catalog = workload::Catalog::make_extension(jobs.catalog);
  auto sized = std::make_shared<workload::Workload>(jobs);
  sized->catalog = catalog;
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, uint32_t> merged;
  for (workload::Job& job : sized->jobs) {
    const std::optional<uint32_t> ladder = file.find_ladder(catalog->get_id(job.row));
    if (!ladder) continue;
    const auto [entry, is_new] = merged.try_emplace({job.submission, *ladder}, catalog->submissions.size());
    if (is_new) {
      workload::Submission submission = catalog->submissions[job.submission];
      for (const auto& [name, value] : ladder_submissions[*ladder].attributes.get_entries())
        submission.attributes.set(name, value);
      submission.on_evict = ladder_submissions[*ladder].on_evict;
      catalog->submissions.push_back(std::move(submission));
    }
    job.submission = entry->second;
  }
  return sized;
}

std::vector<std::string> SizedJobs::check_requests(const io::Scenario& scenario,
                                                   const workload::Catalog& catalog) {
  const RequestsFile& file = load_file(scenario);
  size_t listed_count = 0;
  for (uint32_t row = 0; row < catalog.get_row_count(); ++row)
    listed_count += file.find_ladder(catalog.get_id(row)) ? 1 : 0;
  if (listed_count == 0)
    throw sim::InputError({scenario.requests.string()},
                          "none of these job ids is in the workload; run `headroom size` on these jobs");
  std::vector<std::string> warnings;
  if (listed_count < catalog.get_row_count())
    warnings.push_back(fmt::format("{} job(s) are not listed, and keep their own requests",
                                   catalog.get_row_count() - listed_count));
  if (listed_count < file.ladder_by_job.size())
    warnings.push_back(
        fmt::format("{} job id(s) are not in the workload", file.ladder_by_job.size() - listed_count));
  return warnings;
}

}  // namespace headroom::analysis

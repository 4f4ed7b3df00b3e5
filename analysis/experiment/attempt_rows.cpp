#include <fmt/format.h>

#include "analysis/experiment/result_files.h"

namespace headroom::analysis {
namespace {

constexpr size_t kChunkBytes = 1 << 17;

class AttemptRowWriter final : public RunObserver {
 public:
  AttemptRowWriter(io::CsvWriter key_cells, const workload::Workload& workload, io::OutputFile& file,
                   const std::filesystem::path& spill_path)
      : key_cells_(std::move(key_cells)),
        workload_(workload),
        file_(file),
        spill_file_(spill_path, spill_path) {}

  bool needs_reported_memory() const override { return true; }

  void on_attempt_ended(const condor::AttemptRecord& attempt) override {
    csv_.add_cells(key_cells_)
        .add_text(workload_.get_job_id(*attempt.job))
        .add_text(workload_.catalog->owners[attempt.job->owner]);
    csv_.add_integer(attempt.attempt).add_text(get_node_name(attempt)).add_integer(attempt.slot.memory.count);
    csv_.add_thousandths(attempt.start.count()).add_thousandths(attempt.end.count());
    csv_.add_text(get_outcome_name(attempt.outcome)).add_text(attempt.cause);
    attempt.outcome == condor::Outcome::kHeld ? csv_.add_integer(attempt.hold_code) : csv_.add_text("");
    // Rounded up, so that a value over a limit is printed as over it.
    for (const sim::Kib peak : {attempt.true_peak, attempt.reported_usage})
      csv_.add_thousandths((peak.count * 1000 + 1023) / 1024);
    csv_.add_integer(attempt.slot_id)
        .add_integer(attempt.slot.cpus)
        .add_integer(attempt.request.memory.count);
    csv_.add_thousandths(attempt.stall_time.count()).end_row();
    if (csv_.get_text().size() >= kChunkBytes) is_next_to_commit() ? commit_results() : flush_to(spill_file_);
  }

  void on_run_ended(sim::Time, sim::Time) override {
    node_names_.clear();
    if (spill_file_.get_byte_count() > 0) spill_file_.close();
  }

  void commit_results() override {
    if (spill_file_.get_byte_count() > 0) {
      spill_file_.close();
      file_.append_file(spill_file_.get_temporary_path());
      std::filesystem::remove(spill_file_.get_temporary_path());
      spill_file_.clear();
    }
    flush_to(file_);
  }

 private:
  const std::string& get_node_name(const condor::AttemptRecord& attempt) {
    std::vector<std::string>& names = node_names_[attempt.group];
    names.resize(attempt.group->hardware.count);
    std::string& name = names[attempt.node_index];
    if (name.empty()) name = attempt.group->hardware.get_node_name(attempt.node_index);
    return name;
  }

  void flush_to(io::OutputFile& file) {
    file.write(csv_.get_text());
    csv_.clear();
  }

  io::CsvWriter key_cells_, csv_;
  const workload::Workload& workload_;
  std::map<const condor::NodeGroup*, std::vector<std::string>> node_names_;
  io::OutputFile& file_;
  io::OutputFile spill_file_;
};

}  // namespace

RunObserverFactory make_attempt_writer(io::OutputFile& file,
                                       const std::filesystem::path& temporary_directory) {
  return [&file, temporary_directory](const Run& run, const SweepPoint& point, const CompiledScenario&,
                                      const workload::Workload& workload) {
    return std::make_unique<AttemptRowWriter>(
        format_key_cells(point, run.replication), workload, file,
        temporary_directory / fmt::format("attempts-{}-{}", run.point, run.replication));
  };
}

}  // namespace headroom::analysis

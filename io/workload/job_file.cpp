#include "io/workload/job_file.h"

#include <fmt/format.h>

#include <cmath>

#include "io/workload/derived_columns.h"
#include "io/workload/job_row_reader.h"
#include "models/condor/ads/attribute_names.h"

namespace headroom::io {
namespace {

using workload::Job;

// `cluster.process`, with the suffix `~N` that `import` gives a repeated id.
bool is_htcondor_job_id(std::string_view id) {
  return id.contains('.') && id.find_first_not_of("0123456789.~") == std::string_view::npos;
}

// Caches the index of each short name in one column, since few names are distinct.
class NameIndexCache {
 public:
  template <class LookUp>
  uint32_t find(std::string_view cell, const LookUp& look_up) {
    if (cell.empty() || cell.size() > padded::kMaxKeyLength) return look_up(cell);
    const padded::PackedKey key = padded::pack_key(cell);
    const auto found = indexes_.find(key);
    return found != indexes_.end() ? found->second : indexes_[key] = look_up(cell);
  }

 private:
  absl::flat_hash_map<padded::PackedKey, uint32_t> indexes_;
};

class JobFileLoader {
 public:
  JobFileLoader(LineReader lines, WorkloadBuilder& builder) : reader_(std::move(lines)), builder_(builder) {
    for (const size_t cell : reader_.get_attribute_columns()) {
      const std::string& header = table_.get_header()[cell];
      if (condor::is_managed_by_htcondor(classad::hash_name(header))) {
        builder_.loaded.warnings.push_back(
            fmt::format("{}: column `{}` is not used, because the simulated HTCondor sets that attribute",
                        table_.get_location().to_string(), header));
      } else {
        attribute_columns_.emplace_back(cell, builder_.intern_column(header));
      }
    }
  }

  void load_jobs() {
    const size_t task_cell = table_.get_column_index(workload::kTaskAttribute);
    // Release 1.0.0 imported only the base name of Cmd, as Task. That is a valid Cmd for the same Task.
    const bool restores_executable =
        reader_.has_history() && task_cell != CsvReader::kMissingColumn &&
        table_.get_column_index(kExecutableAttribute) == CsvReader::kMissingColumn;
    for (JobRow row; reader_.read_row(row);) {
      Job& job = !row.id.empty()
                     ? builder_.add_job(row.id, table_.get_location())
                     : builder_.add_job(fmt::format_int(builder_.get_catalog().get_row_count() + 1).c_str(),
                                        table_.get_location());
      set_fields(row, job);
      if (reader_.has_history()) {
        row.recorded.node_group = intern_node_group(row.recorded_node_group);
        builder_.add_history(job, row.bound, row.recorded);
      }
      for (const auto& [cell, column] : attribute_columns_) set_attribute(cell, job, column);
      if (restores_executable && is_htcondor_job_id(row.id))
        set_attribute(task_cell, job, builder_.intern_column(std::string(kExecutableAttribute)));
      builder_.finalize_job(job);
    }
  }

 private:
  void set_fields(const JobRow& row, Job& job) {
    job.owner = owners_.find(row.owner, [&](std::string_view name) { return builder_.intern_owner(name); });
    job.submit = sim::from_seconds(row.submit_s);
    if (!row.curve.empty())
      job.curve = curves_.find(row.curve, [&](std::string_view name) { return get_curve_index(name); });
    const workload::Curve& curve = builder_.get_catalog().curves[job.curve];
    job.runtime = has_value(row.runtime_s) ? sim::from_seconds(row.runtime_s)
                                           : sim::from_milliseconds(curve.get_length_ms());
    job.peak_kib = static_cast<uint32_t>(
        (has_value(row.peak_mib) ? sim::mib_to_kib(row.peak_mib) : curve.get_peak()).count);
    if (has_value(row.cpus)) job.request_cpus = static_cast<int32_t>(row.cpus);
    if (has_value(row.request_mib)) job.request_mib = static_cast<int32_t>(std::ceil(row.request_mib));
    builder_.set_submission(job, row.request_expression, row.commands, has_value(row.cpus),
                            table_.get_location());
  }

  uint32_t get_curve_index(std::string_view name) const {
    const auto found = builder_.get_curves().find(absl::string_view(name.data(), name.size()));
    if (found == builder_.get_curves().end())
      table_.throw_error(fmt::format("there is no curve `{}`; {}", name,
                                     builder_.get_curves().empty() ? "name a curve file in workload.curves"
                                                                   : "add it to the curve file"));
    return found->second;
  }

  int32_t intern_node_group(std::string_view cell) {
    if (cell.empty()) return -1;
    return static_cast<int32_t>(node_groups_.find(cell, [&](std::string_view name) {
      std::vector<std::string>& names = builder_.get_catalog().recorded_node_groups;
      const auto index = static_cast<uint32_t>(std::ranges::find(names, name) - names.begin());
      if (index == names.size()) names.emplace_back(name);
      return index;
    }));
  }

  void set_attribute(size_t cell, const Job& job, size_t column) {
    if (const std::string_view text = table_.get_cell(cell); !text.empty())
      builder_.set_attribute(job, column, builder_.parse_attribute_value(text, reader_.read_real(cell)));
  }

  JobRowReader reader_;
  const CsvReader& table_ = reader_.get_table();
  WorkloadBuilder& builder_;
  NameIndexCache owners_, curves_, node_groups_;
  std::vector<std::pair<size_t, size_t>> attribute_columns_;  // Index in the file, and in the catalog.
};

}  // namespace

void add_job_file(LineReader lines, WorkloadBuilder& builder) {
  JobFileLoader(std::move(lines), builder).load_jobs();
}

}  // namespace headroom::io

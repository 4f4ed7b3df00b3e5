#include "io/trace/readers/read_trace.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "io/condor/config.h"
#include "io/trace/first_requests.h"
#include "io/trace/peak_evidence.h"
#include "io/trace/readers/job_ads.h"
#include "io/trace/readers/job_events.h"
#include "io/trace/readers/kept_attributes.h"
#include "io/trace/readers/readers.h"
#include "io/trace/readers/recording.h"

namespace headroom::io::trace {
namespace {

namespace fs = std::filesystem;

struct InputFile {
  fs::path path;
  DetectedFormat format;
  // Only for a pipe, which cannot be reopened. Regular files are closed to save descriptors.
  std::optional<LineReader> reader;
};

class InputCollector {
 public:
  InputCollector(const ReadOptions& options, Trace& trace) : options_(options), trace_(trace) {}

  void add_path(const fs::path& path) {
    std::error_code error;
    if (!fs::is_directory(path, error)) return add_file(path);
    constexpr const char* kSkipReason = "a file in a directory is of no known format";
    for (const fs::path& file : list_files(path)) {
      try {
        add_file(file);
      } catch (const UnknownFormatError&) {
        trace_.skip_record(kSkipReason, {file.string()});
      } catch (const sim::InputError& file_error) {
        trace_.skip_record(kSkipReason, {file.string()});
        trace_.warnings.emplace_back(file_error.what());
      }
    }
  }

  std::vector<InputFile> sources;

 private:
  std::set<fs::path> list_files(const fs::path& directory) const {
    std::set<fs::path> files;
    std::error_code error, ignored_error;
    for (fs::recursive_directory_iterator entry(directory, error); !error && entry != decltype(entry)();
         entry.increment(error)) {
      const bool ignored = is_excluded_file_name(entry->path().filename().string()) ||
                           fs::equivalent(*entry, options_.ignored_directory, ignored_error);
      if (ignored) entry.disable_recursion_pending();
      if (!ignored && entry->is_regular_file(ignored_error)) files.insert(*entry);
    }
    if (error) throw sim::InputError({directory.string()}, "cannot list the directory: " + error.message());
    return files;
  }

  void add_file(const fs::path& path) {
    std::error_code error;
    const bool regular = path != "-" && fs::is_regular_file(path, error);
    if (!seen_.insert(regular ? fs::canonical(path) : path).second) return;
    LineReader lines = trace_.inputs->open_file(path);
    InputFile source{path, detect_format(lines.peek_buffer(), options_.format_options), {}};
    if (source.format.kind == FormatKind::kNone && source.format.error_message.empty())
      throw UnknownFormatError(
          {lines.get_location().file, 1},
          "its format is not one that Headroom knows. For -af output without a header, name the attributes "
          "with --columns; for another table, say what its columns hold with --map, as in "
          "`headroom import FILE --map peak=rss:GB,runtime=hours:h`");
    if (source.format.kind == FormatKind::kNone)
      throw sim::InputError({lines.get_location().file, 1}, source.format.error_message);
    if (!regular) source.reader = std::move(lines);
    sources.push_back(std::move(source));
  }

  const ReadOptions& options_;
  Trace& trace_;
  std::set<fs::path> seen_;
};

class TraceReader {
 public:
  TraceReader(const ReadOptions& options, Trace& trace) : options_(options), trace_(trace) {}

  void read_file(InputFile& source) {
    const FormatKind kind = source.format.kind;
    LineReader lines = source.reader ? std::move(*source.reader) : trace_.inputs->open_file(source.path);
    ++trace_.formats[std::string(get_format_name(kind))];
    trace_.has_event_log |=
        kind == FormatKind::kJsonEvents || kind == FormatKind::kXmlEvents || kind == FormatKind::kEventLog;
    const AdSink sink = [&](const RawAd& ad) {
      add_ad(ad);
      if (!ad.get_date_error()) return;
      // As in other tables, an invalid value excludes only its row.
      if (kind != FormatKind::kAdTable) throw sim::InputError(*ad.get_date_error());
      trace_.skip_invalid_value(*ad.get_date_error());
    };
    switch (kind) {
      case FormatKind::kEmpty: return;
      case FormatKind::kConfig: return trace_.configs.push_back({source.path, read_text(std::move(lines))});
      case FormatKind::kCurveTable: return add_curves(source.path, std::move(lines));
      case FormatKind::kJobTable: return read_job_table(std::move(lines), make_curve_finder(source), trace_);
      case FormatKind::kLongAds: return read_long_ads(lines, trace_, sink);
      case FormatKind::kLabelledAds: return read_labelled_ads(lines, sink);
      case FormatKind::kJsonAds:
      case FormatKind::kJsonEvents: return read_json_ads(lines, trace_, sink);
      case FormatKind::kXmlAds:
      case FormatKind::kXmlEvents: return read_xml_ads(lines, trace_, sink);
      case FormatKind::kEventLog: return get_event_reader().read_text(lines);
      case FormatKind::kSwf: return read_swf(lines, trace_);
      default: break;
    }
    TableReader rows(std::move(lines), source.format.layout);
    switch (kind) {
      case FormatKind::kAdTable: return read_table_ads(rows, trace_, sink);
      case FormatKind::kPrmon: return read_prmon(rows, trace_);
      case FormatKind::kRecording: return read_recording(rows, trace_, recorded_attempts_);
      case FormatKind::kSacct: return read_sacct(rows, trace_);
      case FormatKind::kNextflow: return read_nextflow(rows, trace_);
      default: return read_mapped_table(rows, source.format.mapping, options_.kept_attributes, trace_);
    }
  }

  void finish_reading() {
    if (events_) events_->close_open_jobs();
    if (trace_.jobs.empty()) add_job_for_each_curve();
    join_recordings(std::move(recorded_attempts_), trace_);
  }

 private:
  void add_ad(const RawAd& ad) {
    if (ad.has_attribute("EventTypeNumber"_name)) return get_event_reader().add_ad(ad);
    const bool is_job = ad.has_attribute("QDate"_name) || ad.has_attribute("JobStatus"_name) ||
                        ad.has_attribute("RemoteWallClockTime"_name) ||
                        ad.has_attribute("CommittedTime"_name) || ad.has_attribute("CompletionDate"_name) ||
                        ad.has_attribute("LastRemoteWallClockTime"_name);
    const bool is_slot = ad.has_attribute("TotalMemory"_name) || ad.has_attribute("SlotType"_name) ||
                         (ad.has_attribute("Cpus"_name) && ad.has_attribute("Memory"_name));
    if (is_slot && (!is_job || ad.get_text("MyType"_name) == "Machine")) return add_slot(ad, slots_, trace_);
    if (!is_job) return trace_.skip_record("an ad of neither a job nor a slot", ad.origin);
    // Constructed lazily, because it depends on the configuration files.
    if (!jobs_)
      jobs_.emplace(
          JobAdOptions{options_.trust_image_size, select_kept_attributes(trace_, options_.kept_attributes)},
          trace_);
    jobs_->add_ad(ad);
  }

  EventLogReader& get_event_reader() { return events_ ? *events_ : events_.emplace(trace_); }

  void add_curves(const fs::path& path, LineReader lines) {
    for (NamedCurve& curve : read_curve_file(std::move(lines))) {
      if (!curves_[path.parent_path()].try_emplace(curve.name, trace_.curves.size()).second)
        throw sim::InputError({path.string()},
                              fmt::format("curve `{}` is also in an earlier file; rename one", curve.name));
      trace_.curves.push_back(std::move(curve));
    }
  }

  // Curves in the job file's directory take precedence, since two imports may use the same names.
  FindCurve make_curve_finder(const InputFile& jobs) {
    const fs::path directory = jobs.path.parent_path();
    for (const char* name : {"curves.csv", "curves.csv.gz"})
      if (std::error_code error; jobs.format.layout.has_column("curve") && !curves_.contains(directory) &&
                                 fs::exists(directory / name, error)) {
        add_curves(directory / name, trace_.inputs->open_file(directory / name));
      }
    return [this, &local_curves = curves_[directory]](const std::string& name) {
      if (const auto found = local_curves.find(name); found != local_curves.end())
        return static_cast<int>(found->second);
      for (const auto& [other, names] : curves_)
        if (names.contains(name)) return static_cast<int>(names.at(name));
      return -1;
    };
  }

  void add_job_for_each_curve() {
    for (size_t i = 0; i < trace_.curves.size(); ++i) {
      const auto& [name, curve] = trace_.curves[i];
      if (name.empty()) continue;  // Its job was left out.
      trace_.add_job({.id = name,
                      .runtime_s = sim::to_seconds(curve.times.back() - curve.times.front()),
                      .peak_mib = sim::to_real_mib({*std::ranges::max_element(curve.resident)}),
                      .curve = static_cast<int>(i),
                      .clock = ClockType::kRelative},
                     {"curve " + name});
    }
  }

  const ReadOptions& options_;
  Trace& trace_;
  std::map<fs::path, CurveNames> curves_;  // By directory.
  std::optional<JobAdReader> jobs_;
  std::optional<EventLogReader> events_;
  absl::flat_hash_set<std::string> slots_;
  std::vector<RecordedAttempt> recorded_attempts_;
};

void sort_inputs(std::vector<InputFile>& sources) {
  std::ranges::stable_sort(sources, {}, [](const InputFile& source) {
    return std::tuple(source.format.kind, source.format.first_month > 0, source.format.first_time);
  });
  // Logs without years start after the largest gap between their first months.
  const auto month = [](const InputFile& source) { return source.format.first_month; };
  const auto first = std::ranges::find_if(sources, month);
  if (first == sources.end()) return;
  auto earliest = first;
  int max_gap = month(*first) + 12 - month(sources.back());
  for (auto source = first + 1; source != sources.end(); ++source) {
    const int gap = month(*source) - month(*(source - 1));
    if (gap > max_gap) std::tie(earliest, max_gap) = std::pair(source, gap);
  }
  std::rotate(first, earliest, sources.end());
}

[[noreturn]] void throw_no_jobs_error(const fs::path& first, const Trace& trace) {
  std::string details;
  for (const auto& [reason, skipped] : trace.skipped)
    details += fmt::format("\n  {} left out: {} ({})", skipped.count, reason, skipped.first);
  throw sim::InputError(
      {first == "-" ? "standard input" : first.string()},
      "found no job that ever ran; add the output of `condor_history -long`, or a job event log" + details);
}

}  // namespace

Trace read_trace(const std::vector<fs::path>& paths, const ReadOptions& options,
                 std::shared_ptr<InputTracker> inputs) {
  Trace trace;
  trace.inputs = std::move(inputs);
  InputCollector collector(options, trace);
  for (const fs::path& path : paths) collector.add_path(path);
  sort_inputs(collector.sources);
  TraceReader reader(options, trace);
  for (InputFile& source : collector.sources) reader.read_file(source);
  reader.finish_reading();
  trace.finalize_jobs();
  refine_peaks(trace);
  if (trace.nodes.empty() && std::ranges::none_of(trace.jobs, &JobRecord::has_started))
    throw_no_jobs_error(paths.front(), trace);
  infer_first_requests(trace);
  return trace;
}

}  // namespace headroom::io::trace

#include "io/trace/readers/format.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>

#include "io/file/limits.h"
#include "io/text/cell_splitter.h"
#include "io/text/quantities.h"
#include "io/text/text.h"
#include "io/trace/readers/recording.h"

namespace headroom::io::trace {
namespace {

using Lines = std::vector<std::string_view>;

constexpr size_t kMaxHeadLineCount = 2000, kMaxTitleLineCount = 50, kMaxHeaderBytes = 1 << 17;

Lines split_lines(std::string_view head) {
  const char end = !head.contains('\n') ? '\r' : '\n';
  Lines lines;
  while (!head.empty() && lines.size() < kMaxHeadLineCount) {
    const std::string_view line = head.substr(0, head.find(end));
    lines.push_back(line);
    head.remove_prefix(std::min(head.size(), line.size() + 1));
  }
  return lines;
}

std::string_view get_first_word(std::string_view line) {
  const auto is_name_character = [](char character) {
    return absl::ascii_isalnum(character) || character == '_' || character == '.';
  };
  return line.substr(0, std::ranges::find_if_not(line, is_name_character) - line.begin());
}

bool is_assignment(std::string_view line) {
  const std::string_view name = get_first_word(line), rest = trim(line.substr(name.size()));
  return !name.empty() && (rest.starts_with('=') || rest.starts_with("@="));
}

// Ads and configuration are both `name = value`. No knob has one of these names.
bool is_ad_attribute(std::string_view name) {
  const std::string key = to_lower(name);
  for (const char* attribute : {"clusterid", "globaljobid", "qdate", "jobstatus", "remotewallclocktime",
                                "mytype", "totalmemory", "slottype", "residentsetsize_raw", "committedtime"})
    if (key == attribute) return true;
  return false;
}

FormatKind classify_assignments(const Lines& lines, std::string_view first) {
  if (is_assignment(first) && std::ranges::count(first, '=') > 1) {
    const std::vector<std::string> words = split(first, " \t");
    for (size_t i = 1; i + 1 < words.size(); ++i)
      if (words[i + 1] == "=" && is_ad_attribute(words[i])) return FormatKind::kLabelledAds;
  }
  bool submit_file = false;
  for (const std::string_view raw_line : lines) {
    const std::string_view line = trim(raw_line), name = get_first_word(line);
    if (is_assignment(line) && is_ad_attribute(name)) return FormatKind::kLongAds;
    submit_file |= name.size() == 5 && to_lower(name) == "queue" && !is_assignment(line);
  }
  const std::string word = to_lower(get_first_word(first));
  const bool directive = word == "if" || ((word == "use" || word == "include") && first.contains(':'));
  return !submit_file && (directive || is_assignment(first)) ? FormatKind::kConfig : FormatKind::kNone;
}

DetectedFormat classify_header(const TableFormat& layout, const FormatOptions& format_options) {
  const auto has_any_column = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::any_of(names, [&](std::string_view name) { return layout.has_column(name); });
  };
  if (format_options.mapping.matches_header(layout))
    return {FormatKind::kMappedTable, layout, format_options.mapping};
  if (is_recording_header(layout)) return {FormatKind::kRecording, layout};
  if (layout.has_column("t_s") && layout.has_column("rss_mib")) return {FormatKind::kCurveTable, layout};
  if (has_any_column({"peak_memory_mib", "runtime_s", "curve"})) return {FormatKind::kJobTable, layout};
  if (has_any_column({"peak_rss"}) && has_any_column({"realtime", "duration"}))
    return {FormatKind::kNextflow, layout};
  if (has_any_column({"JobID", "JobIDRaw"}) && has_any_column({"MaxRSS", "ReqMem", "Elapsed", "ElapsedRaw"}))
    return {FormatKind::kSacct, layout};
  if (has_any_column({"Time", "wtime"}) && has_any_column({"pss", "rss"}) && has_any_column({"vmem", "swap"}))
    return {FormatKind::kPrmon, layout};
  const bool jobs = has_any_column({"RemoteWallClockTime", "CommittedTime", "CompletionDate",
                                    "LastRemoteWallClockTime", "QDate", "_source.QDate"});
  if (jobs || (has_any_column({"Machine", "Name"}) && has_any_column({"TotalCpus", "Cpus"}) &&
               has_any_column({"TotalMemory", "Memory"})))
    return {FormatKind::kAdTable, layout};
  if (const auto mapping = ColumnMapping::find_builtin(layout))
    return {FormatKind::kMappedTable, layout, *mapping};
  if (has_any_column({"RUN_TIME", "BATCH_NAME"}) && has_any_column({"SUBMITTED"}))
    return {.error_message =
                "this listing shows neither the memory that jobs asked for nor their peaks; run "
                "`condor_history -long` or `condor_q -long` and import that"};
  if (has_any_column({"JobID"}) && has_any_column({"ExitCode"}) && has_any_column({"State"}))
    return {
        .error_message =
            "this listing shows no job's time or memory; run `sacct -P -o "
            "JobID,User,JobName,Submit,Start,End,Elapsed,NCPUS,NTasks,ReqMem,MaxRSS,State` and import that"};
  if (has_any_column({"ActvtyTime", "TotalGb"}))
    return {.error_message =
                "this listing does not show whole nodes; run `condor_status -long` and import that"};
  return {};
}

DetectedFormat find_header(const Lines& lines, const FormatOptions& format_options) {
  std::vector<std::string_view> cells;
  for (size_t row = 0; row < std::min(lines.size(), kMaxTitleLineCount); ++row) {
    const std::string_view line = trim(lines[row]);
    if (line.size() > kMaxHeaderBytes) continue;
    for (const char separator : {',', ';', '\t', '|', ' '}) {
      const bool is_printed =
          separator == ' ' || (separator == ',' && line.contains(", ") && !line.contains('"'));
      split_cells(line, separator, is_printed ? CellSyntax::kPrinted : CellSyntax::kCsv, cells);
      // MemoryMonitor pads its header, and only that, with tabs.
      if (cells.empty() || cells.size() > limits::kMaxColumnCount || (cells.size() < 2 && separator != ' ') ||
          (separator == '\t' && line.contains("\t\t\t") && !cells.back().empty()))
        continue;
      TableFormat layout{{}, static_cast<int64_t>(row + 1), separator, is_printed};
      for (std::string buffer; const std::string_view cell : cells)
        layout.header.emplace_back(unquote_cell(cell, buffer));
      if (separator == ' ' && row + 1 < lines.size() &&
          lines[row + 1].find_first_not_of("- \r") == std::string_view::npos)
        layout.header_underline = lines[row + 1].substr(0, lines[row + 1].find('\r'));
      DetectedFormat format = classify_header(layout, format_options);
      // Slurm and `-af:t` never quote, though a job's name or an expression may hold quotes.
      format.layout.is_printed |=
          separator == '|' && format.kind == FormatKind::kSacct && !line.contains('"');
      if (format.kind != FormatKind::kNone || !format.error_message.empty()) return format;
    }
  }
  return {};
}

// For `-af` output without a header. Prefers the --columns list whose length equals the first row's.
DetectedFormat match_column_names(std::string_view first, const FormatOptions& format_options) {
  std::vector<std::string_view> cells;
  for (const bool requires_exact_count : {true, false}) {
    for (const std::string& names : format_options.columns) {
      for (const char separator : {'\t', '|', ',', ' '}) {
        TableFormat layout{split(names, ", \t"), 0, separator, true};
        split_cells(first, separator, CellSyntax::kPrinted, cells);
        const bool has_id = cells[0].find('.') != std::string_view::npos && parse_number(cells[0]) &&
                            !layout.has_column("ID");
        if (has_id && cells.size() > layout.header.size())
          layout.header.insert(layout.header.begin(), "ID");                 // -af:j
        if (cells.size() == 1 && separator == ' ') layout.separator = '\n';  // -af:n
        if (layout.separator != '\n' && (requires_exact_count ? cells.size() != layout.header.size()
                                                              : cells.size() < layout.header.size()))
          continue;
        if (DetectedFormat format = classify_header(layout, format_options); format.kind != FormatKind::kNone)
          return format;
        return {.error_message =
                    "--columns must name HTCondor's attributes as they were given to -af, or go with --map"};
      }
    }
  }
  split_cells(first, ' ', CellSyntax::kPrinted, cells);
  return {.error_message =
              fmt::format("its first row has {} cells, which --columns does not match", cells.size())};
}

// A title above a table may begin with a bracket too.
bool is_json_start(std::string_view line) {
  const std::string_view rest = trim(line.substr(1));
  return (line[0] == '{' || line[0] == '[') && (rest.empty() || rest.find_first_of("{}]\"") == 0);
}

bool is_swf(const Lines& lines, bool may_lack_comments) {
  const auto row = std::ranges::find_if(
      lines, [](std::string_view line) { return !trim(line).empty() && !trim(line).starts_with(';'); });
  if (row == lines.end() || (row == lines.begin() && !may_lack_comments)) return false;
  const std::vector<std::string> cells = split(*row, " \t");
  // Unlike -af output, it has no Unix times.
  return cells.size() == 18 && std::ranges::all_of(cells, [](const std::string& cell) {
           return parse_number(cell).value_or(1e9) < 1e9;
         });
}

}  // namespace

DetectedFormat detect_format(std::string_view head, const FormatOptions& format_options) {
  const Lines lines = split_lines(head);
  if (trim(head).empty()) return {FormatKind::kEmpty};
  const auto first_content_line = std::ranges::find_if(lines, [](std::string_view line) {
    return !trim(line).empty() && !trim(line).starts_with('#') && !line.starts_with("-- ") &&
           !line.starts_with("//") && !line.starts_with("```") && !line.starts_with("sep=");
  });
  if (first_content_line == lines.end())
    return {trim(head).starts_with('#') ? FormatKind::kConfig : FormatKind::kEmpty};
  const std::string_view first = trim(*first_content_line);

  const bool events = head.contains("\"EventTypeNumber\"");
  if (is_json_start(first)) return {events ? FormatKind::kJsonEvents : FormatKind::kJsonAds};
  if (first.starts_with("<?xml") || first.starts_with("<c"))
    return {events ? FormatKind::kXmlEvents : FormatKind::kXmlAds};
  for (const std::string_view line : std::span(lines).first(std::min(lines.size(), kMaxTitleLineCount))) {
    const size_t id_end = line.find(") ");
    if (line.size() > 5 && line.substr(3, 2) == " (" && parse_number(line.substr(0, 3)) &&
        id_end != std::string_view::npos) {
      const std::string_view time = line.substr(id_end + 2, 19);
      const double month = time.find('/') == 2 ? parse_number(time.substr(0, 2)).value_or(0) : 0;
      return {.kind = FormatKind::kEventLog,
              .first_time = std::string(time),
              .first_month = static_cast<int>(month)};
    }
  }
  if (const FormatKind kind = classify_assignments(lines, first); kind != FormatKind::kNone) return {kind};
  if (is_swf(lines, format_options.columns.empty())) return {FormatKind::kSwf};
  if (DetectedFormat format = find_header(lines, format_options);
      format.kind != FormatKind::kNone || !format.error_message.empty())
    return format;
  if (!format_options.columns.empty()) return match_column_names(first, format_options);
  if (!format_options.mapping.empty())
    return {.error_message = fmt::format("it has no column `{}`, which --map names",
                                         format_options.mapping[ColumnMapping::kPeak].column)};
  return {};
}

std::string_view get_format_name(FormatKind kind) {
  switch (kind) {
    case FormatKind::kConfig: return "HTCondor configuration";
    case FormatKind::kCurveTable: return "Headroom curves";
    case FormatKind::kJobTable: return "Headroom jobs";
    case FormatKind::kLongAds: return "ads in long form";
    case FormatKind::kJsonAds: return "ads in JSON";
    case FormatKind::kXmlAds: return "ads in XML";
    case FormatKind::kLabelledAds:
    case FormatKind::kAdTable: return "ads in a table";
    case FormatKind::kPrmon: return "prmon series";
    case FormatKind::kRecording: return "cgroup recording";
    case FormatKind::kSwf: return "SWF";
    case FormatKind::kNextflow: return "Nextflow trace";
    case FormatKind::kMappedTable: return "mapped table";
    case FormatKind::kSacct: return "Slurm accounting";
    case FormatKind::kJsonEvents:
    case FormatKind::kXmlEvents:
    case FormatKind::kEventLog: return "job event log";
    default: return "empty";
  }
}

}  // namespace headroom::io::trace

#pragma once

#include "io/trace/readers/mapped_table.h"

namespace headroom::io::trace {

// Files are read in this order, because a format may depend on those before it.
enum class FormatKind : uint8_t {
  kNone,
  kEmpty,
  kConfig,
  kCurveTable,
  kJobTable,
  kLongAds,
  kLabelledAds,
  kJsonAds,
  kXmlAds,
  kAdTable,
  kPrmon,
  kRecording,
  kSwf,
  kNextflow,
  kMappedTable,
  kSacct,
  kJsonEvents,
  kXmlEvents,
  kEventLog,
};

struct DetectedFormat {
  FormatKind kind = FormatKind::kNone;
  TableFormat layout{};
  ColumnMapping mapping{};
  std::string error_message{};  // Why a recognized file cannot be imported.
  std::string first_time{};     // First timestamp of an event log, for sorting rotated logs.
  int first_month = 0;  // Nonzero only if dates lack a year. Such logs are read last, and inherit the year.
};

// The --columns and --map options.
struct FormatOptions {
  std::vector<std::string> columns;  // Each lists the column names of one headerless table.
  ColumnMapping mapping{};
};

// Detects the format from `head`, the first bytes of a file.
DetectedFormat detect_format(std::string_view head, const FormatOptions& format_options);

std::string_view get_format_name(FormatKind kind);

}  // namespace headroom::io::trace

// The syntaxes of a job event log: text, and ads in JSON or XML.
#include <charconv>

#include "io/text/quantities.h"
#include "io/text/text.h"
#include "io/trace/readers/job_events.h"

namespace headroom::io::trace {
namespace {

constexpr double kInputStarted = 2;  // A FileTransferEvent's Type.

// Removes and returns the prefix of `text` before `delimiter`, and removes the delimiter.
std::string_view consume_until(std::string_view& text, char delimiter) {
  const std::string_view prefix = text.substr(0, text.find(delimiter));
  text.remove_prefix(std::min(text.size(), prefix.size() + 1));
  return prefix;
}

double parse_number_after(std::string_view text, std::string_view phrase) {
  const size_t position = text.find(phrase);
  double number = kUnknown;
  if (position != std::string_view::npos)
    std::from_chars(text.data() + position + phrase.size(), text.data() + text.size(), number);
  return std::isfinite(number) ? number : kUnknown;
}

int64_t to_integer(double number) { return std::abs(number) < 1e15 ? static_cast<int64_t>(number) : -1; }

bool is_event_header(std::string_view line) {
  return line.size() > 5 && line[3] == ' ' && line[4] == '(' && line[0] >= '0' && line[0] <= '9';
}

void read_codes(std::string_view text, Event& event) {
  event.code = parse_number_after(text, "Code ");
  event.subcode = parse_number_after(text, "Subcode ");
}

// `005 (123.000.000) 2024-05-01 00:27:30 Job terminated.`
std::expected<Event, std::string> read_event_header(std::string_view line,
                                                    LogTimestampParser& timestamp_parser) {
  Event event;
  event.type = static_cast<int>(to_integer(parse_number_after(consume_until(line, '('), "")));
  event.cluster = to_integer(parse_number_after(consume_until(line, '.'), ""));
  event.proc = to_integer(parse_number_after(consume_until(line, '.'), ""));
  consume_until(line, ' ');
  std::string_view timestamp = consume_until(line, ' ');
  const std::string_view day = consume_until(timestamp, 'T');
  const DateResult time_s =
      timestamp_parser.parse_timestamp(day, timestamp.empty() ? consume_until(line, ' ') : timestamp);
  if (!time_s) return std::unexpected(time_s.error());
  event.time_s = *time_s;
  if (event.type == Event::kSubmit) event.text = line.substr(std::min(line.find('<'), line.size()));
  if (event.type == Event::kEvicted) read_codes(line, event);
  event.starts_input = event.type == Event::kTransfer && line.starts_with("Started transferring input");
  return event;
}

// Parses the `Partitionable Resources` table. The Usage cell can be empty, so it is located by its offset.
class ResourceTable {
 public:
  void read_line(std::string_view line, Event& event) {
    const size_t colon = line.find(':');
    if (colon == std::string_view::npos) return;
    const std::string_view label = trim(line.substr(0, colon)), cells = line.substr(colon);
    if (label == "Partitionable Resources") {
      usage_end_ = cells.find("Usage") + 5;
      return;
    }
    if (usage_end_ == 0 || (label != "Cpus" && !label.starts_with("Memory") && label != "TimeSlotBusy (s)"))
      return;
    std::vector<std::string> values = split(cells.substr(1), " \t");
    if (values.size() < 3 && trim(cells.substr(1, usage_end_ - 1)).empty()) values.insert(values.begin(), "");
    values.resize(3);
    const auto value = [&](size_t column) { return parse_number(values[column]).value_or(kUnknown); };
    if (label == "Cpus") {
      event.cpus = value(1);
    } else if (label.starts_with("Memory")) {
      event.usage_mib = value(0);
      event.request_mib = value(1);
      event.slot_mib = value(2);
    } else {
      event.busy_s = value(0);
    }
  }

 private:
  size_t usage_end_ = 0;
};

void read_detail(std::string_view line, ResourceTable& table, Event& event) {
  switch (event.type) {
    case Event::kSize:
      if (line.ends_with("ResidentSetSize of job (KB)"))
        event.resident_mib = parse_number_after(line, "") / 1024;
      if (line.ends_with("MemoryUsage of job (MB)")) event.usage_mib = parse_number_after(line, "");
      break;
    case Event::kExecute:
      if (line.starts_with("Memory = ")) event.slot_mib = parse_number_after(line, "= ");
      if (line.starts_with("Cpus = ")) event.cpus = parse_number_after(line, "= ");
      break;
    case Event::kHeld:
      if (line.starts_with("Code ")) return read_codes(line, event);
      if (event.text.empty()) event.text = line;
      break;
    case Event::kEvicted:
    case Event::kTerminated:
      if (line.starts_with("Reason:")) event.text = line.substr(7);
      event.requeued |= line.ends_with("Job terminated and was requeued");
      if (line.starts_with("(0) Abnormal")) event.signal = parse_number_after(line, "signal ");
      table.read_line(line, event);
      break;
    case Event::kInformation:
      if (line.starts_with("Owner = \"") && line.ends_with('"'))
        event.text = line.substr(9, line.size() - 10);
      break;
    default: break;
  }
}

}  // namespace

void EventLogReader::read_text(LineReader& lines) {
  timestamp_parser_.start_file();
  sim::SourceLocation origin = lines.get_location();
  std::expected<Event, std::string> event;
  ResourceTable table;
  bool is_in_event = false;
  for (std::string_view line; lines.read_line(line);) {
    const std::string_view text = trim(line);
    if (is_event_header(text)) {
      if (is_in_event) trace_.skip_record("an event has no end", origin);
      origin.line = lines.get_line_number();
      is_in_event = true;
      table = {};
      event = read_event_header(text, timestamp_parser_);
    } else if (text == "..." && std::exchange(is_in_event, false)) {
      event ? add_event(*event) : trace_.skip_invalid_value({origin, event.error()});
    } else if (is_in_event && event) {
      read_detail(text, table, *event);
    }
  }
  if (is_in_event) trace_.skip_truncated_record(origin);
}

void EventLogReader::add_ad(const RawAd& ad) {
  Event event;
  event.type = static_cast<int>(to_integer(ad.get_number("EventTypeNumber"_name)));
  event.cluster = to_integer(ad.get_number("Cluster"_name));
  event.proc = to_integer(ad.get_number("Proc"_name));
  event.time_s = ad.get_date_s("EventTime"_name);
  if (ad.get_date_error()) return;
  if (!has_value(event.time_s)) return trace_.skip_record("an event has no time", ad.origin);
  const bool held = event.type == Event::kHeld;
  event.text = ad.get_text(event.type == Event::kSubmit        ? "SubmitHost"_name
                           : event.type == Event::kInformation ? "Owner"_name
                           : held                              ? "HoldReason"_name
                                                               : "Reason"_name);
  event.code = ad.get_number(held ? "HoldReasonCode"_name : "ReasonCode"_name);
  event.subcode = ad.get_number(held ? "HoldReasonSubCode"_name : "ReasonSubCode"_name);
  event.signal = ad.get_number("TerminatedBySignal"_name);
  event.requeued = ad.is_true("TerminatedAndRequeued"_name);
  event.resident_mib = ad.get_number("ResidentSetSize"_name) / 1024;
  event.usage_mib = ad.get_number("MemoryUsage"_name);
  event.request_mib = ad.get_number("RequestMemory"_name);
  event.slot_mib = ad.get_number("Memory"_name);
  event.cpus = value_or(ad.get_number("RequestCpus"_name), ad.get_number("Cpus"_name));
  event.busy_s = ad.get_number("TimeSlotBusyUsage"_name);
  event.starts_input = event.type == Event::kTransfer && ad.get_number("Type"_name) == kInputStarted;
  add_event(event);
}

}  // namespace headroom::io::trace

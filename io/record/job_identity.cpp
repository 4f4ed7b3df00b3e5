#include "io/record/job_identity.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <ranges>

#include "io/record/file_descriptor.h"
#include "io/text/quantities.h"
#include "io/text/text.h"

namespace headroom::io::record {
namespace {

constexpr size_t kMaxProcessFileBytes = 1 << 21, kMaxAttributeBytes = 255;
constexpr size_t kMaxListedProcessCount = 1024, kMaxExaminedProcessCount = 4;
constexpr int kMaxNestingDepth = 4;

struct CgroupProcess {
  uint64_t start_ticks;
  pid_t id;
  auto operator<=>(const CgroupProcess&) const = default;
};

std::string read_process_file(pid_t process_id, std::string_view name) {
  return read_regular_file(AT_FDCWD, fmt::format("/proc/{}/{}", process_id, name).c_str(),
                           kMaxProcessFileBytes);
}

// With cgroup v2 the processes are in a child of the job's cgroup.
void collect_processes(int directory, int depth, std::vector<CgroupProcess>& processes) {
  for (const std::string& line :
       split(read_regular_file(directory, "cgroup.procs", kMaxProcessFileBytes), "\n")) {
    CgroupProcess process{};
    if (processes.size() >= kMaxListedProcessCount || !absl::SimpleAtoi(line, &process.id)) return;
    // The start time is the 20th field after the command name, which may contain any character.
    const std::string status = read_process_file(process.id, "stat");
    const std::vector<std::string> fields =
        split(std::string_view(status).substr(status.rfind(')') + 1), " ");
    if (fields.size() >= 20 && absl::SimpleAtoi(fields[19], &process.start_ticks))
      processes.push_back(process);
  }
  if (depth == kMaxNestingDepth) return;
  for (const Subdirectory& child : list_subdirectories(directory, "."))
    collect_processes(open_directory(directory, child.name.c_str()).get(), depth + 1, processes);
}

// Returns the value of the first entry `name=value` of `text`.
std::string_view find_assignment(std::string_view text, char separator, std::string_view name) {
  for (const auto part : std::views::split(text, separator)) {
    const std::string_view entry(part);
    if (!std::ranges::equal(entry.substr(0, name.size()), name, {}, absl::ascii_tolower, absl::ascii_tolower))
      continue;
    if (const std::string_view rest = trim(entry.substr(name.size())); rest.starts_with('='))
      return trim(rest.substr(1));
  }
  return {};
}

// The job can rewrite its ad, so only short values of plain characters are accepted.
std::string find_string_attribute(std::string_view ad, std::string_view name) {
  std::string_view value = find_assignment(ad, '\n', name);
  if (value.size() < 2 || value.size() > kMaxAttributeBytes || value.front() != '"' || value.back() != '"')
    return {};
  value = value.substr(1, value.size() - 2);
  const auto is_plain = [](char character) {
    return absl::ascii_isalnum(character) || std::string_view("._-@#:").contains(character);
  };
  return std::string(std::ranges::all_of(value, is_plain) ? value : "");
}

std::string find_number_attribute(std::string_view ad, std::string_view name) {
  const std::optional<double> value = parse_number(find_assignment(ad, '\n', name));
  return value && *value >= 0 ? fmt::format("{}", *value) : "";
}

std::optional<JobIdentity> parse_job_ad(std::string_view ad, pid_t process_id) {
  std::string global_id = find_string_attribute(ad, "GlobalJobId");
  if (split(global_id, "#").size() != 3) {
    const std::string cluster = find_number_attribute(ad, "ClusterId"),
                      proc = find_number_attribute(ad, "ProcId");
    if (cluster.empty() || proc.empty()) return std::nullopt;
    global_id = fmt::format("#{}.{}#{}", cluster, proc, find_number_attribute(ad, "QDate"));
  }
  return JobIdentity{global_id, find_string_attribute(ad, "Owner"), find_number_attribute(ad, "RequestCpus"),
                     find_number_attribute(ad, "RequestMemory"), process_id};
}

std::optional<JobIdentity> read_job_ad(pid_t process_id) {
  const std::string ad_path(
      find_assignment(read_process_file(process_id, "environ"), '\0', "_CONDOR_JOB_AD"));
  // The path is resolved in the process's mount namespace, since it may be in a container.
  if (ad_path.starts_with('/'))
    if (auto identity = parse_job_ad(read_process_file(process_id, "root" + ad_path), process_id))
      return identity;
  return parse_job_ad(read_process_file(process_id, "cwd/.job.ad"), process_id);
}

}  // namespace

std::optional<JobIdentity> find_job_identity(int directory) {
  std::vector<CgroupProcess> processes;
  collect_processes(directory, 0, processes);
  // A pilot's younger processes have the ads of its payloads, which belong to another pool.
  std::ranges::sort(processes);
  for (const CgroupProcess& process : processes | std::views::take(kMaxExaminedProcessCount))
    if (auto identity = read_job_ad(process.id)) return identity;
  return std::nullopt;
}

bool is_process_alive(pid_t process_id) {
  return access(fmt::format("/proc/{}", process_id).c_str(), F_OK) == 0;
}

}  // namespace headroom::io::record

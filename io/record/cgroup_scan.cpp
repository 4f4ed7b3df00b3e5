#include "io/record/cgroup_scan.h"

#include <absl/strings/ascii.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "io/record/file_descriptor.h"
#include "sim/input_error.h"

namespace headroom::io::record {
namespace {

constexpr std::string_view kDefaultBaseCgroup = "htcondor";
constexpr int kMaxScanDepth = 8;

bool is_system_cgroup(std::string_view name) {
  constexpr std::string_view kNames[] = {"system.slice", "user.slice", "machine.slice", "init.scope"};
  constexpr std::string_view kSuffixes[] = {".service", ".mount", ".socket", ".swap"};
  return std::ranges::contains(kNames, name) ||
         std::ranges::any_of(kSuffixes, [&](std::string_view suffix) { return name.ends_with(suffix); });
}

// The starter names a cgroup after EXECUTE and the slot, as in `_var_lib_condor_execute_slot1_3@node.slice`.
bool has_slot_name(std::string_view name) {
  for (size_t index = name.find("slot"); index != std::string_view::npos;
       index = name.find("slot", index + 1))
    if (index + 4 < name.size() && absl::ascii_isdigit(name[index + 4])) return true;
  return false;
}

struct CgroupTreeScan {
  // Returns whether `directory` contains a cgroup that HTCondor named.
  bool scan_directory(const std::string& directory, bool is_base, int depth) {
    bool has_condor_cgroup = is_base;
    has_base |= is_base;
    for (const Subdirectory& child : list_subdirectories(AT_FDCWD, directory.c_str())) {
      CgroupEntry entry{directory + '/' + child.name, child.inode};
      const bool is_system = is_system_cgroup(child.name), is_child_base = child.name == kDefaultBaseCgroup;
      if (!is_system && !is_child_base && (is_base || has_slot_name(child.name))) {
        condor_cgroups.push_back(std::move(entry));
        has_condor_cgroup = true;
        continue;
      }
      const size_t previous_count = other_cgroups.size();
      if (depth < kMaxScanDepth && scan_directory(entry.path, is_child_base, depth + 1)) {
        has_condor_cgroup = true;
      } else if (is_system) {
        if (!child.name.starts_with("condor") && child.name != "system.slice")
          other_cgroups.resize(previous_count);
      } else if (accepts_other_names && access((entry.path + "/memory.stat").c_str(), F_OK) == 0) {
        other_cgroups.resize(previous_count);
        other_cgroups.push_back(std::move(entry));
      }
    }
    return has_condor_cgroup;
  }

  bool accepts_other_names;
  bool has_base = false;
  std::vector<CgroupEntry> condor_cgroups{}, other_cgroups{};
};

}  // namespace

CgroupScanner::CgroupScanner(const std::filesystem::path& root) {
  if (!open_directory(AT_FDCWD, root.c_str()).is_valid())
    throw sim::InputError({root.string()},
                          fmt::format("cannot read the directory: {}; set --cgroup-root to the cgroup mount "
                                      "point, or to the parent of the jobs' cgroups",
                                      std::strerror(errno)));
  // cgroup v1 has a hierarchy for each controller.
  root_ = std::filesystem::canonical(std::filesystem::is_directory(root / "memory") ? root / "memory" : root);
  struct stat status{}, parent_status{};
  is_whole_hierarchy_ = stat(root_.c_str(), &status) == 0 &&
                        stat(root_.parent_path().c_str(), &parent_status) == 0 &&
                        status.st_dev != parent_status.st_dev;
}

std::vector<CgroupEntry> CgroupScanner::find_job_cgroups() const {
  CgroupTreeScan scan{.accepts_other_names = !is_whole_hierarchy_};
  scan.scan_directory(root_.string(), root_.filename() == kDefaultBaseCgroup, 0);
  if (!scan.has_base) std::ranges::move(scan.other_cgroups, std::back_inserter(scan.condor_cgroups));
  return std::move(scan.condor_cgroups);
}

}  // namespace headroom::io::record

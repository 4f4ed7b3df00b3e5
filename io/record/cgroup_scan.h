#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

namespace headroom::io::record {

struct CgroupEntry {
  std::string path;
  ino_t inode;
};

// Finds the job cgroups under a root directory, with cgroup v1 or v2.
class CgroupScanner {
 public:
  // Throws InputError if `root` is not a readable directory.
  explicit CgroupScanner(const std::filesystem::path& root);

  // A cgroup inside a job's cgroup belongs to that job, and is not returned.
  std::vector<CgroupEntry> find_job_cgroups() const;

 private:
  std::filesystem::path root_;
  bool is_whole_hierarchy_ = false;  // If true, only HTCondor's names identify a job.
};

}  // namespace headroom::io::record

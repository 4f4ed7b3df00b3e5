#pragma once

#include <map>
#include <vector>

#include "io/file/output_file.h"
#include "io/file/staging_directory.h"

namespace headroom::io {

// Maps each file that Headroom last wrote to a directory to its digest.
using Manifest = std::map<std::string, std::string>;
Manifest read_manifest(const std::filesystem::path& directory);

// The output files of one command. commit() replaces the files in the directory together; a failure before
// that leaves them unchanged. Names may contain subdirectories.
class OutputDirectory {
 public:
  // A path for which `is_input` is true is never replaced or removed. See StagingDirectory for `resume_key`.
  using IsInput = std::function<bool(const std::filesystem::path&)>;
  explicit OutputDirectory(std::filesystem::path get_path, IsInput is_input = {},
                           const std::string& resume_key = "");

  // Returns the same temporary file on each call. Throws InputError if `name` is an input.
  OutputFile& open_file(const std::string& name);

  // As open_file(), for a user-editable file such as a scenario. Throws InputError unless is_unmodified().
  OutputFile& open_editable(const std::string& name);

  bool has_file(const std::string& name) const { return files_.contains(name); }

  // Whether `name` is absent, or matches its digest in the manifest and is not an input.
  bool is_unmodified(const std::string& name) const;

  // Marks a file or directory of an earlier run for removal at commit(), unless it is rewritten or modified.
  void mark_stale(const std::string& name);

  // After this call, a failure keeps the temporary files for the next command with the same `resume_key`.
  void keep_temporary_files() { staging_.keep_for_resume(); }

  // Returns a warning for each stale file that was kept.
  std::vector<std::string> commit();

  const std::filesystem::path& get_path() const { return path_; }
  std::filesystem::path get_temporary_directory() const { return staging_.get_path() / "new"; }

  // For files that are not results.
  const std::filesystem::path& get_scratch_directory() const { return staging_.get_path(); }

 private:
  void check_replaceable(const std::string& name) const;
  std::vector<std::string> find_stale_files(std::vector<std::string>& warnings) const;

  std::filesystem::path path_;
  IsInput is_input_;
  StagingDirectory staging_;
  Manifest manifest_;
  std::map<std::string, OutputFile> files_;
  std::vector<std::string> stale_names_;
};

}  // namespace headroom::io

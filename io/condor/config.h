#pragma once

#include <filesystem>
#include <map>
#include <set>

#include "io/condor/config_writer.h"
#include "io/condor/macros.h"
#include "io/condor/statements.h"
#include "models/condor/config/knob_table.h"
#include "models/condor/config/knobs.h"
#include "sim/units.h"

namespace headroom::io {

// Whether LOCAL_CONFIG_DIR skips `name` by default: scripts, and editor and package manager backups.
bool is_excluded_file_name(const std::string& name);

// One machine's HTCondor configuration: a release's defaults, overridden by the files that are read.
class Config final : public condor::Knobs {
 public:
  // `inputs` opens the files that are read or included.
  Config(const condor::Release& release, int detected_cpus, sim::Mib detected_memory,
         std::shared_ptr<InputTracker> inputs = std::make_shared<InputTracker>());

  // Makes `$(IsStartd)` and similar macros true only for daemons of `role`. Call before reading.
  void set_daemon_role(condor::KnobRole role);

  // Reads `paths` in order: files, directories, and the output of `condor_config_val -dump` or `-summary`.
  void read_files(const std::vector<std::filesystem::path>& paths);
  void read(SourceLines lines, const std::filesystem::path& directory = {});

  // Reads the `statements` generated for the scenario key at `origin`.
  void read(const ConfigWriter& statements, const sim::SourceLocation& origin) {
    read(SourceLines(statements.get_text(), origin, true));
  }

  // Predefines the macro `name` as true.
  void define_macro(const std::string& name) { macros_.set(name, "true", {}); }

  std::optional<condor::Knob> find(const std::string& name, const std::string& daemon = "") const override;
  std::string get_unexpanded(std::string_view name) const;  // Empty when unset.
  std::vector<std::string> get_assigned_names() const override {
    return {assigned_.begin(), assigned_.end()};
  }

  // Call before expanding every assigned knob. Throws InputError if that would take too long.
  void check_expansion_cost() const;

  // The knobs and templates in use that affect scheduling or memory and are not simulated.
  std::map<std::string, sim::SourceLocation> find_unsimulated_knobs() const;

  const Macros& get_macros() const { return macros_; }
  const std::map<std::string, condor::KnobDefault>& get_defaults() const { return defaults_; }
  const std::vector<std::filesystem::path>& get_read_files() const { return files_read_; }

  // Local files that are missing, and names that look like misspelt knobs.
  std::vector<condor::Warning> collect_warnings() const;

 private:
  StatementReader make_reader();
  void assign_knob(const std::string& name, const std::string& text, const sim::SourceLocation& origin);
  void use_templates(const std::string& rest, const sim::SourceLocation& origin);
  void add_machine_macro_warnings(const std::string& name, std::vector<condor::Warning>& found) const;
  void read_path(const std::filesystem::path& path);
  void read_local_files(const std::filesystem::path& main_file,
                        const std::vector<std::filesystem::path>& listed);

  int version_;
  std::shared_ptr<InputTracker> inputs_;
  StatementReader::ResourceUsage usage_;
  bool is_reading_dump_ = false;
  std::vector<condor::Warning> reading_warnings_;
  std::set<std::string> dumped_;
  Macros macros_;
  std::map<std::string, condor::KnobDefault> defaults_;
  std::set<std::string> assigned_;
  std::map<std::string, sim::SourceLocation> unsimulated_templates_;
  std::vector<std::filesystem::path> files_read_;
};

}  // namespace headroom::io

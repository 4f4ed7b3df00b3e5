#pragma once

#include <optional>

#include "io/condor/config.h"
#include "io/trace/trace.h"
#include "io/trace/trace_config.h"

namespace headroom::io::trace {

// The properties of a site's configuration that an import uses.
class SiteConfig {
 public:
  explicit SiteConfig(const Trace& trace);

  bool is_set(const std::string& knob) const;
  std::optional<double> get_number(const std::string& knob) const;
  bool has_slot_layout() const;

  // MEMORY as a multiple of what a node detects, if it is set that way.
  std::optional<double> get_memory_factor() const;

  // What MEMORY and RESERVED_MEMORY make a node advertise. Empty if MEMORY is not set.
  std::optional<double> compute_advertised_mib(sim::Mib detected) const;

  bool has_fixed_cpus() const { return !config_.get_unexpanded("NUM_CPUS").contains("DETECTED_"); }

  // The unsimulated knobs that would make a run fail.
  std::vector<std::string> get_unsimulated_knobs() const;

  // The original files or, if they include others, one file with all their knobs.
  std::vector<ConfigFile> make_portable_files() const;

  const Config& get_config() const { return config_; }

 private:
  std::string format_all_knobs() const;

  const Trace& trace_;
  Config config_, larger_node_config_;
};

}  // namespace headroom::io::trace

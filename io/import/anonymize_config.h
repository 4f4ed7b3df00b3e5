#pragma once

#include "io/anonymize/anonymizer.h"
#include "io/condor/config_writer.h"
#include "io/import/anonymize_knobs.h"
#include "io/import/site_pool.h"

namespace headroom::io::trace {

// The simulated part of a site's configuration, as each kind of host sees it.
class ConfigAnonymizer {
 public:
  // `node_types` are the site's node groups, with their real names.
  ConfigAnonymizer(const Trace& trace, const SiteConfig& config, const std::vector<NodeType>& node_types);

  // Registers the accounting groups, and the rule names that hold reasons quote.
  void add_names(Anonymizer& anonymizer) const;

  // `group_names` are the anonymized names of `node_types`, in the same order.
  ConfigWriter write_config(Anonymizer& anonymizer, const std::vector<std::string>& group_names) const;

  // The `ulimit` lines of USER_JOB_WRAPPER, if the script could be read.
  const std::optional<ConfigFile>& get_wrapper() const { return wrapper_; }

 private:
  using Knobs = std::vector<SimulatedKnob>;

  Knobs common_knobs_;
  std::vector<Knobs> group_knobs_;  // These three are in addition to `common_knobs_`.
  Knobs central_knobs_, other_knobs_;
  std::set<std::string> unsimulated_names_;
  std::optional<ConfigFile> wrapper_;
};

}  // namespace headroom::io::trace

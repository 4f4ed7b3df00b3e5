#include "io/trace/trace_config.h"

#include <algorithm>

namespace headroom::io::trace {

std::string find_most_common_version(const Trace& trace) {
  const auto most_common =
      std::ranges::max_element(trace.releases, {}, [](const auto& entry) { return entry.second; });
  return most_common == trace.releases.end() ? "" : most_common->first;
}

const condor::Release& infer_release(const Trace& trace) {
  const condor::Release* release = condor::find_release_of_version(
      trace.releases.empty() && !trace.nodes.empty() ? std::string(trace.nodes.begin()->second.release)
                                                     : find_most_common_version(trace));
  return release ? *release : *condor::find_release(condor::find_platform("alma9")->release);
}

Config read_config(const Trace& trace, sim::Mib memory) {
  Config config(infer_release(trace), 64, memory, trace.inputs);
  // One file may be the top of a tree. Several are the whole of it, and following it would read them twice.
  if (std::error_code error;
      trace.configs.size() == 1 && std::filesystem::is_regular_file(trace.configs[0].path, error)) {
    config.read_files({trace.configs[0].path});
    return config;
  }
  for (const auto& [path, text] : trace.configs)
    config.read(SourceLines(text, {path.string(), 1}, false), path.parent_path());
  return config;
}

}  // namespace headroom::io::trace

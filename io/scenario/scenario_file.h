#pragma once

#include "io/file/limits.h"
#include "io/scenario/scenario.h"

namespace headroom::io {

// A value whose `key` is a dotted path, such as `pool.worker.count`.
using Override = YamlNode;

struct Variant {
  std::string name;
  std::vector<Override> overrides;
};

struct SweepAxis {
  std::string key;
  std::vector<Override> values;
};

// Which points of the sweep's grid are run.
struct Sampling {
  enum class Method { kGrid, kLatinHypercube, kSobol };

  Method method = Method::kGrid;
  size_t points = 0;
};
std::span<const KeyDefinition<Sampling>> get_sampling_keys();

// A parsed scenario file, with the variants and sweep that expand it into points.
class ScenarioFile {
 public:
  static constexpr size_t kMaxPointCount = limits::kMaxRunCount;

  // Each of `sets` is `KEY=VALUE`, and overrides the file, its variants and its sweep.
  ScenarioFile(const std::filesystem::path& get_path, const std::vector<std::string>& sets,
               std::shared_ptr<InputTracker> inputs = std::make_shared<InputTracker>());

  // `proposed` holds a search's candidate values, and overrides even `sets`.
  Scenario resolve_scenario(std::span<const Override> overrides = {},
                            std::span<const Override> proposed = {}) const;

  // The tree that resolve() reads: the file, then `overrides`, --set and `proposed`.
  YamlNode apply_overrides(std::span<const Override> overrides = {},
                           std::span<const Override> proposed = {}) const;

  const std::shared_ptr<InputTracker>& get_inputs() const { return inputs_; }
  const std::filesystem::path& get_path() const { return path_; }
  const std::vector<Variant>& get_variants() const { return variants_; }
  const std::vector<SweepAxis>& get_sweep() const { return sweep_; }
  const Sampling& get_sampling() const { return sampling_; }
  const std::vector<condor::Warning>& get_warnings() const { return warnings_; }

 private:
  void read_variants(const YamlNode& map);
  void read_sampling();
  void read_sweep(const YamlNode& map);
  void add_override_warnings();

  std::shared_ptr<InputTracker> inputs_;
  std::filesystem::path path_;
  YamlNode base_;
  std::vector<Override> sets_;
  std::vector<Variant> variants_;
  std::vector<SweepAxis> sweep_;
  Sampling sampling_;
  std::vector<condor::Warning> warnings_;
};

// Parses the axes of a `sweep` or `search`. Each is a list of values, or `{from, to, step}` in numbers,
// memory or time. With a nonzero `resolution`, `step` defaults to a round value that gives at most that many
// steps.
std::vector<SweepAxis> read_axes(const YamlNode& map, int resolution);

}  // namespace headroom::io

#include "analysis/batch/shard.h"

#include <absl/strings/numbers.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/batch/manifest_io.h"

namespace headroom::analysis::batch {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SweepFingerprint, version, program, scenario, inputs, sets, attempts,
                                   breakdown)

namespace {

namespace fs = std::filesystem;

std::string describe_difference(const SweepFingerprint& a, const SweepFingerprint& b) {
  const auto format_sets = [](const SweepFingerprint& fingerprint) {
    return fingerprint.sets.empty() ? "none" : fmt::format("`{}`", fmt::join(fingerprint.sets, "`, `"));
  };
  if (a.version != b.version)
    return fmt::format("their Headroom versions are {} and {}", a.version, b.version);
  if (a.program != b.program) return "they were run by different builds of Headroom";
  if (a.scenario != b.scenario) return "their scenarios are different";
  if (a.sets != b.sets)
    return fmt::format("their --set options are different: {} against {}", format_sets(a), format_sets(b));
  if (a.inputs != b.inputs)
    return "the scenario's input files (jobs, curves or configuration) were different";
  return fmt::format("only one was run with {}", a.attempts != b.attempts ? "--attempts" : "--breakdown");
}

// An empty directory may be a shard that is still running, and counts as missing.
std::vector<ShardManifest> find_shards(const std::vector<std::string>& directories,
                                       std::string& first_error) {
  std::vector<ShardManifest> found;
  for (const std::string& directory : directories) {
    const size_t previous_count = found.size();
    std::error_code error;
    std::set<fs::path> paths(fs::directory_iterator(directory, error), {});
    if (has_shard(directory)) paths = {directory};
    for (const fs::path& path : paths)
      if (has_shard(path)) found.push_back(ShardManifest::read(path));
    if (found.size() == previous_count && first_error.empty())
      first_error = fmt::format("{} {}", directory,
                                error ? "cannot be read: " + error.message() : "contains no finished shard");
  }
  return found;
}

std::string format_missing_shards(const std::vector<ShardManifest>& shards) {
  constexpr size_t kMaxListedGap = 4;
  const int count = shards.front().shard.count;
  std::vector<std::string> gaps;
  int next = 1;
  const auto advance_to = [&](int number) {
    if (static_cast<size_t>(number - next) > kMaxListedGap) {
      gaps.push_back(
          fmt::format("{} to {}", Shard{next, count}.to_string(), Shard{number - 1, count}.to_string()));
    } else {
      for (; next < number; ++next) gaps.push_back(Shard{next, count}.to_string());
    }
    next = number + 1;
  };
  for (const ShardManifest& manifest : shards) advance_to(manifest.shard.number);
  advance_to(count + 1);
  return fmt::format("{}", fmt::join(gaps, ", "));
}

}  // namespace

Shard Shard::parse(const std::string& text) {
  Shard shard;
  const size_t slash = text.find('/');
  if (slash == std::string::npos || !absl::SimpleAtoi(text.substr(0, slash), &shard.number) ||
      !absl::SimpleAtoi(text.substr(slash + 1), &shard.count) || shard.number < 1 ||
      shard.number > shard.count || shard.count > kMaxCount)
    throw sim::InputError(
        {"--shard " + text},
        fmt::format("write I/N, such as 2/8, with I from 1 to N and N at most {}", kMaxCount));
  return shard;
}

std::string Shard::to_string() const { return fmt::format("{}/{}", number, count); }

std::vector<Run> Shard::select_runs(std::span<const Run> runs) const {
  std::vector<Run> selected;
  for (size_t index = number - 1; index < runs.size(); index += count) selected.push_back(runs[index]);
  return selected;
}

ShardManifest ShardManifest::read(const fs::path& path) {
  ShardManifest manifest;
  read_manifest(path / kShardFile, [&](const nlohmann::json& json) {
    manifest = {path,
                Shard::parse(json.at("shard")),
                json.at("sweep"),
                json.at("anonymize"),
                json.at("columns"),
                json.at("files")};
  });
  return manifest;
}

void ShardManifest::write(io::OutputFile& file) const {
  write_manifest(file, {{"shard", shard.to_string()},
                        {"sweep", fingerprint},
                        {"anonymize", anonymize},
                        {"columns", columns},
                        {"files", files}});
}

bool has_shard(const fs::path& directory) {
  std::error_code ignored;
  return fs::is_regular_file(directory / kShardFile, ignored);
}

std::vector<ShardManifest> load_shards(const std::vector<std::string>& directories) {
  std::string first_error;
  std::vector<ShardManifest> shards = find_shards(directories, first_error);
  if (shards.empty())
    throw sim::InputError({}, first_error + "; merge takes the results of `run --shard I/N`");
  std::ranges::stable_sort(shards, {}, [](const ShardManifest& manifest) { return manifest.shard.number; });
  for (size_t index = 1; index < shards.size(); ++index) {
    const ShardManifest &previous = shards[index - 1], &current = shards[index];
    const std::string path_pair = fmt::format("{} and {}", previous.path.string(), current.path.string());
    if (previous.fingerprint != current.fingerprint)
      throw sim::InputError(
          {},
          fmt::format(
              "{} are not parts of the same sweep: {}. Rerun one with the inputs and options of the other",
              path_pair, describe_difference(previous.fingerprint, current.fingerprint)));
    if (previous.shard.count != current.shard.count)
      throw sim::InputError(
          {}, fmt::format("{} are shards {} and {}, with different shard counts; merge only one set",
                          path_pair, previous.shard.to_string(), current.shard.to_string()));
    if (previous.shard.number == current.shard.number)
      throw sim::InputError({}, fmt::format("{} are both shard {}; give each shard once, with no duplicate",
                                            path_pair, previous.shard.to_string()));
  }
  if (const std::string missing_shards = format_missing_shards(shards); !missing_shards.empty())
    throw sim::InputError({}, fmt::format("missing shard(s) {}{}; run them, and merge again", missing_shards,
                                          first_error.empty() ? "" : " (" + first_error + ")"));
  if (!first_error.empty()) throw sim::InputError({}, first_error + "; remove it from the arguments");
  for (const ShardManifest& manifest : shards) check_files(manifest.path, manifest.files);
  return shards;
}

}  // namespace headroom::analysis::batch

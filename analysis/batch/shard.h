#pragma once

#include "analysis/batch/input_bundle.h"
#include "analysis/experiment/sweep.h"

namespace headroom::analysis::batch {

constexpr const char *kShardFile = "shard.json", *kJournalFile = "shard.runs";

// Every `count`th run of a sweep, starting at run `number`. Adjacent runs have similar cost, so shards are
// balanced.
struct Shard {
  static constexpr int kMaxCount = 100'000;

  int number = 1, count = 1;

  // Parses `I/N`.
  static Shard parse(const std::string& text);
  std::string to_string() const;
  std::vector<Run> select_runs(std::span<const Run> runs) const;
};

// The content of shard.json, and the directory that contains it.
struct ShardManifest {
  std::filesystem::path path;
  Shard shard;
  SweepFingerprint fingerprint;
  bool anonymize = false;
  std::string columns;  // The summary's column names.
  FileDigests files;

  static ShardManifest read(const std::filesystem::path& path);
  void write(io::OutputFile& file) const;
};

bool has_shard(const std::filesystem::path& directory);

// The shards in `directories` or their immediate subdirectories, sorted by number. Throws InputError unless
// they are intact and form exactly one sweep.
std::vector<ShardManifest> load_shards(const std::vector<std::string>& directories);

}  // namespace headroom::analysis::batch

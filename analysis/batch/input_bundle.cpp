#include "analysis/batch/input_bundle.h"

#include "analysis/batch/manifest_io.h"

namespace headroom::analysis::batch {
namespace {

namespace fs = std::filesystem;

constexpr const char *kRunSpecFile = "recipe.json", *kFilesDirectory = "files";

// Stores each file at its absolute path below kFilesDirectory, so that relative and absolute references
// resolve.
class BundleWriter {
 public:
  BundleWriter(const io::Relocation& relocation, io::OutputDirectory& output)
      : root_(relocation.root), output_(output) {}

  void add_path(const fs::path& path) {
    std::error_code error;
    if (fs::is_directory(path, error)) {
      add_directory_marker(path);
    } else if (fs::is_regular_file(path, error)) {
      copy_file(path, path);
    } else if (path.lexically_normal() == "/dev/null") {
      copy_file(path, {});
    } else {
      return;
    }
    fs::path prefix;
    for (const fs::path& component : path) {
      if (component == "..") add_directory_marker(prefix);
      prefix /= component;
    }
  }

  FileDigests get_digests() const { return {digests_.begin(), digests_.end()}; }

 private:
  // Some file transfers omit empty directories. Headroom skips hidden files when it reads a directory.
  void add_directory_marker(const fs::path& directory) { copy_file(directory / ".keep", {}); }

  void copy_file(const fs::path& path, const fs::path& source) {
    const fs::path original = root_.empty() ? path : "/" / path.lexically_relative(root_);
    const std::string name = (kFilesDirectory / original.lexically_normal().relative_path()).string();
    if (const auto cached = digests_.find(name); cached != digests_.end()) {
      if (source.empty() || cached->second == io::compute_file_digest(source)) return;
      throw sim::InputError(
          {path.string()},
          "this path resolves to two different files through a symbolic link and `..`; use direct paths");
    }
    io::OutputFile& file = output_.open_file(fs::path(kBundleDirectory) / name);
    if (!source.empty()) file.append_file(source);
    file.close();
    digests_[name] = file.get_digest();
  }

  fs::path root_;
  io::OutputDirectory& output_;
  std::map<std::string, std::string> digests_;
};

}  // namespace

void write_bundle(const RunSpec& run_spec, const Experiment& experiment, io::OutputDirectory& output) {
  BundleWriter writer(run_spec.relocation, output);
  for (const fs::path& path : experiment.get_inputs().get_referenced_paths()) writer.add_path(path);
  writer.add_path(fs::absolute(experiment.get_file().get_path()).parent_path() / "about.txt");
  experiment.get_inputs().check_unchanged();
  const fs::path working_directory =
      run_spec.relocation.root.empty() ? fs::current_path() : run_spec.relocation.working_directory;
  writer.add_path(run_spec.relocation.root.empty()
                      ? working_directory
                      : run_spec.relocation.root / working_directory.relative_path());
  write_manifest(output.open_file(fs::path(kBundleDirectory) / kRunSpecFile),
                 {{"scenario", run_spec.scenario},
                  {"working_folder", working_directory.string()},
                  {"set", run_spec.set_options},
                  {"attempts", run_spec.attempts},
                  {"breakdown", run_spec.breakdown},
                  {"no_report", run_spec.no_report},
                  {"anonymize", run_spec.anonymize},
                  {"every_tick", run_spec.every_tick},
                  {"warnings", experiment.get_warnings()},
                  {"files", writer.get_digests()}});
}

bool is_bundle(const fs::path& directory) {
  std::error_code ignored;
  return fs::is_regular_file(directory / kRunSpecFile, ignored);
}

RunSpec read_bundle(const fs::path& directory) {
  RunSpec run_spec;
  read_manifest(directory / kRunSpecFile, [&](const nlohmann::json& json) {
    run_spec = {json.at("scenario"),
                json.at("set"),
                json.at("attempts"),
                json.at("breakdown"),
                json.at("no_report"),
                json.at("anonymize"),
                json.at("every_tick"),
                {fs::canonical(directory) / kFilesDirectory, json.at("working_folder").get<std::string>()},
                json.at("warnings")};
    check_files(directory, json.at("files"));
  });
  return run_spec;
}

bool is_bundled(const RunSpec& run_spec, const fs::path& file) {
  std::error_code error;
  return !run_spec.relocation.root.empty() &&
         fs::exists(run_spec.relocation.root / fs::absolute(file).lexically_normal().relative_path(), error);
}

void check_files(const fs::path& directory, const FileDigests& files) {
  for (const auto& [name, digest] : files) {
    const fs::path file = directory / name;
    if (std::error_code ignored; !fs::is_regular_file(file, ignored))
      throw sim::InputError({file.string()}, "the file is missing; copy the whole directory again");
    if (io::compute_file_digest(file) != digest)
      throw sim::InputError(
          {file.string()},
          "digest mismatch: the file is truncated, corrupt or modified; copy or regenerate it");
  }
}

}  // namespace headroom::analysis::batch

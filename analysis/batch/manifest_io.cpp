#include "analysis/batch/manifest_io.h"

#include <absl/strings/escaping.h>
#include <fmt/format.h>

#include "sim/input_error.h"

namespace headroom::analysis::batch {
namespace {

constexpr int kFormatVersion = 1;

void transform_strings(nlohmann::json& json, const std::function<void(std::string&)>& transform) {
  if (json.is_string()) transform(json.get_ref<std::string&>());
  if (json.is_structured())
    for (nlohmann::json& member : json) transform_strings(member, transform);
}

}  // namespace

void write_manifest(io::OutputFile& file, nlohmann::json content) {
  transform_strings(content, [](std::string& text) { text = absl::CEscape(text); });
  content["format"] = kFormatVersion;
  content["digest"] = io::compute_digest(content.dump());
  file.write(content.dump(1) + "\n");
}

void read_manifest(const std::filesystem::path& path,
                   const std::function<void(const nlohmann::json&)>& parse_content) {
  const auto make_corruption_error = [&] {
    return sim::InputError({path.string()}, "the manifest is truncated or corrupt; copy it again");
  };
  try {
    nlohmann::json content = nlohmann::json::parse(std::ifstream(path));
    if (content.at("format") > kFormatVersion)
      throw sim::InputError(
          {path.string()},
          fmt::format(
              "`format` is {}, which exceeds the supported version {}; use a later release of Headroom",
              content.at("format").dump(), kFormatVersion));
    const std::string digest = content.at("digest");
    content.erase("digest");
    if (digest != io::compute_digest(content.dump())) throw make_corruption_error();
    transform_strings(content, [](std::string& text) { absl::CUnescape(std::string(text), &text); });
    parse_content(content);
  } catch (const nlohmann::json::exception&) {
    throw make_corruption_error();
  }
}

}  // namespace headroom::analysis::batch

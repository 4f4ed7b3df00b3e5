#include "io/scenario/replay_settings.h"

#include "io/text/text.h"

namespace headroom::io {
namespace {

constexpr KeyDefinition<ReplaySettings> kReplayKeys[] = {
    {"default_request_memory", "", "The default request, unless the site's configuration sets one.",
     [](const YamlNode& s, ReplaySettings& t) { t.default_request_memory = {read_request(s), s.origin}; }},
    {"enforcement", "", "`none`, `soft` or `hard`, unless the site's configuration sets it.",
     [](const YamlNode& s, ReplaySettings& t) { t.enforcement = {read_enforcement(s), s.origin}; }},
    {"config", "", "Configuration that is read before the site's.",
     [](const YamlNode& s, ReplaySettings& t) { t.config = (s.as_string(), s); }},
    {"skip_knobs", "", "Knobs of the site's files to leave out, each with the value that is left out.",
     [](const YamlNode& s, ReplaySettings& t) {
       for (const YamlNode& entry : s.get_entries())
         t.skipped_knobs[to_upper(entry.key)] = trim(entry.as_string());
     }},
    {"skip_transforms", "", "Job transforms of the site's files that the jobs have already been through.",
     [](const YamlNode& s, ReplaySettings& t) {
       for (const YamlNode& item : s.get_items()) t.skipped_transforms.push_back(to_upper(item.as_string()));
     }},
};

}  // namespace

std::span<const KeyDefinition<ReplaySettings>> get_replay_keys() { return kReplayKeys; }

}  // namespace headroom::io

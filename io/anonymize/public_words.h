#pragma once

#include <string>
#include <string_view>
#include <vector>

// The allow-lists of anonymization: text that belongs to HTCondor, and so identifies no site.
namespace headroom::io {

// The program by which generated rules recognize a pilot job. It is kept wherever it occurs.
constexpr std::string_view kPilotProgram = "glidein_startup";

// A keyword, function, simulated attribute, knob or submit command, in any case.
bool is_public_identifier(std::string_view identifier);

// A macro, transform or attribute of the rules that Headroom generates. A site may have installed one, and a
// scenario replaces it by name.
bool is_generated_name(std::string_view name);

// Whether the simulator reads the command, or reports it as not simulated.
bool is_submit_command(std::string_view name);

// The length of a prefix such as `MATCH_EXP_` or `GROUP_QUOTA_` that HTCondor puts before a site's own name,
// or 0.
size_t get_public_prefix_length(std::string_view identifier);

// Whether the simulator gives the attribute one of get_public_values(), as it does for `Activity`.
bool is_enumerated_attribute(std::string_view attribute);

// The strings that the simulator puts in ads or that functions interpret, such as "Idle" and "LINUX".
std::vector<std::string> get_public_values();
bool is_public_value(std::string_view text);

// Whether the text is a word, or part of a word, of a hold reason that the simulator generates.

bool is_hold_message_substring(std::string_view text);

}  // namespace headroom::io

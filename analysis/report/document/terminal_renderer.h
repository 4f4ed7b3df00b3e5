#pragma once

#include <string_view>

#include "analysis/report/document/document.h"

namespace headroom::analysis::report {

// Plain text, with a blank line between sections. Charts are omitted.
std::string to_terminal(const Document& document);
std::string to_terminal(const Section& section);

// Replaces control characters, so that users' text cannot send escape sequences to the terminal.
std::string sanitize_for_terminal(std::string_view text);

}  // namespace headroom::analysis::report

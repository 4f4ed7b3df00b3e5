#pragma once

#include <string_view>

// The files in page/ and the chart libraries, embedded in the program.
namespace headroom::analysis::report {

extern const std::string_view kHtmlTemplate, kMarkdownTemplate, kStyle, kScript, kChartLibraries, kVersion;

}  // namespace headroom::analysis::report

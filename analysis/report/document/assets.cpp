#include "analysis/report/document/assets.h"

#include <span>

namespace headroom::analysis::report {
namespace {

// clang-format off
constexpr unsigned char kHtmlTemplateBytes[] = {
#embed <analysis/report/page/report.html.mustache>
};
constexpr unsigned char kMarkdownTemplateBytes[] = {
#embed <analysis/report/page/report.md.mustache>
};
constexpr unsigned char kStyleBytes[] = {
#embed <analysis/report/page/style.css>
};
constexpr unsigned char kScriptBytes[] = {
#embed <analysis/report/page/1_drawing.js> suffix(, '\n', )
#embed <analysis/report/page/2_comparisons.js> suffix(, '\n', )
#embed <analysis/report/page/3_jobs.js> suffix(, '\n', )
#embed <analysis/report/page/4_page.js> suffix(, '\n', )
};
constexpr unsigned char kChartLibrariesBytes[] = {
#embed <generated/chart_libraries.js>
};
// clang-format on

std::string_view to_string_view(std::span<const unsigned char> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace

const std::string_view kHtmlTemplate = to_string_view(kHtmlTemplateBytes);
const std::string_view kMarkdownTemplate = to_string_view(kMarkdownTemplateBytes);
const std::string_view kStyle = to_string_view(kStyleBytes);
const std::string_view kScript = to_string_view(kScriptBytes);
const std::string_view kChartLibraries = to_string_view(kChartLibrariesBytes);
const std::string_view kVersion = HEADROOM_VERSION;

}  // namespace headroom::analysis::report

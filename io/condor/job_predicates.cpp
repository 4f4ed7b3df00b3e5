#include "io/condor/job_predicates.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "io/text/text.h"
#include "models/classad/printer.h"
#include "models/classad/references.h"

namespace headroom::io {
namespace {

using namespace classad::literals;

// The first two are booleans that sites set. A glideinWMS factory sets the others on each pilot.
constexpr std::string_view kPilotAttributes[] = {"IsPilot", "IsGlidein", "GlideinName", "GlideinFactory",
                                                 "GlideinEntryName"};
constexpr size_t kPilotFlagCount = 2;

constexpr std::string_view kConstantRequestPattern =
    "([-+*/(){},. 0-9E]|MY|RequestCpus|max|min|int|ceiling|floor|round|quantize)+";

// Matches the words and numbers of `expr`, since releases print operators and parentheses differently.
std::string format_expression_pattern(classad::Expr expr) {
  std::string text = classad::to_source(expr);
  std::ranges::replace_if(text, [](char character) { return !absl::ascii_isalnum(character); }, ' ');
  std::vector<std::string> words = split(text, " ");
  std::erase_if(words, [](const std::string& word) { return word == "is" || word == "isnt"; });
  for (std::string& word : words)
    if (to_lower(word) == "undefined") word = "(is |isnt )?undefined";
  return fmt::format("[( ]*{}[) ]*", fmt::join(words, "[^a-z0-9]+"));
}

bool is_growing_default(classad::Expr request) {
  classad::References references;
  references.add_expression(request);
  const auto reads_slot = [](classad::Expr attribute) {
    return attribute->scope == classad::Scope::kTarget || attribute->name == "Memory"_name;
  };
  const auto is_cpus = [](classad::Expr attribute) { return attribute->name == "RequestCpus"_name; };
  return std::ranges::none_of(references.attributes, reads_slot) &&
         !std::ranges::all_of(references.attributes, is_cpus);
}

}  // namespace

std::span<const std::string_view> get_pilot_attributes() { return kPilotAttributes; }

std::string format_ordinary_job_test() {
  // The scheduler, grid and local universes.
  std::string test = "JobUniverse =!= 7 && JobUniverse =!= 9 && JobUniverse =!= 12";
  for (size_t index = 0; index < std::size(kPilotAttributes); ++index)
    test += fmt::format(" && {} {}", kPilotAttributes[index],
                        index < kPilotFlagCount ? "=!= true" : "=?= undefined");
  return test + R"( && regexp("glidein_startup", Cmd) =!= true)";
}

std::string format_fixed_request_test(const condor::ScheddPolicy& schedd, std::string_view attribute) {
  std::string pattern(kConstantRequestPattern);
  if (const classad::Value request = schedd.job_defaults.find("RequestMemory"_name);
      request.is(classad::Type::kExpression) && is_growing_default(request.get_node()))
    pattern += "|" + format_expression_pattern(request.get_node());
  return fmt::format(R"(TransformOnEvict =?= undefined && regexp("^({})$", unparse({}), "i"))", pattern,
                     attribute);
}

}  // namespace headroom::io

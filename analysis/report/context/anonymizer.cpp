#include "analysis/report/context/anonymizer.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "analysis/metrics/summary.h"
#include "io/anonymize/public_words.h"
#include "io/scenario/scenario_schema.h"

namespace headroom::analysis::report {
namespace {

void add_scenario_identifiers(const io::KeySchema& key, io::Anonymizer& anonymizer) {
  anonymizer.add_public_identifier(key.name);
  for (const std::string& word : key.value_types.words) anonymizer.add_public_identifier(word);
  for (const io::KeySchema& child : key.keys) add_scenario_identifiers(child, anonymizer);
}

// Whether a whitespace-delimited token is a path, a host, an address, or a knob named by the site.
bool is_identifying_token(std::string_view token) {
  while (!token.empty() && !io::is_word_character(token.back())) token.remove_suffix(1);
  const bool has_letter = std::ranges::any_of(token, absl::ascii_isalpha);
  const size_t dot = token.rfind('.');
  return (has_letter && token.find_first_of("/@") != std::string_view::npos) ||
         (dot != std::string_view::npos && dot > 1 && absl::ascii_isalpha(token[dot + 1])) ||
         std::ranges::count(token, '.') >= 3 || io::get_public_prefix_length(token) > 0;
}

}  // namespace

ReportAnonymizer::ReportAnonymizer(bool enabled) : is_anonymizing_(enabled) {
  if (!enabled) return;
  add_scenario_identifiers(io::build_scenario_schema(), anonymizer_);
  for (const SummaryColumn& column : get_summary_columns()) anonymizer_.add_public_identifier(column.name);
  for (const condor::Release& release : condor::get_releases())
    anonymizer_.add_public_identifier(release.name);
  for (const condor::Platform& platform : condor::get_platforms())
    anonymizer_.add_public_identifier(platform.name);
}

void ReportAnonymizer::register_names(const std::string& name, const std::string& kind) {
  if (is_anonymizing_ && !name.empty() && !anonymizer_.find_alias(name))
    anonymizer_.set_alias(name, fmt::format("{}{}", kind, ++counts_by_kind_[kind]));
}

void ReportAnonymizer::register_names(const CompiledScenario& compiled_scenario,
                                      const workload::Catalog& catalog) {
  if (!is_anonymizing_) return;
  const condor::Pool& pool = compiled_scenario.built.pool;
  for (const std::string& owner : catalog.owners) register_names(owner, "owner");
  for (const auto& [owner, factor] : pool.users.priority_factors) register_names(owner, "owner");
  for (const condor::AccountingGroup& group : pool.negotiator.groups) register_names(group.name, "group");
  for (const condor::NodeGroup& group : pool.groups) register_names(group.hardware.name, "nodes");
}

std::string ReportAnonymizer::anonymize_name(const std::string& name) const {
  if (!is_anonymizing_) return name;
  const std::string* alias = anonymizer_.find_alias(name);
  return alias ? *alias : "(hidden)";
}

std::string ReportAnonymizer::replace_prose(std::string_view prose) const {
  std::string result, plain;
  const auto flush_plain = [&] {
    result += anonymizer_.replace_aliased_names(std::exchange(plain, {}),
                                                [](std::string_view rest) { return std::string(rest); });
  };
  while (!prose.empty()) {
    const bool is_quoted = prose[0] == '"' || prose[0] == '`';
    const size_t end = is_quoted ? std::min(prose.find(prose[0], 1), prose.size() - 1) + 1
                                 : std::max<size_t>(1, prose.find_first_of(" \t\n\"`()"));
    const std::string_view token = prose.substr(0, end);
    prose.remove_prefix(token.size());
    if (is_quoted || is_identifying_token(token)) {
      flush_plain();
      result += anonymize_code(token);
    } else {
      plain += token;
    }
  }
  flush_plain();
  return result;
}

std::string ReportAnonymizer::anonymize_text(std::string_view text) const {
  return is_anonymizing_ ? replace_prose(text) : std::string(text);
}

std::string ReportAnonymizer::anonymize_code(std::string_view code) const {
  if (!is_anonymizing_) return std::string(code);
  std::vector<std::string> lines;
  for (const auto line : std::views::split(code, '\n'))
    if (std::string replaced = anonymizer_.replace_code(std::string_view(line));
        line.empty() || !replaced.empty())
      lines.push_back(std::move(replaced));
  return fmt::format("{}", fmt::join(lines, "\n"));
}

}  // namespace headroom::analysis::report

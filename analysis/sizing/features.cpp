#include "analysis/sizing/features.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <ranges>

#include "analysis/metrics/submitted_ad.h"
#include "io/condor/config_writer.h"
#include "io/text/csv_reader.h"
#include "io/text/text.h"
#include "io/workload/derived_columns.h"
#include "models/classad/evaluator.h"
#include "models/classad/printer.h"
#include "models/condor/ads/attribute_names.h"

namespace headroom::analysis {
namespace {

using namespace classad::literals;
using classad::Type;
using classad::Value;

constexpr size_t kMaxNumericCategoryCount = 32;

bool looks_like_outcome(const std::string& name) {
  constexpr std::string_view kSubstrings[] = {
      "usage",   "used",      "peak",    "rss",     "pss",      "resident", "mem",    "imagesize",   "disk",
      "swap",    "cpu",       "time",    "wall",    "duration", "elapsed",  "exit",   "status",      "state",
      "outcome", "result",    "fail",    "kill",    "oom",      "hold",     "held",   "provisioned", "remote",
      "last",    "date",      "complet", "finish",  "attempt",  "retr",     "output", "written",     "wchar",
      "rchar",   "bytessent", "host",    "machine", "true",     "actual"};
  const std::string key = io::CsvReader::normalize_header(name);
  const auto has_substring = [&](std::string_view substring) { return key.contains(substring); };
  return !has_substring("request") && !has_substring("require") && !has_substring("input") &&
         std::ranges::any_of(kSubstrings, has_substring);
}

// A transform cannot refer to an attribute with any other name.
bool is_identifier(const std::string& name) {
  return !absl::ascii_isdigit(name[0]) && std::ranges::all_of(name, [](char character) {
    return absl::ascii_isalnum(character) || character == '_';
  });
}

const workload::Column* find_column(const workload::Catalog& catalog, std::string_view name) {
  const auto column = std::ranges::find(catalog.columns, classad::hash_name(name), &workload::Column::name);
  return column == catalog.columns.end() ? nullptr : &*column;
}

std::vector<std::string> list_attribute_names(const workload::Catalog& catalog) {
  std::vector<std::string> names = {"Owner", "RequestCpus", "RequestMemory", "AcctGroup"};
  for (const workload::Column& column : catalog.columns)
    if (is_identifier(column.spelling) && !std::ranges::contains(names, column.name, classad::hash_name))
      names.push_back(column.spelling);
  return names;
}

// Unset for a string that no transform can contain.
std::optional<std::string> format_label(Value value) {
  return value.is(Type::kString) ? io::format_string_literal(value.get_text()) : classad::to_source(value);
}

class FeatureReader {
 public:
  FeatureReader(const workload::Workload& workload, std::span<const int32_t> first_requests_mib,
                const condor::Release& release)
      : workload_(workload), first_requests_mib_(first_requests_mib), release_(release) {}

  // Fills in both categories and numbers. A value that cannot be written in a transform counts as missing.
  Feature read_feature(const std::string& name) {
    Feature feature = resolve_source(name);
    const classad::Name key = classad::hash_name(name);
    const classad::Expr derivation =
        feature.derivation.empty() ? nullptr : evaluator_.compile(feature.derivation);
    absl::flat_hash_map<Value, uint32_t> category_by_value;
    absl::flat_hash_map<std::string, uint32_t> category_by_label;
    bool is_numeric = true;
    for (uint32_t job = 0; job < workload_.jobs.size(); ++job) {
      const Value value = evaluate(job, key, derivation);
      const bool is_number = value.is(Type::kInteger) || value.is(Type::kReal);
      // Real job ads omit AcctGroup for a job in no group, so its absence is a category.
      const bool is_nominal = value.is(Type::kString) || value.is(Type::kBoolean) ||
                              (key == "AcctGroup"_name && value.is(Type::kUndefined));
      is_numeric &= !is_nominal;
      feature.numbers.push_back(is_number ? value.get_number() : NAN);
      if (!is_nominal && (!is_number || (is_numeric && feature.labels.size() > kMaxNumericCategoryCount))) {
        feature.categories.push_back(Feature::kMissing);
        continue;
      }
      const auto [entry, is_new_value] = category_by_value.try_emplace(value, Feature::kMissing);
      if (const auto label = is_new_value ? format_label(value) : std::nullopt) {
        const auto [category, is_new_label] = category_by_label.try_emplace(*label, feature.labels.size());
        if (is_new_label) feature.labels.push_back(*label);
        entry->second = category->second;
      }
      feature.categories.push_back(entry->second);
    }
    if (!is_numeric) feature.numbers = {};
    return feature;
  }

 private:
  Feature resolve_source(const std::string& name) const {
    const workload::Catalog& catalog = *workload_.catalog;
    const classad::Name key = classad::hash_name(name);
    const bool is_imported = !catalog.recorded.empty();
    if (key == "Owner"_name && is_imported)
      return {name, "SizedUser", io::get_derivation(io::DerivedColumn::kOwner, release_)};
    if (key == "AcctGroup"_name && is_imported)
      return {name, "SizedGroup", io::get_derivation(io::DerivedColumn::kGroup, release_)};
    if (key == classad::hash_name(workload::kTaskAttribute) && is_task_derived(catalog))
      return {name, "SizedProgram", io::get_derivation(io::DerivedColumn::kTask, release_)};
    return {.name = name, .is_custom = !condor::is_job_attribute(key)};
  }

  Value evaluate(uint32_t job, classad::Name key, classad::Expr derivation) {
    if (key == "RequestMemory"_name)
      return first_requests_mib_[job] < 0 ? Value::make_undefined()
                                          : Value::from_integer(first_requests_mib_[job]);
    const SubmittedAd ad(*workload_.catalog, workload_.jobs[job]);
    return derivation ? evaluator_.evaluate(derivation, {ad}) : evaluator_.evaluate_attribute(key, {ad});
  }

  const workload::Workload& workload_;
  std::span<const int32_t> first_requests_mib_;
  const condor::Release& release_;
  classad::Evaluator evaluator_;
};

// Clears the categories or the numbers if they cannot yield a useful split.
void drop_uninformative_values(Feature& feature) {
  const size_t distinct_count = feature.labels.size(), job_count = feature.categories.size();
  const size_t max_count = feature.numbers.empty() ? job_count / 2 : kMaxNumericCategoryCount;
  if (distinct_count < 3) feature.numbers = {};
  if (distinct_count == 0 || distinct_count > max_count ||
      std::ranges::all_of(feature.categories, [](uint32_t category) { return category == 0; }))
    feature.categories = {};
}

}  // namespace

bool is_task_derived(const workload::Catalog& catalog) {
  const workload::Column *tasks = find_column(catalog, workload::kTaskAttribute),
                         *executables = find_column(catalog, io::kExecutableAttribute);
  if (!tasks || !executables) return false;
  return std::ranges::any_of(std::views::zip(tasks->cells, executables->cells), [](const auto& cells) {
    const auto& [task, executable] = cells;
    return task.is(Type::kString) && executable.is(Type::kString) &&
           executable.get_text().ends_with(task.get_text());
  });
}

Features extract_features(const workload::Workload& workload, std::span<const int32_t> first_requests_mib,
                          std::span<const std::string> predictor_names, const condor::Release& release) {
  const workload::Catalog& catalog = *workload.catalog;
  FeatureReader reader(workload, first_requests_mib, release);
  Features features;
  features.identities.push_back(reader.read_feature("Owner"));
  for (const std::string_view program : {workload::kTaskAttribute, io::kExecutableAttribute})
    if (features.identities.size() == 1 && find_column(catalog, program))
      features.identities.push_back(reader.read_feature(std::string(program)));
  for (const char* name : {"RequestCpus", "RequestMemory"})
    features.requests.push_back(reader.read_feature(name));

  const std::vector<std::string> known_names = list_attribute_names(catalog);
  const bool is_automatic = predictor_names.empty();
  for (const std::string& name : is_automatic ? std::span(known_names) : predictor_names) {
    // A split on the full path would stop matching when the same program moves to another directory.
    if (is_automatic && name == io::kExecutableAttribute && is_task_derived(catalog)) continue;
    if (is_automatic && looks_like_outcome(name)) {
      features.ignored.push_back(name);
      continue;
    }
    Feature feature = reader.read_feature(name);
    if (!is_automatic && (feature.labels.empty() || !is_identifier(name)))
      throw sim::InputError({"--by"}, fmt::format("no job has the attribute `{}`{}", name,
                                                  io::format_suggestion(name, known_names)));
    drop_uninformative_values(feature);
    if (!feature.categories.empty() || !feature.numbers.empty())
      features.predictors.push_back(std::move(feature));
  }
  return features;
}

JobList select_jobs(const workload::Workload& workload, const std::string& expression) {
  const sim::SourceLocation origin{"--learn-from"};
  classad::Evaluator evaluator;
  classad::Expr predicate = nullptr;
  try {
    predicate = classad::parse_expression(expression.empty() ? "true" : expression, evaluator.get_arena());
  } catch (const classad::SyntaxError& error) {
    throw sim::InputError(origin,
                          fmt::format("`{}` is not a ClassAd expression: {}", expression, error.what()));
  }
  JobList selected;
  for (uint32_t index = 0; index < workload.jobs.size(); ++index)
    if (evaluator.evaluates_to_true(predicate, {SubmittedAd(*workload.catalog, workload.jobs[index])}))
      selected.push_back(index);
  if (selected.empty())
    throw sim::InputError(
        origin, fmt::format("`{}` matches no job. It can use submit_s, {}; put strings in double quotes",
                            expression, fmt::join(list_attribute_names(*workload.catalog), ", ")));
  return selected;
}

}  // namespace headroom::analysis

#include <fmt/format.h>

#include <ranges>

#include "analysis/report/document/assets.h"
#include "analysis/report/sections/sections.h"
#include "io/file/line_reader.h"
#include "io/text/shell_word.h"
#include "io/text/text.h"

namespace headroom::analysis::report {
namespace {

constexpr size_t kMaxWarningCount = 20, kMaxListedFileCount = 8, kMaxAboutBytes = 20'000;

Table make_pool_table(const ReportContext& context) {
  constexpr const char* kEnforcement[] = {"none", "soft", "hard", "custom"};
  Table table{"The baseline's pool",
              {{"Group"},
               {"Nodes"},
               {"Cores each"},
               {"Memory"},
               {"Offered to jobs"},
               {"Swap"},
               {"System"},
               {"Slots"},
               {"Kernel limit"}}};
  for (const condor::NodeGroup& group : context.compiled_scenario.built.pool.groups) {
    const condor::Hardware& node = group.hardware;
    const auto make_gib_cell = [](double mib) {
      return Cell{format_value(mib / 1024, Unit::kAmount) + " GiB", mib};
    };
    table.rows.push_back({{{context.anonymizer.anonymize_name(node.name)},
                           make_cell(node.count),
                           make_cell(node.cpus),
                           make_gib_cell(sim::to_real_mib(node.machine.ram)),
                           make_gib_cell(group.advertised.memory.to_double()),
                           make_gib_cell(sim::to_real_mib(node.machine.swap)),
                           {fmt::format("{}, HTCondor {}", node.platform->name, node.release->name)},
                           {group.slots.front().partitionable ? "partitionable"
                                                              : fmt::format("{} static", group.slots.size())},
                           {kEnforcement[static_cast<size_t>(group.starter.enforcement)]}}});
  }
  return table;
}

std::string describe_hold_response(const condor::UserConfig& users) {
  const std::optional<condor::HoldResponse>& response = users.on_hold;
  std::string text =
      !response ? "Nobody reacts to a hold, so a job that no rule releases stays held."
                : fmt::format("{} after a hold, {} multiply the request by {:g} and release the job{}.",
                              format_value(sim::to_seconds(response->delay), Unit::kSeconds),
                              response->condition ? "some" : "they", response->request_factor,
                              response->abandon_probability > 0
                                  ? fmt::format(", but {} of the time they give up",
                                                format_percent(response->abandon_probability))
                                  : "");
  if (!users.actions.empty())
    text += fmt::format(" The scenario also scripts {}.", pluralize(users.actions.size(), "command"));
  return text;
}

Section make_assumptions_section(const ReportContext& context) {
  const io::Scenario& scenario = context.compiled_scenario.scenario;
  const size_t replication_count = context.get_baseline().runs.size();
  List list{{{"Owners.", describe_hold_response(context.compiled_scenario.built.pool.users)},
             {"Replays.",
              replication_count > 1
                  ? fmt::format("Each policy met the same {} sets of jobs, drawn from the trace. Intervals "
                                "cover that variation, and not errors of the model. Charts of jobs, owners "
                                "and memory show the trace as given.{}",
                                replication_count,
                                context.has_validation_runs
                                    ? " Figures leave that replay out, because the search has seen it."
                                    : "")
                  : "Each policy met the same jobs, once. With more replications the figures get intervals."},
             {"End.", scenario.until
                          ? fmt::format("The run is cut off at {}.",
                                        format_value(sim::to_seconds(scenario.until->value), Unit::kSeconds))
                          : "The run goes on until nothing more can happen, so its quiet end counts as "
                            "time with no demand."}}};
  if (const double load = scenario.workload.options.load; load != 1)
    list.items.push_back(
        {"Load.", fmt::format("There is {:g} times the trace's work, over the same period.", load)});
  if (const workload::SpikeOptions& spikes = scenario.workload.options.spikes; spikes.is_enabled())
    list.items.push_back(
        {"Spikes.", fmt::format("{} of jobs are given a spike of {:g} times their peak, for {}.",
                                format_percent(spikes.job_fraction), spikes.factor,
                                format_value(sim::to_seconds(spikes.length), Unit::kSeconds))});
  const auto has_swap = [](const io::GroupSettings& group) { return group.hardware.machine.swap.count > 0; };
  if (std::ranges::any_of(scenario.groups, has_swap))
    list.items.push_back(
        {"Swapping.",
         fmt::format("Unless its curve says otherwise, a job keeps {} of its memory in active use.",
                     format_percent(scenario.workload.behaviour.working_set_fraction))});
  if (!scenario.policy.ignored_knobs.empty())
    list.items.push_back({"Not simulated.", join_with_and(scenario.policy.ignored_knobs |
                                                          std::views::transform([&](const std::string& knob) {
                                                            return context.anonymizer.anonymize_code(knob);
                                                          }) |
                                                          std::ranges::to<std::vector>()) +
                                                "."});
  Section section{"assumptions", "What the simulation assumes", {make_pool_table(context), list}};

  const std::vector<std::string> warnings = context.experiment.get_warnings();
  if (warnings.empty()) return section;
  section.add_block(make_subheading("Warnings"));
  List warning_list;
  if (!context.anonymizer.is_anonymizing())
    for (const std::string& warning : std::span(warnings).first(std::min(warnings.size(), kMaxWarningCount)))
      warning_list.items.push_back({"", warning});
  if (warning_list.items.size() < warnings.size())
    warning_list.items.push_back(
        {"", fmt::format("The command printed {} in all.", pluralize(warnings.size(), "warning"))});
  section.add_block(warning_list);
  return section;
}

// Returns the paragraphs of about.txt in the directory of `scenario`, if it exists.
std::vector<std::string> read_about_file(const std::filesystem::path& scenario) {
  const std::filesystem::path path = scenario.parent_path() / "about.txt";
  std::error_code error;
  if (const auto size = std::filesystem::file_size(path, error); size == 0 || size > kMaxAboutBytes)
    return {};
  std::string text;
  io::LineReader lines(path);
  for (std::string_view line; lines.read_line(line);)
    text += io::trim(line).empty() ? "\n" : std::string(io::trim(line)) + " ";
  return io::split(text, "\n");
}

Section make_sources_section(const ReportContext& context) {
  Section section{"sources", "Where the jobs came from"};
  const std::vector<std::string> about = context.anonymizer.is_anonymizing()
                                             ? std::vector<std::string>{}
                                             : read_about_file(context.experiment.get_file().get_path());
  for (const std::string& paragraph : about) section.add_block(Text{paragraph});

  const io::WorkloadFiles& files = context.compiled_scenario.scenario.workload.files;
  const auto original_workload =
      context.experiment.get_workloads().get_source_workload(context.compiled_scenario.scenario);
  std::vector<std::string> file_names;
  for (const auto* paths : {&files.jobs, &files.curves})
    for (const std::filesystem::path& path : *paths) file_names.push_back(path.filename().string());
  const std::string source = file_names.empty() ? "the scenario's own description, so they are synthetic"
                             : context.anonymizer.is_anonymizing() || file_names.size() > kMaxListedFileCount
                                 ? pluralize(file_names.size(), "file")
                                 : join_with_and(file_names);
  const sim::Duration period = original_workload->jobs.back().submit - original_workload->jobs.front().submit;
  section.add_block(Text{fmt::format(
      "The workload is {} of {}, submitted {}. They come from {}.{}",
      pluralize(original_workload->jobs.size(), "job"),
      pluralize(original_workload->catalog->owners.size(), "owner"),
      period.count() > 0 ? "over " + format_value(sim::to_seconds(period), Unit::kSeconds) : "at once",
      source,
      about.empty() && !file_names.empty() && !context.anonymizer.is_anonymizing()
          ? " The scenario has no about.txt beside it to say whether they were measured, reconstructed or "
            "made up."
          : "")});
  return section;
}

Section make_limitations_section(const ReportContext& context, const std::vector<std::string>& caveats) {
  const auto original_workload =
      context.experiment.get_workloads().get_source_workload(context.compiled_scenario.scenario);
  const auto flat_curve_count =
      std::ranges::count(original_workload->jobs, workload::kFlatCurve, &workload::Job::curve);
  const bool has_cache =
      std::ranges::any_of(original_workload->catalog->curves, [](const workload::Curve& curve) {
        return &curve.get_series(workload::Channel::kCharged) !=
               &curve.get_series(workload::Channel::kResident);
      });
  List list;
  for (const std::string& caveat : caveats)
    list.items.push_back({"", context.anonymizer.anonymize_text(caveat)});
  if (flat_curve_count > 0)
    list.items.push_back(
        {"When jobs need their memory.",
         fmt::format("{} of the jobs come with a peak but no curve, so the time of a kill, and the work "
                     "lost to it, rest on an assumed shape.",
                     format_percent(compute_fraction(flat_curve_count, original_workload->jobs.size())))});
  list.items.push_back({"Spikes between samples.",
                        "A recorded trace misses peaks shorter than its sampling interval, and a "
                        "hard limit does not. Real kills may be more frequent than these."});
  const auto censored_count =
      std::ranges::count_if(original_workload->catalog->censoring,
                            [](workload::Censoring bound) { return bound != workload::Censoring::kNone; });
  list.items.push_back(
      {"The true peak of a killed job.",
       censored_count > 0
           ? fmt::format(
                 "For {} that were killed, unfinished or never measured, the trace shows only the least "
                 "that they needed. Their true needs are estimated from similar jobs.",
                 pluralize(censored_count, "job"))
           : "Where a trace holds jobs that were killed, it shows only the least that they needed."});
  if (!has_cache)
    list.items.push_back({"Page cache.",
                          "The trace has none. Some HTCondor releases count cached files as a job's memory, "
                          "which makes rules on reported use fire sooner."});
  list.items.push_back({"How people adapt.",
                        "Owners change their requests and their habits once a policy changes. The "
                        "simulation replays the same jobs."});
  return {"limits", "What the data cannot show", {list}};
}

Section make_reproduction_section(const ReportContext& context) {
  std::string command = "headroom";
  for (const auto& [index, argument] : std::views::enumerate(context.request.command)) {
    const bool is_subcommand_or_option =
        index == 0 || (argument.starts_with("--") &&
                       argument.find_first_not_of("abcdefghijklmnopqrstuvwxyz-") == std::string::npos);
    const bool is_hidden_path = context.anonymizer.is_anonymizing() && argument == context.request.scenario;
    command +=
        " " + quote_shell_word(is_hidden_path            ? "SCENARIO"
                               : is_subcommand_or_option ? argument
                                                         : context.anonymizer.anonymize_code(argument));
  }
  return {"repeat",
          "Repeat this run",
          {Code{fmt::format("With Headroom {} and seed {}, the same files give the same figures", kVersion,
                            context.compiled_scenario.scenario.seed),
                command}},
          true};
}

}  // namespace

std::vector<Section> make_method_sections(const ReportContext& context,
                                          const std::vector<std::string>& caveats) {
  return {make_assumptions_section(context), make_sources_section(context),
          make_limitations_section(context, caveats), make_reproduction_section(context),
          make_all_metrics_section(context)};
}

}  // namespace headroom::analysis::report

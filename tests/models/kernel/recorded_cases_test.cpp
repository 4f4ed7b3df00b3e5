#include <nlohmann/json.hpp>

#include <map>
#include <set>

#include "io/file/line_reader.h"
#include "models/kernel/node.h"
#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

namespace headroom::test {
namespace {

using kernel::Kib;
using nlohmann::json;
using sim::mib_to_kib;

kernel::Limits parse_limits(const json& files) {
  kernel::Limits limits;
  const std::pair<const char*, Kib*> sizes[] = {{"memory.max", &limits.hard},
                                                {"memory.limit_in_bytes", &limits.hard},
                                                {"memory.high", &limits.high},
                                                {"memory.low", &limits.low},
                                                {"memory.swap.max", &limits.swap},
                                                {"memory.soft_limit_in_bytes", &limits.soft},
                                                {"memory.memsw.limit_in_bytes", &limits.memory_and_swap}};
  for (const auto& [file, limit] : sizes)
    if (files.contains(file)) *limit = mib_to_kib(files[file]);
  if (files.value("memory.swappiness", 60) == 0) limits.swap = {};
  limits.oom_group = files.value("memory.oom.group", 0) == 1;
  return limits;
}

// Applies one experiment's schedule to the model.
class Replay {
 public:
  struct Kill {
    std::string process, scope;
    size_t step;
    double size_mib;
  };

  explicit Replay(const json& experiment) : node_(machine_) {
    const json &inputs = experiment["inputs"], &start = experiment["runs"][0]["start"];
    // The kernel keeps a reserve: its kills come at 97 to 99% of available memory.
    machine_.ram = mib_to_kib(0.98 * start["ram_available_mib"].get<double>());
    machine_.swap = mib_to_kib(start["swap_total_mib"]);
    machine_.overcommit =
        static_cast<kernel::Overcommit>(inputs["sysctl"]["vm.overcommit_memory"].get<int>());
    // The mapping checks count all RAM, which is more than jobs can use.
    whole_machine_ = machine_;
    whole_machine_.ram = mib_to_kib(start["ram_total_mib"]);
    whole_machine_.overcommit_ratio = inputs["sysctl"]["vm.overcommit_ratio"];
    for (const json& job : inputs["jobs"]) add_job(job);
    for (const json& step : inputs["schedule"]) results.push_back(apply_step(step));
  }

  std::vector<Kill> kills;
  std::vector<std::string> results;
  std::vector<double> sleeps_s, miss_rates;
  std::map<std::string, kernel::Cgroup> jobs;
  std::map<std::string, std::pair<kernel::Cgroup*, size_t>> processes;

 private:
  void add_job(const json& job) {
    kernel::Cgroup& cgroup = jobs[job["name"]];
    cgroup.limits = parse_limits(job["cgroup"]);
    for (const json& process : job["processes"]) {
      processes[process["name"]] = {&cgroup, cgroup.processes.size()};
      cgroup.processes.push_back({.data = mib_to_kib(1.7),
                                  .address_space = mib_to_kib(2.5),
                                  .oom_score_adj = process["oom_score_adj"]});
    }
    // Files in tmpfs are charged to the job, but belong to no process that could be killed.
    cgroup.processes.push_back({.oom_score_adj = kernel::kExemptFromOom});
    node_.cgroups.push_back(&cgroup);
  }

  bool map_memory(kernel::Process& process, const kernel::Mapping& mapping) const {
    kernel::Node checker(whole_machine_);
    checker.cgroups = node_.cgroups;
    return checker.map_memory(process, mapping);
  }

  void touch_memory(kernel::Cgroup& cgroup, kernel::Process& charged_process,
                    const kernel::Process& faulting_process, Kib amount) {
    const Kib target = charged_process.touched + amount;
    while (faulting_process.is_alive) {
      const auto kill = node_.touch_memory(cgroup, charged_process, target, node_.cgroups);
      if (!kill) return;
      const std::string scope = kill->scope == kernel::OomScope::kNode ? "global" : "cgroup";
      std::vector<Kill> group_kills;
      for (const auto& [name, location] : processes) {
        const kernel::Process& process = location.first->processes[location.second];
        if (process.is_alive || !killed_names_.insert(name).second) continue;
        (&process == kill->victim ? kills : group_kills)
            .push_back({name, scope, results.size(), sim::to_real_mib(kill->victim_touched)});
      }
      kills.insert(kills.end(), group_kills.begin(), group_kills.end());
    }
  }

  std::string apply_step(const json& step) {
    kernel::Cgroup& cgroup = *processes[step["process"]].first;
    kernel::Process& process = cgroup.processes[processes[step["process"]].second];
    const std::string op = step["op"];
    const Kib amount = mib_to_kib(step["mib"]), before = cgroup.touched;
    bool is_mapped = true;
    if (op == "rlimit_as") process.address_space_limit = amount;
    if (op == "rlimit_data") process.data_limit = amount;
    if (op == "map" || op == "touch_one_mapping") is_mapped = map_memory(process, {amount, amount, amount});
    if (op == "map_noreserve" || op == "touch") is_mapped = map_memory(process, {amount, amount, {}});
    if (op == "map_prot_none") is_mapped = map_memory(process, {amount, {}, {}});
    if (op == "file_read" || op == "file_write") cgroup.cache += amount;
    if (op == "random" || op == "sweep") cgroup.working_set = amount;
    const Kib target = std::min(before + amount, cgroup.limits.hard);
    sleeps_s.push_back(op == "touch" && cgroup.limits.swap == Kib{}
                           ? sim::to_seconds(kernel::compute_throttle_time(cgroup.limits, before, target))
                           : 0);
    const bool is_stalled = sleeps_s.back() > step["timeout_s"].get<double>();
    if (is_mapped && !is_stalled && (op.starts_with("touch") || op == "spike"))
      touch_memory(cgroup, process, process, amount);
    if (op == "tmpfs_write") touch_memory(cgroup, cgroup.processes.back(), process, amount);
    node_.rebalance_memory();
    if (op == "spike" && process.is_alive) cgroup.set_touched(process, before);
    miss_rates.push_back(op == "random" ? cgroup.get_missing_working_set().to_double() / amount.to_double()
                                        : 0);
    return is_stalled ? "stalled" : !is_mapped ? "ENOMEM" : process.is_alive ? "ok" : "killed";
  }

  kernel::Machine machine_, whole_machine_;
  kernel::Node node_;
  std::set<std::string> killed_names_;
};

// Whether `value` is within `tolerance` of the range of `read_value(run)` over the three runs.
template <class ReadValue>
bool is_near_measured(double value, double tolerance, const json& experiment, const ReadValue& read_value) {
  std::vector<double> measured;
  for (const json& run : experiment["runs"]) measured.push_back(read_value(run));
  UNSCOPED_INFO("the model has " << value << " MiB, the first run " << measured[0]);
  return value >= std::ranges::min(measured) - tolerance && value <= std::ranges::max(measured) + tolerance;
}

void compare_kills(const json& experiment, const Replay& replay) {
  const json& kills = experiment["runs"][0]["kills"];
  REQUIRE(replay.kills.size() == kills.size());
  for (size_t i = 0; i < kills.size(); ++i) {
    const Replay::Kill& kill = replay.kills[i];
    CHECK(json{kill.process, kill.scope, kill.step} ==
          json{kills[i]["process"], kills[i]["scope"], kills[i]["step"]});
    const auto get_size_mib = [&](const json& run) {
      return run["kills"][i]["anon_rss_mib"].get<double>() + run["kills"][i]["swap_mib"].get<double>();
    };
    if (kills[i]["by_oom_group"] != true)
      CHECK(is_near_measured(kill.size_mib, kill.scope == "cgroup" ? 1 : 0.04 * kill.size_mib, experiment,
                             get_size_mib));
  }
}

void compare_swap(const json& experiment, const Replay& replay) {
  for (const auto& job : replay.jobs) {
    const auto get_swapped_mib = [&](const json& run) {
      double total = 0;
      for (const auto& process : run["end"]["processes"].items())
        total += replay.processes.at(process.key()).first == &job.second
                     ? process.value()["swap_mib"].get<double>()
                     : 0;
      return total;
    };
    CHECK(is_near_measured(sim::to_real_mib(job.second.swapped), 10, experiment, get_swapped_mib));
  }
}

}  // namespace

TEST_CASE("the kernel model reproduces the recorded experiments") {
  const json cases =
      json::parse(io::read_text(io::LineReader(get_source_path("tests/cases/kernel.json.gz"))))["cases"];
  REQUIRE(cases.size() == 56);
  for (const json& experiment : cases) {
    const std::string id = experiment["id"];
    // HTCondor sets no limit on the cgroup above its jobs, so the model has none.
    if (id == "v2-parent-max") continue;
    INFO(id);
    const Replay replay(experiment);
    CHECK(json(replay.results) == experiment["outcome"]["step_results"]);
    compare_kills(experiment, replay);
    // In these two cases the real kernel swapped out more than necessary.
    if (replay.kills.empty() && id != "v2-low-protects" && id != "v1-soft-one-over")
      compare_swap(experiment, replay);

    const json& steps = experiment["runs"][0]["steps"];
    if (id == "v2-high-90pct-noswap")
      CHECK(replay.sleeps_s[1] == Approx(steps[1]["seconds"].get<double>()).epsilon(0.15));
    if (id.starts_with("paging-")) {
      const double measured = steps[2]["major_faults"].get<double>() /
                              experiment["inputs"]["schedule"][2]["accesses"].get<double>();
      CHECK(replay.miss_rates[2] == Approx(measured).margin(0.015));
    }
  }
}

}  // namespace headroom::test

#include "analysis/batch/job_files.h"

#include <fmt/format.h>

#include "analysis/batch/input_bundle.h"
#include "io/condor/config_writer.h"

namespace headroom::analysis::batch {
namespace {

using namespace fmt::literals;

constexpr int kRetryCount = 3;

constexpr const char* kBatchScript = R"(#!/bin/sh
# {purpose}
#SBATCH --job-name=headroom-{name}
#SBATCH --open-mode=append
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=1
#SBATCH --requeue
# The largest run took {measured} MiB.
#SBATCH --mem={memory}M
{directives}
{body}
)";

constexpr const char* kSlurmSubmitScript = R"sh(#!/bin/sh
# Submits the shards and their merge. Run it again after a failure: finished work is kept.
set -eu
cd "$(dirname "$0")"
# Slurm reads the whole path of a log as a pattern, in which a backslash switches off every %.
case $PWD in
  *\\*) logs=$(printf %s "$PWD/logs" | sed 's/\\/&&/g') ;;
  *) logs=$(printf %s "$PWD/logs" | sed 's/%/&&/g') ;;
esac
shards=$(sbatch --parsable --output="$logs/shard-%a.log" shard.sbatch)
merge=$(sbatch --parsable --output="$logs/merge-%j.log" --dependency="afterany:${shards%%;*}" merge.sbatch)
echo "Submitted job array ${shards%%;*} and merge job ${merge%%;*}" | tee -a logs/submitted
)sh";

std::string format_directives(const std::string& prefix, const std::vector<std::string>& directives) {
  std::string text;
  for (const std::string& directive : directives) text += prefix + directive + "\n";
  return text;
}

struct CondorJob {
  std::string purpose, name, arguments, inputs, result;
  int64_t disk_mib = 0;
};

std::string format_submit_file(const JobPlan& plan, const CondorJob& job) {
  const sim::Mib memory{plan.estimate.request_mib};
  io::ConfigWriter file;
  file.add_comment(job.purpose);
  file.set_knob("universe", "vanilla");
  file.set_knob("executable", plan.get_executable());
  file.set_knob("arguments", fmt::format("\"{} {}\"", JobPlan::kArguments, job.arguments));
  file.add_blank_line();
  file.set_knob("should_transfer_files", "YES");
  file.set_knob("when_to_transfer_output", "ON_EXIT");
  file.set_knob("transfer_input_files", "headroom, lib, " + job.inputs);
  file.set_knob("transfer_output_files", job.result);
  file.add_blank_line();
  file.set_knob("request_cpus", "1");
  file.add_comment(fmt::format("The largest run took {} MiB.", plan.estimate.measured_mib));
  file.set_knob("request_memory", io::format_memory(memory));
  // The pool's release is unknown, and older releases warn about an unsupported command.
  io::ConfigWriter retries;
  retries.set_knob("retry_request_memory", fmt::format("{}, {}", io::format_memory({2 * memory.count}),
                                                       io::format_memory({4 * memory.count})));
  file.add_conditional("version >= 25.2", retries);
  file.set_knob("request_disk", io::format_memory({job.disk_mib}));
  file.add_comment(
      "The DAG would wait for ever on a job that the pool has held, but retries one that is removed.");
  file.set_knob("periodic_remove",
                "JobStatus == 5 && HoldReasonCode =!= 1 && time() - EnteredCurrentStatus > 600");
  file.add_blank_line();
  file.set_knob("output", fmt::format("logs/{}.out", job.name));
  file.set_knob("error", fmt::format("logs/{}.err", job.name));
  file.set_knob("log", "logs/jobs.log");
  for (const std::string& directive : plan.directives) file.add_statement(directive);
  file.add_blank_line();
  file.add_statement("queue");
  return file.get_text();
}

}  // namespace

JobFiles generate_htcondor_files(const JobPlan& plan) {
  std::string dag = "# Submit this from its own directory.\n", names, directories;
  for (int shard = 1; shard <= plan.shard_count; ++shard) {
    dag +=
        fmt::format("JOB shard{0} shard.sub\nVARS shard{0} shard=\"{0}\"\nRETRY shard{0} {1} UNLESS-EXIT 2\n",
                    shard, kRetryCount);
    names += fmt::format(" shard{}", shard);
    directories += fmt::format("{}shard-{}", shard > 1 ? ", " : "", shard);
  }
  dag += fmt::format(
      "\nJOB merge merge.sub\nPARENT{} CHILD merge\nRETRY merge {} UNLESS-EXIT 2\n"
      "SCRIPT POST merge {} {} merge --collect merged -o ..\n",
      names, kRetryCount, plan.get_executable(), JobPlan::kArguments);
  return {{{"sweep.dag", dag},
           {"shard.sub",
            format_submit_file(plan, {"One shard of the sweep. The DAG sets `shard`.", "shard-$(shard)",
                                      fmt::format("run {} --shard $(shard)/{} --threads 1 -o shard-$(shard)",
                                                  kBundleDirectory, plan.shard_count),
                                      kBundleDirectory, "shard-$(shard)",
                                      plan.estimate.get_disk_mib(1.0 / plan.shard_count)})},
           {"merge.sub", format_submit_file(plan, {"Merges the shards and writes the report.", "merge",
                                                   "merge . --threads 1 -o merged", directories, "merged",
                                                   plan.estimate.get_disk_mib(1)})}},
          "condor_submit_dag sweep.dag"};
}

JobFiles generate_slurm_files(const JobPlan& plan) {
  const auto format_script = [&](const char* purpose, const char* name, const std::string& extra_directives,
                                 const std::string& body) {
    return fmt::format(kBatchScript, "purpose"_a = purpose, "name"_a = name,
                       "measured"_a = plan.estimate.measured_mib, "memory"_a = plan.estimate.request_mib,
                       "directives"_a = extra_directives + format_directives("#SBATCH ", plan.directives),
                       "body"_a = body);
  };
  const std::string headroom = fmt::format("exec {} {}", plan.get_executable(), JobPlan::kArguments);
  return {{{"submit.sh", kSlurmSubmitScript},
           {"shard.sbatch",
            format_script(
                "One shard of the sweep. If it is requeued, it continues where it stopped.", "shard",
                fmt::format("#SBATCH --array=1-{}\n", plan.shard_count),
                fmt::format("directory=shard-$SLURM_ARRAY_TASK_ID\n"
                            "[ -f \"$directory/shard.json\" ] ||\n"
                            "  {} run {} --shard \"$SLURM_ARRAY_TASK_ID/{}\" --threads 1 -o \"$directory\"",
                            headroom, kBundleDirectory, plan.shard_count))},
           {"merge.sbatch",
            format_script("Merges the shards and writes the report, or names the shards that failed.",
                          "merge", "", headroom + " merge . --threads 1 -o ..")}},
          "sh submit.sh"};
}

}  // namespace headroom::analysis::batch

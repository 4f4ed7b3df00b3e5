#pragma once

#include <filesystem>
#include <vector>

#include "io/file/input_tracker.h"
#include "models/classad/parser.h"
#include "models/workload/workload.h"

namespace headroom::io {

struct SubmitCommand {
  std::string name, value;
  sim::SourceLocation origin;
};
using SubmitCommands = std::vector<SubmitCommand>;

// The commands of each job that a submit file queues, up to limits::kMaxListedJobCount.
std::vector<SubmitCommands> read_submit_file(const std::filesystem::path& path, InputTracker& inputs);

// The commands of a submit file whose jobs all have the same attributes. Throws InputError otherwise.
SubmitCommands read_submit_commands(const std::filesystem::path& path, InputTracker& inputs);

// Adds commands written on one line, with `;` between them.
void add_submit_commands(std::string_view text, const sim::SourceLocation& origin, SubmitCommands& commands);

// A job attribute as ClassAd text, with the command that it came from.
struct JobAttribute {
  std::string name, text, command;
  sim::SourceLocation origin;
};

struct JobDescription {
  std::vector<JobAttribute> attributes;
  std::vector<std::string> unsimulated;

  const JobAttribute* find(std::string_view name) const;
};

// The attributes that condor_submit derives from `commands`, without site defaults and added clauses.
JobDescription describe_job(const SubmitCommands& commands);

workload::Submission make_submission(const SubmitCommands& commands, classad::Arena& arena,
                                     classad::Dialect dialect);

}  // namespace headroom::io

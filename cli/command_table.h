#pragma once

#include "cli/command.h"

namespace headroom::cli {

using AddCommand = void(CLI::App& program, const Console& console);

AddCommand add_capacity_command, add_check_command, add_completion_command, add_eval_command,
    add_explain_command, add_import_command, add_init_command, add_keys_command, add_man_command,
    add_merge_command, add_recommend_command, add_record_command, add_run_command, add_schema_command,
    add_size_command, add_submit_command;

// In the order of `headroom --help`.
constexpr AddCommand* kCommands[] = {
    add_capacity_command, add_check_command,  add_completion_command, add_eval_command,
    add_explain_command,  add_import_command, add_init_command,       add_keys_command,
    add_man_command,      add_merge_command,  add_recommend_command,  add_record_command,
    add_run_command,      add_schema_command, add_size_command,       add_submit_command};

}  // namespace headroom::cli

#pragma once

#include "models/condor/state/simulation_state.h"

namespace headroom::condor {

// Each checker throws std::logic_error if its invariants, which hold between events, are violated.

// Every core and MiB of a slot is either free or in exactly one claim.
void check_slot_resources(const SimulationState& state);

// A job's status agrees with its claim and its request queue, and every claim runs one job.
void check_job_states(const SimulationState& state);

// A node's cgroups and forecast totals agree with the jobs that run on it.
void check_node_memory(const Node& node);

}  // namespace headroom::condor

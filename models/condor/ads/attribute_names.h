#pragma once

#include "models/classad/name.h"

namespace headroom::condor {

// Whether HTCondor manages the job attribute, so that users cannot set it.
bool is_managed_by_htcondor(classad::Name name);

// Whether the attribute is a standard one, which any job may have.
bool is_job_attribute(classad::Name name);

// Whether every slot defines the attribute, so that an unscoped reference never resolves to the job.
bool is_slot_attribute(classad::Name name);

// Whether the attribute can change while a slot stays unclaimed and keeps its free resources.
bool is_volatile_slot_attribute(classad::Name name);

// Whether the attribute depends on the clock alone.
bool is_clock_attribute(classad::Name name);

}  // namespace headroom::condor

#pragma once

#include "models/condor/ads/slot_ad.h"
#include "models/condor/daemon_core/event_log.h"
#include "models/condor/daemon_core/interfaces.h"

namespace headroom::condor {

// Set after all daemons are constructed, so constructors must not use it.
struct PeerDaemons {
  StartdInterface* startd = nullptr;
  NegotiatorInterface* negotiator = nullptr;
};

// The base of the daemons and their parts: references to what they all share.
class Daemon {
 public:
  Daemon(SimulationState& state, AdEvaluator& evaluator, EventLog& log, const PeerDaemons& peers)
      : state_(state), evaluator_(evaluator), log_(log), peers_(peers) {}

 protected:
  Time now() const { return state_.now(); }

  SimulationState& state_;
  AdEvaluator& evaluator_;
  EventLog& log_;
  const PeerDaemons& peers_;
};

}  // namespace headroom::condor

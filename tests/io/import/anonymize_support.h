#pragma once

#include <string>
#include <vector>

#include "tests/support/import.h"

namespace headroom::test {

// One site imported and simulated twice: as it is, and with --anonymize.
struct AnonymizedSite {
  AnonymizedSite(const Sandbox& sandbox, std::vector<std::string> arguments);

  // Checks that both simulations ran the same attempts, and that no output contains `zq` or `192.0`.
  void check_equivalent_and_private() const;

  Results original, anonymized;
  ImportResult imported;
  std::string config;
  std::string all_output;  // Standard output, and the name and text of each file.
};

}  // namespace headroom::test

#include "analysis/experiment/key_category.h"

#include "tests/support/catch.h"

namespace headroom::test {
namespace {

TEST_CASE("Only a node group's count is a node count key") {
  CHECK(analysis::is_node_count_key("pool.worker.count"));
  CHECK_FALSE(analysis::is_node_count_key("pool.worker.cpus"));
  CHECK_FALSE(analysis::is_node_count_key("workload.classes.small.count"));
}

}  // namespace
}  // namespace headroom::test

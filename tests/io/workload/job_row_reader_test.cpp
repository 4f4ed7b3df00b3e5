#include "tests/support/catch.h"
#include "tests/support/import.h"

namespace headroom::test {
namespace {

TEST_CASE("import reads lower_bound in any letter case, and keeps an owner named nan") {
  const ImportResult site =
      import_texts({"job_id,owner,runtime_s,peak_memory_mib,lower_bound\n7,nan,60,100,Killed\n"});
  CHECK(site.get_job("7").get_text("owner") == "nan");
  CHECK(site.get_job("7").get_text("lower_bound") == "killed");
}

TEST_CASE("import and run reject the same invalid row of jobs.csv") {
  const std::string jobs = "runtime_s,peak_memory_mib,lower_bound\n60,100,\n60,100,dead\n";
  const std::string message = ":3: `lower_bound` must be";
  CHECK_THAT(import_texts({jobs}).err, Has(message));
  CHECK_THAT(get_run_error("pool: [{cpus: 1, memory: 1GiB}]", jobs), Has(message));
}

}  // namespace
}  // namespace headroom::test

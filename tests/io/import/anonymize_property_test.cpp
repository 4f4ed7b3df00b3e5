// `import --anonymize` on random synthetic sites, whose private words all contain `zq`.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/text/text.h"
#include "tests/io/import/anonymize_support.h"
#include "tests/support/catch.h"
#include "tests/support/test_rng.h"

namespace headroom::test {
namespace {

class PrivateSiteGenerator {
 public:
  explicit PrivateSiteGenerator(uint64_t seed) : rng_(seed) {
    for (int index = 0; index < 5; ++index) owners_.push_back(generate_name());
    owners_.push_back(io::to_upper(owners_[0]));
    for (int index = 0; index < 3; ++index) {
      groups_.push_back("group_zq" + rng_.draw_string({"a", "a_x", "a2", "B", "c", "c_y", "d"}));
      projects_.push_back(generate_name());
      hosts_.push_back(fmt::format("zq{}{}", rng_.draw_string({"wn", "gpu-", "a_"}), index));
    }
    groups_.push_back(groups_[0] + ".zqsub");
  }

  std::string generate_history() {
    std::string history;
    for (int cluster = 1; cluster <= 30; ++cluster) {
      const std::string owner = rng_.draw_choice(owners_);
      std::string attributes = fmt::format(
          "Owner = \"{0}\"\nCmd = \"/home/{0}/{1}\"\nzqProject = \"{1}\"\nGlobalJobId = "
          "\"zqap.zq.edu#{2}.0#1\"\n"
          "ResidentSetSize_RAW = {3}\n",
          owner, rng_.draw_choice(projects_), cluster, rng_.draw_between(100, 1900) * 1024);
      if (!rng_.draw_one_in(4)) attributes += fmt::format("AcctGroup = \"{}\"\n", rng_.draw_choice(groups_));
      if (rng_.draw_one_in(5))
        attributes += fmt::format("AcctGroupUser = \"{}\"\n", rng_.draw_choice(owners_));
      if (rng_.draw_one_in(5))
        attributes += fmt::format("PeriodicHold = JobStatus == 2 && {}\n", generate_job_test());
      history += make_job_ad(cluster, attributes);
    }
    return history;
  }

  std::string generate_status() {
    std::string status;
    for (const std::string& host : hosts_)
      status += fmt::format("Machine = \"{}.zq.edu\"\nTotalCpus = {}\nTotalMemory = {}\n\n", host,
                            rng_.draw_between(1, 3), rng_.draw_between(4, 5) * 2000);
    return status;
  }

  std::string generate_config() {
    std::string config =
        fmt::format("# zqcomment\nzqPASSWORD = zq{}\nCONDOR_HOST = 192.0.2.1\nGROUP_NAMES = {}\n",
                    rng_.draw_below(1000), fmt::join(groups_, ", "));
    for (const std::string& group : groups_)
      config += fmt::format("GROUP_QUOTA_DYNAMIC_{0} = 0.25\nGROUP_ACCEPT_SURPLUS_{0} = {1}\n", group,
                            !rng_.draw_one_in(3));
    const std::string rules[] = {
        fmt::format("zqRule = {}\nSTART = $(zqRule) || {}\n", generate_job_test(), generate_slot_test()),
        fmt::format("RANK = ifThenElse({}, 10, 0)\n", generate_job_test()),
        fmt::format("NEGOTIATOR_PRE_JOB_RANK = {}\n", generate_slot_test()),
        fmt::format(
            "SYSTEM_PERIODIC_HOLD_NAMES = zqh\nSYSTEM_PERIODIC_HOLD_zqh = NumHolds =?= undefined && {}\n"
            "SYSTEM_PERIODIC_HOLD_zqh_REASON = \"See https://zq.edu/zqpage\"\n"
            "SYSTEM_PERIODIC_RELEASE = regexp(\"zqpa\", HoldReason) && {}\n",
            generate_job_test(), generate_job_test()),
        fmt::format("zqStop = {} && time() - JobStart > 50\nuse POLICY : WANT_HOLD_IF(zqStop, 7, zqreason)\n",
                    generate_job_test()),
        fmt::format("JOB_TRANSFORM_NAMES = zqt\nJOB_TRANSFORM_zqt @=end\nREQUIREMENTS {}\nSET RequestMemory "
                    "3000\n@end\n",
                    generate_job_test()),
        fmt::format("if $(IsStartd)\nCLAIM_WORKLIFE = 0\nelse\nGROUP_PRIO_FACTOR_{} = 10\nendif\n",
                    rng_.draw_choice(groups_))};
    for (const std::string& rule : rules)
      if (!rng_.draw_one_in(3)) config += rule;
    return config;
  }

 private:
  std::string generate_name() {
    return rng_.draw_string({"zq", "Zq", "a.zq", "b-zq", "9zq", "x_zq"}) +
           rng_.draw_string({"ann", "an", "Bob", "é", ".c", "7", "_d"});
  }

  std::string generate_job_test() {
    const std::string owner = rng_.draw_choice(owners_), other = rng_.draw_choice(owners_),
                      group = rng_.draw_choice(groups_);
    return rng_.draw_string(
        {fmt::format("Owner == \"{}\"", owner), fmt::format("Owner =!= \"{}\"", owner),
         fmt::format("toUpper(Owner) =?= \"{}\"", io::to_upper(owner)),
         fmt::format("stringListMember(Owner, \"{}, {}\")", owner, other),
         fmt::format("member(zqProject, {{\"{}\", \"zqnone\"}})", rng_.draw_choice(projects_)),
         fmt::format("regexp(\"^{}\", Owner)", owner.substr(0, 2)),
         fmt::format("regexp(\"{}\", zqProject, \"i\")", rng_.draw_string({"an", "zq[.7]", "B$"})),
         fmt::format("regexp(\"^{}\", AccountingGroup) =?= true", group.substr(0, 9)),
         fmt::format("substr(Owner, 1, 2) != \"{}\"", rng_.draw_string({"zq", "qa", ".z"})),
         fmt::format("AccountingGroup =?= strcat(\"{}.\", Owner)", group)});
  }

  std::string generate_slot_test() {
    const std::string host = rng_.draw_choice(hosts_);
    return rng_.draw_string(
        {fmt::format("Machine == \"{}\"", host), fmt::format("Name != \"slot1@{}\"", host),
         fmt::format("regexp(\"^{}\", Machine)", host.substr(0, 3)), "OpSysName == \"AlmaLinux\""});
  }

  TestRng rng_;
  std::vector<std::string> owners_, groups_, projects_, hosts_;
};

TEST_CASE("anonymizing a random site leaves nothing private and changes no result") {
  const int seed = GENERATE(range(1, 17));
  PrivateSiteGenerator generator(seed);
  const Sandbox sandbox;
  const std::string config = generator.generate_config();
  INFO("seed " << seed << "\n" << config);
  const AnonymizedSite site(sandbox, {sandbox.write_file("zqhistory", generator.generate_history()),
                                      sandbox.write_file("zqstatus", generator.generate_status()),
                                      sandbox.write_file("zq.config", config)});
  site.check_equivalent_and_private();
  CHECK_THAT(site.imported.err, !Has("may change"));
}

}  // namespace
}  // namespace headroom::test

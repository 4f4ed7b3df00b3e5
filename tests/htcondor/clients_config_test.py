"""Installing a generated file changes only what it should, as condor_config_val sees it."""
import re
import unittest

from harness import read_json
from synthetic_sites import ADVERTISED_MIB, SITES, Site, run_on_site

RETRY_KNOBS = "JOB_TRANSFORM_NAMES|SYSTEM_PERIODIC_RELEASE(_NAMES)?"
# The knobs that each setting may change. It may also define transforms, named rules and macros of its own.
KNOBS_BY_SETTING = {
    "policy.overcommit": "MEMORY",
    "policy.retry": RETRY_KNOBS,
    "policy.default_request_memory": "JOB_DEFAULT_REQUESTMEMORY",
    "policy.hold_above": "SYSTEM_PERIODIC_HOLD(_NAMES|_REASON|_SUBCODE)?",
    "policy.enforcement": "CGROUP_MEMORY_LIMIT_POLICY",
}
# Job states in which the site's own rules fire.
TRIGGERING_STATES = {"SYSTEM_PERIODIC_HOLD": {"JobStatus": "2", "JobCurrentStartDate": "1"},
                     "SYSTEM_PERIODIC_RELEASE": {"JobStatus": "5", "HoldReasonCode": "13", "NumHolds": "1"}}
GENERATED_FILES = {"recommend": "recommended.config", "size": "requests.config"}


def get_settings(site: Site) -> dict[str, str]:
    recommendation = read_json(run_on_site(site, "recommend") / "recommendation.json")
    if recommendation["verdict"] != "change":
        raise AssertionError(f"{site.name}: expected the verdict 'change': {recommendation['reason']}")
    return {key: str(value) for key, value in recommendation["settings"].items()}


def list_declared_knobs(config_text: str) -> set[str]:
    """Returns the upper-case words of the file's comments, where it names the knobs that it changes."""
    comments = " ".join(line for line in config_text.splitlines() if line.startswith("#"))
    return {word.upper() for word in re.findall(r"\b[A-Z][A-Z_]{2}\w*", comments)}


class InstalledConfigTest(unittest.TestCase):
    def check_changed_knobs(self, site: Site, command: str, allowed_pattern: str) -> None:
        path = run_on_site(site, command) / GENERATED_FILES[command]
        host = site.create_host(f"knobs-{command}")
        before = host.dump_knobs()
        host.install_config(path)
        after = host.dump_knobs()
        changed = {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}
        self.assertTrue(changed, f"{path} changes nothing")
        unexpected = {name for name in changed & before.keys() if not re.fullmatch(allowed_pattern, name)}
        self.assertEqual(unexpected, set(), f"{path} changes knobs that its settings do not need")
        self.assertNotIn("INJECTED_KNOB", changed)
        self.assertEqual(changed - list_declared_knobs(path.read_text()), set(),
                         f"{path} changes knobs that it does not name")

    def test_recommend_changes_only_its_knobs(self) -> None:
        for site in SITES:
            with self.subTest(site.name):
                pattern = "|".join(KNOBS_BY_SETTING[key] for key in get_settings(site))
                self.check_changed_knobs(site, "recommend", pattern)

    def test_size_changes_only_its_knobs(self) -> None:
        for site in SITES:
            with self.subTest(site.name):
                self.check_changed_knobs(site, "size", RETRY_KNOBS)

    def test_site_rules_and_cgroups_survive(self) -> None:
        for site in SITES:
            for command, file_name in GENERATED_FILES.items():
                with self.subTest(site.name, command=command):
                    host = site.create_host(f"rules-{command}", run_on_site(site, command) / file_name)
                    self.assertEqual(host.expand_macros("$(BASE_CGROUP) $(CGROUP_MEMORY_LIMIT_POLICY)"),
                                     "htcondor hard")
                    if "JOB_TRANSFORM_Project" not in site.config:
                        continue
                    ad = host.transform_ads(site.make_submitted_ads()[:1])[0]
                    self.assertEqual(ad.get("ProjectName"), '"astro"')
                    for knob, state in TRIGGERING_STATES.items():
                        self.assertEqual(host.evaluate_expression(host.get_system_policy(knob), [ad | state]),
                                         [True], f"the site's {knob} no longer fires")

    def test_node_advertises_the_simulated_memory(self) -> None:
        for site in SITES:
            with self.subTest(site.name):
                self.assertEqual(site.create_host("memory-before").get_advertised_memory(), ADVERTISED_MIB)
                overcommit = float(get_settings(site).get("policy.overcommit", 1))
                host = site.create_host("memory-after", run_on_site(site, "recommend") / "recommended.config")
                self.assertAlmostEqual(host.get_advertised_memory(), ADVERTISED_MIB * overcommit, delta=1)

    def test_default_request_reaches_the_job(self) -> None:
        site = next(site for site in SITES if site.name == "default-request")
        host = site.create_host("default", run_on_site(site, "recommend") / "recommended.config")
        self.assertEqual(host.evaluate_expression("RequestMemory", [host.submit_dry_run("")]), [2560])

"""The whole loop on real daemons: run jobs, import, recommend or size, install, run the same jobs again."""
import re
import unittest
from functools import cache
from pathlib import Path
from typing import Any

import pool_experiments as experiments
from guest_machine import run_experiment
from harness import CACHE_DIRECTORY, import_scenario, read_csv, read_json, read_retry_schedules, run_headroom
from pool_experiments import Cluster
from pool_recording import PoolRecording

RESULTS_DIRECTORY = CACHE_DIRECTORY / "results/daemons"
# 25.14.1 logs "ERROR in transform NAME : ", with no message, for transforms that succeed.
RULE_ERROR_PATTERN = r"(?im)^(?!.*: $)(?=.*(?:transform|periodic))(?=.*(?:error|fail|ignor)).*$"
PEAKS_MIB = {job_id: peak_mib for cluster in experiments.WORKLOAD
             for job_id, peak_mib in cluster.get_peaks_by_job_id().items()}


def record_pool(name: str, batches: list[tuple[Cluster, ...]], config: Path | None = None) -> PoolRecording:
    experiment = experiments.write_pool_experiment(RESULTS_DIRECTORY / "experiments" / name, batches, config)
    return PoolRecording(run_experiment(CACHE_DIRECTORY, experiment))


@cache
def record_baseline() -> PoolRecording:
    return record_pool("baseline", [experiments.WORKLOAD])


def run_on_baseline(command: str, name: str, search: str = "") -> Path:
    """Imports the baseline's records, runs the command on them, and returns its output directory."""
    inputs = [record_baseline().directory / file_name
              for file_name in ("history.long", "queue.long", "status.long", "events.log")]
    inputs.append(RESULTS_DIRECTORY / "experiments/baseline/config/91-site.config")
    scenario = import_scenario(inputs, search, RESULTS_DIRECTORY / name / "imported")
    return run_headroom(command, scenario, output_directory=RESULTS_DIRECTORY / name / command)


def get_expected_slots(retry_schedule: list[int], peak_mib: int) -> list[int]:
    """Returns the requests up to the first that is at least peak_mib."""
    return retry_schedule[:sum(request_mib < peak_mib for request_mib in retry_schedule) + 1]


class BaselineTest(unittest.TestCase):
    def test_reserved_memory_is_not_advertised(self) -> None:
        slot_ad = record_baseline().slot_ad
        self.assertEqual(int(slot_ad["DetectedMemory"]) - int(slot_ad["TotalMemory"]),
                         experiments.RESERVED_MIB)

    def test_replay_agrees_with_the_pool(self) -> None:
        directory = run_on_baseline("run", "baseline")
        actual = record_baseline().compute_summary(list(PEAKS_MIB))
        self.assertEqual(actual["held"], 2)
        first_row = read_csv(directory / "summary.csv")[0]
        self.assertEqual({column: int(first_row[column]) for column in actual}, actual)
        self.assertIs(read_json(directory / "backtest.json")["agrees"], True)


class InstalledRulesChecks(unittest.TestCase):
    """The checks that every generated file must pass. A subclass's setUpClass sets these attributes."""
    recording: PoolRecording
    predictions: list[dict[str, Any]]  # The summary of each replication.
    retry_schedules: dict[str, list[int]]
    overcommit: float
    unknown_factory_slots: list[list[int]]

    def get_slot_sizes(self, cluster: Cluster) -> list[list[int]]:
        return [self.recording.get_slot_sizes(job_id) for job_id in cluster.get_peaks_by_job_id()]

    def get_expected_reco_slots(self, cluster: Cluster) -> list[list[int]]:
        """The cluster's owner, program and request are those of job 1.0."""
        return [get_expected_slots(self.retry_schedules["1.0"], peak_mib) for peak_mib in cluster.peaks_mib]

    def test_totals_match_the_prediction(self) -> None:
        # The baseline's killed jobs have unknown peaks, so the replications may differ.
        actual = self.recording.compute_summary(list(PEAKS_MIB))
        self.assertGreater(actual["cgroup_kills"], actual["held"], "no job was retried")
        for column, value in actual.items():
            with self.subTest(column):
                predicted = [int(row[column]) for row in self.predictions]
                print(f"{column}: {value}, predicted {min(predicted)} to {max(predicted)}")
                self.assertIn(value, range(min(predicted), max(predicted) + 1))

    def test_every_attempt_has_the_predicted_request(self) -> None:
        self.assertEqual({job_id: self.recording.get_slot_sizes(job_id) for job_id in PEAKS_MIB},
                         {job_id: get_expected_slots(self.retry_schedules[job_id], peak_mib)
                          for job_id, peak_mib in PEAKS_MIB.items()})

    def test_node_advertises_the_simulated_memory(self) -> None:
        self.assertEqual(int(self.recording.slot_ad["TotalMemory"]),
                         round(int(record_baseline().slot_ad["TotalMemory"]) * self.overcommit))

    def test_site_configuration_survives(self) -> None:
        self.assertEqual(float(self.recording.slot_ad["TotalCpus"]), 8)
        self.assertEqual({ad.get("ProjectName") for ad in self.recording.final_ads.values()}, {'"astro"'})

    def test_schedd_reports_no_fault_in_the_rules(self) -> None:
        log = (self.recording.directory / "condor/SchedLog").read_text()
        self.assertEqual(re.findall(RULE_ERROR_PATTERN, log), [])

    def test_eviction_does_not_raise_the_request(self) -> None:
        first, second, *others = self.get_expected_reco_slots(experiments.VACATED)[0]
        self.assertEqual(self.get_slot_sizes(experiments.VACATED), [[first, first, second, second, *others]])

    def test_job_over_the_time_limit_stays_held(self) -> None:
        cluster = experiments.OVER_TIME_LIMIT
        self.assertEqual(self.get_slot_sizes(cluster), self.get_expected_reco_slots(cluster))
        self.assertEqual(self.recording.final_ads[f"{cluster.cluster_id}.0"].get("HoldReasonCode"), "26")

    def test_jobs_of_a_factory_follow_the_rules(self) -> None:
        cluster = experiments.FACTORY
        self.assertEqual(self.get_slot_sizes(cluster), self.get_expected_reco_slots(cluster))
        self.assertEqual(self.get_slot_sizes(experiments.UNKNOWN_FACTORY), self.unknown_factory_slots)

    def test_unknown_owner_keeps_the_request(self) -> None:
        self.assertEqual(self.get_slot_sizes(experiments.UNKNOWN_OWNER), [[640]])

    def test_own_retry_rule_still_applies(self) -> None:
        self.assertEqual(self.get_slot_sizes(experiments.OWN_RETRY), [[384, 512]])


class RecommendTest(InstalledRulesChecks):
    overcommit = 1.5
    unknown_factory_slots = [[128, 256], [256, 512]]

    @classmethod
    def setUpClass(cls) -> None:
        directory = run_on_baseline("recommend", "retry", "{policy.overcommit: [1, 1.5], "
                                    "policy.retry: [none, {factor: 2, max: 1GiB}]}")
        cls.predictions = [row for row in read_csv(directory / "summary.csv")
                           if row["variant"] == "recommended"]
        cls.retry_schedules = {job_id: [min(int(ad["RequestMemory"]) * 2 ** step, 1024) for step in range(4)]
                               for job_id, ad in record_baseline().final_ads.items()}
        cls.recording = record_pool("retry", [experiments.WORKLOAD, experiments.SPECIAL_CASES],
                                    directory / "recommended.config")


class SizeTest(InstalledRulesChecks):
    overcommit = 1
    unknown_factory_slots = [[128], [256]]

    @classmethod
    def setUpClass(cls) -> None:
        directory = run_on_baseline("size", "sized")
        cls.predictions = [read_json(directory / "sizing.json")["as_sized"]]
        own_requests = {job_id: [int(ad["RequestMemory"])]
                        for job_id, ad in record_baseline().final_ads.items()}
        cls.retry_schedules = own_requests | read_retry_schedules(directory / "requests.csv")
        cls.recording = record_pool("sized", [experiments.WORKLOAD, experiments.SPECIAL_CASES],
                                    directory / "requests.config")


del InstalledRulesChecks  # Otherwise unittest would run the base class too.


class PolicyHoldTest(unittest.TestCase):
    def test_retry_follows_only_the_memory_rule(self) -> None:
        # Both hold_above and the site's time limit give hold code 26.
        directory = run_on_baseline("recommend", "hold", "{policy.enforcement: [none], "
                                    "policy.hold_above: [1], policy.retry: [{factor: 2, max: 1GiB}]}")
        recording = record_pool("hold", [experiments.POLICY_HOLD_CASES], directory / "recommended.config")
        self.assertEqual([recording.get_slot_sizes("1.0"), recording.get_slot_sizes("2.0")],
                         [[128, 256, 512], [256]])
        self.assertTrue(recording.is_completed("1.0"))
        self.assertEqual(recording.compute_summary(["1.0", "2.0"])["cgroup_kills"], 0)
        self.assertEqual(recording.final_ads["2.0"].get("HoldReason"), '"ran for more than 70 s"')

"""The generated transforms and release rules, run by condor_transform_ads and HTCondor's evaluator."""
import re
import unittest
from collections.abc import Iterator

from condor_clients import CondorHost
from harness import Ad, get_job_id, read_retry_schedules
from job_states import OTHER_HOLDS, run_until_held
from synthetic_sites import REQUEST_MIB, RETRY_SITE, SITES, Site, run_on_site

OWN_GROWING_REQUEST = "4096 * (1 + (NumHolds ?: 0))"
# Changes to a known job's ad, after which no generated rule may alter its request.
EXEMPT_JOBS: dict[str, Ad] = {
    "scheduler universe": {"JobUniverse": "7"},
    "grid universe": {"JobUniverse": "9"},
    "local universe": {"JobUniverse": "12"},
    "own growing request": {"RequestMemory": OWN_GROWING_REQUEST},
    "request that reads the slot": {"RequestMemory": "TARGET.Memory ?: 4096"},
}
# Those that sizing must also leave alone.
UNKNOWN_JOBS: dict[str, Ad] = {
    "unknown owner": {"Owner": '"newcomer"', "AcctGroupUser": '"newcomer"'},
    "unknown program": {"Cmd": '"/home/ann/assemble"', "RequestMemory": "15000"},
    "far larger request": {"RequestMemory": "500000"},
    "pilot": {"Owner": '"osgpilot"', "AcctGroupUser": '"osgpilot"', "Cmd": '"/var/lib/glidein_startup.sh"',
              "RequestCpus": "8", "RequestMemory": "16000"},
}


def materialize_job(host: CondorHost, first_ad: Ad, submitted_ad: Ad) -> Ad:
    """Transforms as a factory does: first the cluster's ad, then that ad with the job's own attributes."""
    return host.transform_ads([host.transform_ads([first_ad])[0] | submitted_ad])[0]


class TransformTest(unittest.TestCase):
    def list_cases(self) -> Iterator[tuple[Site, str, CondorHost, list[list[int]]]]:
        """Yields a host with a generated file installed, and the expected requests of the site's jobs."""
        for site in SITES:
            directory = run_on_site(site, "size")
            schedules = read_retry_schedules(directory / "requests.csv")
            ads = site.make_submitted_ads()
            expected = [schedules.get(get_job_id(ad), [int(ad["RequestMemory"])]) for ad in ads]
            yield site, "size", site.create_host("transform-size", directory / "requests.config"), expected
        config = run_on_site(RETRY_SITE, "recommend") / "recommended.config"
        yield (RETRY_SITE, "recommend", RETRY_SITE.create_host("transform-recommend", config),
               [[4096, 8192, 12288] for _ in RETRY_SITE.make_submitted_ads()])

    def test_requests_are_the_predicted_ones(self) -> None:
        for site, command, host, expected in self.list_cases():
            with self.subTest(site.name, command=command):
                self.assertGreater(len(expected[0]), 1, "the first job has no retry")
                ads = host.transform_ads(site.make_submitted_ads())
                self.assertEqual(run_until_held(host, ads), expected)

    def test_evictions_do_not_raise_the_request(self) -> None:
        for site, command, host, _ in self.list_cases():
            with self.subTest(site.name, command=command):
                ads = host.transform_ads(site.make_submitted_ads()[:2])
                self.assertEqual(run_until_held(host, ads, vacate_count=1), run_until_held(host, ads))

    def test_other_holds_are_not_released(self) -> None:
        for site, command, host, _ in self.list_cases():
            ads = host.transform_ads(site.make_submitted_ads()[:1])
            for reason in OTHER_HOLDS:
                with self.subTest(site.name, command=command, reason=reason):
                    self.assertEqual(len(run_until_held(host, ads, reason)[0]), 1)

    def test_second_pass_gives_the_same_requests(self) -> None:
        for site, command, host, _ in self.list_cases():
            with self.subTest(site.name, command=command):
                ads = host.transform_ads(site.make_submitted_ads()[:2])
                self.assertEqual(run_until_held(host, host.transform_ads(ads)), run_until_held(host, ads))

    def test_job_of_a_factory_is_treated_by_its_own_attributes(self) -> None:
        for site, command, host, _ in self.list_cases():
            with self.subTest(site.name, command=command):
                first_ad, second_ad = site.make_submitted_ads()[:2]
                ads = [first_ad, second_ad, first_ad | {"ProcId": "1", "RequestMemory": "11000"}]
                self.assertEqual(run_until_held(host, [materialize_job(host, first_ad, ad) for ad in ads]),
                                 run_until_held(host, host.transform_ads(ads)))

    def test_exempt_jobs_keep_their_request(self) -> None:
        for site, command, host, _ in self.list_cases():
            cases = EXEMPT_JOBS | UNKNOWN_JOBS if command == "size" else EXEMPT_JOBS
            ads = [site.make_submitted_ads()[0] | changes for changes in cases.values()]
            transformed_ads = host.transform_ads(ads)
            attempts = run_until_held(host, transformed_ads)
            for name, ad, transformed_ad, requests in zip(cases, ads, transformed_ads, attempts):
                with self.subTest(site.name, command=command, job=name):
                    self.assertEqual(transformed_ad["RequestMemory"].replace(" ", ""),
                                     ad["RequestMemory"].replace(" ", ""))
                    self.assertEqual(len(requests), 1, "the job is released")


class SubmitLinesTest(unittest.TestCase):
    def test_submit_lines_give_the_predicted_requests(self) -> None:
        for site in SITES:
            with self.subTest(site.name):
                directory = run_on_site(site, "size")
                host = site.create_host("submit")
                blocks = [block for block in (directory / "requests.sub").read_text().split("\n\n")
                          if re.search(r"^request_memory\b", block, re.MULTILINE)]
                if site.version.startswith("25.0."):
                    self.assertNotRegex("\n".join(blocks), r"(?m)^retry_request_memory")
                actual = {self.get_requests(host, host.submit_dry_run(block)) for block in blocks}
                expected = {tuple(each) for each in read_retry_schedules(directory / "requests.csv").values()}
                expected.discard((REQUEST_MIB,))  # Jobs that keep their request need no lines.
                self.assertTrue(expected, "requests.csv sizes no job")
                self.assertEqual(expected - actual, set(), f"requests.sub gives only {actual}")

    def get_requests(self, host: CondorHost, ad: Ad) -> tuple[int, ...]:
        requests = run_until_held(host, [ad])[0]
        # condor_submit turns retry_request_memory into this attribute, which the shadow steps through.
        return (*requests, *map(int, re.findall(r"\d+", ad.get("RetryRequestMemory", ""))))

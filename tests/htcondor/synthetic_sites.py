"""Synthetic sites: one node, its configuration, and the history of a first-come-first-served queue."""
import heapq
import itertools
import json
import random
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from condor_clients import CondorHost
from harness import CACHE_DIRECTORY, Ad, format_ads, import_scenario, run_headroom, write_files

SUBMIT_TIME = 1790000000
RUNTIME_S = 3600
REQUEST_MIB = 4096
ADVERTISED_MIB = 16384
JOB_COUNT = 64
HOLD_REASON = f"Error from slot1_1@w1: Job has gone over cgroup memory limit of {REQUEST_MIB} megabytes."
# Jobs alternate between the two programs, each with its own typical peak.
PROGRAMS = ("/home/ann/reco", "/home/ann/fit")
PEAKS_MIB = (1100, 1800)

SITE_RULES = """\
NUM_CPUS = 8
JOB_TRANSFORM_NAMES = Project
JOB_TRANSFORM_Project @=end
  SET ProjectName "astro"
@end
SYSTEM_PERIODIC_HOLD = JobStatus == 2 && time() - JobCurrentStartDate > 24 * 3600
SYSTEM_PERIODIC_RELEASE = HoldReasonCode == 13 && NumHolds < 3
"""


@dataclass(frozen=True)
class Site:
    name: str
    config: str = SITE_RULES
    detected_mib: int = ADVERTISED_MIB
    version: str = "25.7.2"
    programs: tuple[str, str] = PROGRAMS
    accounting_users: tuple[str, ...] = ()
    has_reused_claim: bool = False
    killed_job_indexes: tuple[int, ...] = ()
    search: str = ""  # The scenario's key; empty for the default search.

    @property
    def directory(self) -> Path:
        return CACHE_DIRECTORY / "results/clients" / self.name

    def create_host(self, name: str, generated_config: Path | None = None) -> CondorHost:
        host = CondorHost(self.directory / "hosts" / name, self.config, self.detected_mib)
        if generated_config:
            host.install_config(generated_config)
        return host

    def make_submitted_ads(self) -> list[Ad]:
        ads = [{"ClusterId": str(100 + index), "ProcId": "0", "Owner": '"ann"', "JobUniverse": "5",
                "Cmd": json.dumps(self.programs[index % 2]), "JobStatus": "1", "QDate": str(SUBMIT_TIME),
                "CondorVersion": f'"$CondorVersion: {self.version} $"', "NumJobStarts": "0",
                "RequestCpus": "1", "RequestMemory": str(REQUEST_MIB)} for index in range(JOB_COUNT)]
        for ad, user in zip(ads, itertools.cycle(self.accounting_users)):
            ad.update(Owner='"portal"', Cmd='"/opt/portal/wrapper"', AcctGroupUser=json.dumps(user))
        if self.has_reused_claim:
            ads[-1]["RequestMemory"] = "1024"
        return ads

    def make_history(self) -> list[Ad]:
        """Four jobs run at a time, so half of the node's cores are stranded."""
        generator = random.Random(1)
        free_times = [SUBMIT_TIME] * (ADVERTISED_MIB // REQUEST_MIB)
        ads = self.make_submitted_ads()
        for index, ad in enumerate(ads):
            start_time = heapq.heapreplace(free_times, free_times[0] + RUNTIME_S)
            peak_mib = round(PEAKS_MIB[index % 2] * generator.uniform(0.9, 1.1))
            ad.update(JobStatus="4", NumJobStarts="1", JobStartDate=str(start_time),
                      JobCurrentStartDate=str(start_time), CompletionDate=str(start_time + RUNTIME_S),
                      RemoteWallClockTime=str(RUNTIME_S), ResidentSetSize_RAW=str(peak_mib * 1024),
                      MemoryProvisioned=str(REQUEST_MIB))
            if index in self.killed_job_indexes:
                ad.update(JobStatus="5", EnteredCurrentStatus=ad.pop("CompletionDate"), NumHolds="1",
                          HoldReasonCode="34", HoldReasonSubCode="102", HoldReason=json.dumps(HOLD_REASON),
                          ResidentSetSize_RAW=str(REQUEST_MIB * 1024))
        return ads

    def make_slot_ad(self) -> Ad:
        return {"MyType": '"Machine"', "Name": '"slot1@w1"', "Machine": '"w1"', "OpSysMajorVer": "9",
                "CondorVersion": f'"$CondorVersion: {self.version} $"', "SlotType": '"Partitionable"',
                "DetectedMemory": str(self.detected_mib), "TotalCpus": "8",
                "TotalMemory": str(ADVERTISED_MIB)}


RETRY_SITE = Site("memory-holds", killed_job_indexes=(5, 21, 37, 53),
                  search="{policy.retry: [none, {factor: 2, max: 12GiB}]}")
# Every site advertises ADVERTISED_MIB.
SITES = (
    Site("site-rules"),
    Site("reserved-memory", SITE_RULES + "RESERVED_MEMORY = 8192\n", detected_mib=24576),
    Site("own-memory", SITE_RULES + "MEMORY = 16384\n", detected_mib=32768),
    Site("reused-claim", "CLAIM_WORKLIFE = 7200\n", has_reused_claim=True,
         search="{policy.overcommit: [1, 1.5], policy.retry: [none, {factor: 2}]}"),
    Site("accounting-users", accounting_users=("eve", "bob")),
    Site("special-characters",
         programs=('/home/ann/$(HOSTNAME) "a" #', "/home/ann/b\n@end\nINJECTED_KNOB = 1\n")),
    Site("long-term-release", version="25.0.13"),
    Site("default-request", SITE_RULES + f"JOB_DEFAULT_REQUESTMEMORY = {REQUEST_MIB}\n",
         search="{policy.default_request_memory: [2560MiB, 4GiB]}"),
    RETRY_SITE,
)


@cache
def import_site(site: Site) -> Path:
    files = {"history.long": format_ads(site.make_history()), "site.config": site.config,
             "status.long": format_ads([site.make_slot_ad()])}
    write_files(site.directory, files)
    inputs = [site.directory / name for name in files]
    return import_scenario(inputs, site.search, site.directory / "imported")


@cache
def run_on_site(site: Site, command: str) -> Path:
    return run_headroom(command, import_site(site), "--no-report", output_directory=site.directory / command)

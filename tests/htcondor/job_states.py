"""Changes to a job's ad at starts, holds and releases, as the job queue log of 25.14.1 shows them."""
import json
from collections import Counter
from dataclasses import dataclass, field

from condor_clients import CondorHost
from harness import Ad

MAX_ATTEMPT_COUNT = 70


@dataclass(frozen=True)
class HoldReason:
    name: str
    code: int
    subcode: int


MEMORY_HOLD = HoldReason("JobOutOfResources", 34, 102)
OTHER_HOLDS = (HoldReason("JobOutOfResources", 34, 104), HoldReason("StartdHeldJob", 21, 104),
               HoldReason("SystemPolicy", 26, 0), HoldReason("JobPolicy", 3, 0),
               HoldReason("UserRequest", 1, 0))


@dataclass
class QueuedJob:
    ad: Ad
    counters: Counter[str] = field(default_factory=Counter)

    def increment(self, attribute: str, reason_name: str = "") -> None:
        self.counters[attribute] += 1
        self.ad[attribute] = str(self.counters[attribute])
        if reason_name:
            prefix = f"{attribute}ByReason."
            self.counters[prefix + reason_name] += 1
            fields = [f"{key.removeprefix(prefix)} = {count}" for key, count in self.counters.items()
                      if key.startswith(prefix)]
            self.ad[f"{attribute}ByReason"] = f"[ {'; '.join(fields)} ]"

    def set_status(self, status: int) -> None:
        self.ad.update(LastJobStatus=self.ad["JobStatus"], JobStatus=str(status))

    def start(self, request_mib: int) -> None:
        """The job fills its slot, whose size is the request rounded up to a multiple of 128 MiB."""
        slot_mib = -(-request_mib // 128) * 128
        self.set_status(2)
        self.increment("NumShadowStarts")
        self.increment("NumJobStarts")
        self.ad.update(MemoryProvisioned=str(slot_mib), MemoryUsage=str(slot_mib),
                       ResidentSetSize=str(slot_mib * 1024), ResidentSetSize_RAW=str(slot_mib * 1024))

    def vacate(self) -> None:
        self.increment("NumVacates", "ScheddVacate")
        self.set_status(1)

    def hold(self, reason: HoldReason) -> None:
        self.increment("NumVacates", reason.name)
        self.increment("NumHolds", reason.name)
        self.ad.update(HoldReasonCode=str(reason.code), HoldReasonSubCode=str(reason.subcode),
                       HoldReason=json.dumps(reason.name))
        self.set_status(5)

    def release(self) -> None:
        for attribute in ("HoldReason", "HoldReasonCode", "HoldReasonSubCode"):
            self.ad["Last" + attribute] = self.ad.pop(attribute)
        self.set_status(1)


def start_jobs(host: CondorHost, jobs: list[QueuedJob]) -> list[int]:
    requests = [int(value) for value in host.evaluate_expression("RequestMemory", [job.ad for job in jobs])]
    for job, request_mib in zip(jobs, requests, strict=True):
        job.start(request_mib)
    return requests


def run_until_held(host: CondorHost, ads: list[Ad], reason: HoldReason = MEMORY_HOLD,
                   vacate_count: int = 0) -> list[list[int]]:
    """Holds every attempt for `reason`, after vacate_count evictions, until no rule releases the job.

    Returns each job's request at each attempt that was held.
    """
    release_rule = host.get_system_policy("SYSTEM_PERIODIC_RELEASE") + " || PeriodicRelease =?= true"
    requests: list[list[int]] = [[] for _ in ads]
    active = {index: QueuedJob(dict(ad)) for index, ad in enumerate(ads)}
    for _ in range(MAX_ATTEMPT_COUNT):
        jobs = list(active.values())
        for _ in range(vacate_count):
            start_jobs(host, jobs)
            for job in jobs:
                job.vacate()
        for (index, job), request_mib in zip(active.items(), start_jobs(host, jobs)):
            requests[index].append(request_mib)
            job.hold(reason)
        is_released = host.evaluate_expression(release_rule, [job.ad for job in jobs])
        active = {index: job for (index, job), released in zip(active.items(), is_released) if released}
        if not active:
            return requests
        for job in active.values():
            job.release()
    raise AssertionError(f"still released after {MAX_ATTEMPT_COUNT} holds: {next(iter(active.values()))}")

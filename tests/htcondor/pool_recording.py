"""What happened to each job of an experiment, from HTCondor's records and the kernel's log."""
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from harness import Ad, get_job_id, parse_ads

MEMORY_KILL = ("34", "102")


@dataclass(frozen=True)
class Attempt:
    slot_mib: int
    is_memory_kill: bool


class PoolRecording:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.slot_ad = self.read_ads("status.long")[0]
        self.final_ads = {get_job_id(ad): ad for name in ("history.long", "queue.long")
                          for ad in self.read_ads(name)}
        self.attempts: dict[str, list[Attempt]] = defaultdict(list)
        # A banner follows each ad. Only EPOCH ads describe a finished attempt.
        parts = re.split(r"(?m)^\*\*\* (\w+) .*\n", (directory / "epoch_history").read_text())
        for text, banner in zip(parts[::2], parts[1::2]):
            if banner == "EPOCH":
                ad = parse_ads(text)[0]
                is_memory_kill = (ad.get("VacateReasonCode"), ad.get("VacateReasonSubCode")) == MEMORY_KILL
                self.attempts[get_job_id(ad)].append(Attempt(int(ad["MemoryProvisioned"]), is_memory_kill))

    def read_ads(self, file_name: str) -> list[Ad]:
        return parse_ads((self.directory / file_name).read_text())

    def get_slot_sizes(self, job_id: str) -> list[int]:
        return [attempt.slot_mib for attempt in self.attempts[job_id]]

    def is_completed(self, job_id: str) -> bool:
        return (self.final_ads[job_id]["JobStatus"], self.final_ads[job_id].get("ExitCode")) == ("4", "0")

    def compute_summary(self, job_ids: list[str]) -> dict[str, int]:
        """Returns these jobs' values of summary.csv's columns. node_oom_kills counts all jobs."""
        return {
            "completed": sum(map(self.is_completed, job_ids)),
            "held": sum(self.final_ads[job_id]["JobStatus"] == "5" for job_id in job_ids),
            "holds": sum(int(self.final_ads[job_id].get("NumHolds", 0)) for job_id in job_ids),
            "cgroup_kills": sum(each.is_memory_kill for job_id in job_ids for each in self.attempts[job_id]),
            "node_oom_kills": (self.directory / "dmesg.txt").read_text().count("constraint=CONSTRAINT_NONE"),
        }

#!/usr/bin/env python3
"""Write the tutorial's synthetic history.json.gz and status.long."""
import gzip
import json
import random
from collections import deque
from dataclasses import dataclass
from pathlib import Path

SCRIPT_DIRECTORY = Path(__file__).parent
START_TIME = 1_767_225_600  # 2026-01-01
NODE_COUNT, CPUS, MEMORY_MIB = 4, 32, 98304
DAYS, CYCLE_S, JOBS_PER_CLUSTER = 2, 60, 10
# Owner, clusters, cores, request and median peak in MiB, and median hours. 4096 is the site's default.
JOB_CLASSES = [("genomics", 30, 1, 8192, 3000, 2.5), ("physics", 110, 1, 4096, 1400, 2.0),
               ("imaging", 50, 1, 2048, 1700, 1.5), ("climate", 10, 4, 16384, 9000, 3.0)]


@dataclass
class Job:
    owner: str
    cluster: int
    process: int
    submit: int
    cpus: int
    request_mib: int
    peak_kib: int
    runtime: int
    start: int = 0
    node: int = 0


def draw_jobs() -> list[Job]:
    rng = random.Random(1)
    clusters = sorted((rng.randrange(DAYS * 86400), job_class)
                      for job_class in JOB_CLASSES for _ in range(job_class[1]))
    return [Job(owner, 1000 + index, process, submit, cpus, request,
                round(1024 * peak * rng.lognormvariate(0, 0.25)),
                round(3600 * hours * rng.lognormvariate(0, 0.3)))
            for index, (submit, (owner, _, cpus, request, peak, hours)) in enumerate(clusters)
            for process in range(JOBS_PER_CLUSTER)]


def can_fit(job: Job, node: int, running: list[Job]) -> bool:
    node_jobs = [job] + [other for other in running if other.node == node]
    return (sum(other.cpus for other in node_jobs) <= CPUS
            and sum(other.request_mib for other in node_jobs) <= MEMORY_MIB)


def schedule_jobs(jobs: list[Job]) -> None:
    """Set each job's start and node. Each cycle serves owners in ascending order of running cores."""
    queues = {job_class[0]: deque(job for job in jobs if job.owner == job_class[0])
              for job_class in JOB_CLASSES}
    running: list[Job] = []
    now = 0
    while any(queues.values()):
        now += CYCLE_S
        running = [job for job in running if job.start + job.runtime > now]
        for owner in sorted(queues, key=lambda name: sum(job.cpus for job in running if job.owner == name)):
            queue = queues[owner]
            for node in range(NODE_COUNT):
                while queue and queue[0].submit <= now and can_fit(queue[0], node, running):
                    queue[0].start, queue[0].node = now, node
                    running.append(queue.popleft())


def make_history_ad(job: Job) -> dict[str, object]:
    start = START_TIME + job.start
    return {"ClusterId": job.cluster, "ProcId": job.process, "Owner": job.owner, "Cmd": f"{job.owner}.sh",
            "JobUniverse": 5, "JobStatus": 4, "ExitCode": 0, "NumJobStarts": 1,
            "QDate": START_TIME + job.submit,
            "JobStartDate": start, "JobCurrentStartDate": start, "CompletionDate": start + job.runtime,
            "RemoteWallClockTime": job.runtime, "CommittedTime": job.runtime, "RequestCpus": job.cpus,
            "RequestMemory": job.request_mib, "ResidentSetSize_RAW": job.peak_kib}


def format_slot_ad(node: int) -> str:
    machine = f"worker{node + 1}.example.org"
    attributes = {"MyType": "Machine", "Name": f"slot1@{machine}", "Machine": machine,
                  "CondorVersion": "$CondorVersion: 25.0.1 $", "OpSysAndVer": "AlmaLinux9",
                  "OpSysMajorVer": 9, "SlotType": "Partitionable", "PartitionableSlot": True,
                  "DetectedCpus": CPUS, "DetectedMemory": MEMORY_MIB, "TotalCpus": CPUS,
                  "TotalMemory": MEMORY_MIB, "TotalSlotCpus": CPUS, "TotalSlotMemory": MEMORY_MIB}
    return "".join(f"{name} = {json.dumps(value)}\n" for name, value in attributes.items())


def main() -> None:
    jobs = draw_jobs()
    schedule_jobs(jobs)
    history = json.dumps([make_history_ad(job) for job in jobs], indent=0)
    (SCRIPT_DIRECTORY / "history.json.gz").write_bytes(gzip.compress(history.encode(), mtime=0))
    (SCRIPT_DIRECTORY / "status.long").write_text(
        "\n".join(format_slot_ad(node) for node in range(NODE_COUNT)))


if __name__ == "__main__":
    main()

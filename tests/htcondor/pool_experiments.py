"""The synthetic site and jobs that run on real daemons. Memory is in MiB."""
import shutil
from dataclasses import dataclass
from pathlib import Path

from guest_machine import GUEST_FILES
from harness import write_files

RESERVED_MIB = 451
RUNTIME_S = 30
SITE_CONFIG = f"""\
NUM_CPUS = 8
RESERVED_MEMORY = {RESERVED_MIB}
# Without claim reuse, a slot's size shows the request of its job.
CLAIM_WORKLIFE = 0
JOB_TRANSFORM_NAMES = Project
JOB_TRANSFORM_Project @=end
  SET ProjectName "astro"
@end
SYSTEM_PERIODIC_HOLD = JobStatus == 2 && time() - JobCurrentStartDate > 70
SYSTEM_PERIODIC_HOLD_REASON = "ran for more than 70 s"
# Shorter than the defaults, since the jobs are short.
NEGOTIATOR_INTERVAL = 10
NEGOTIATOR_CYCLE_DELAY = 5
NEGOTIATOR_MIN_INTERVAL = 5
SCHEDD_INTERVAL = 10
UPDATE_INTERVAL = 10
STARTER_INITIAL_UPDATE_INTERVAL = 3
STARTER_UPDATE_INTERVAL = 10
SHADOW_QUEUE_UPDATE_INTERVAL = 10
PERIODIC_EXPR_INTERVAL = 5
"""


@dataclass(frozen=True)
class Cluster:
    cluster_id: int
    owner: str
    program: str
    request_memory: str
    peaks_mib: tuple[int, ...]
    delay_s: int = 2
    runtime_s: int = RUNTIME_S
    submit_commands: tuple[str, ...] = ()

    def get_peaks_by_job_id(self) -> dict[str, int]:
        return {f"{self.cluster_id}.{index}": peak_mib for index, peak_mib in enumerate(self.peaks_mib)}

    def format_submit_file(self) -> str:
        return "\n".join([
            f"executable = {self.program}", f"arguments = {self.delay_s} $(peak) {self.runtime_s}",
            "log = events.log", "should_transfer_files = NO", "request_disk = 1M",
            f"request_memory = {self.request_memory}", *self.submit_commands,
            f"queue peak in ({', '.join(map(str, self.peaks_mib))})", ""])


# No peak is within 8 MiB below a slot size, since the shell and the kernel add a few MiB.
# Most `reco` jobs fit in 128, so sizing retries the two large ones. Both `merge` jobs exceed their request.
WORKLOAD = (
    Cluster(1, "alice", "reco", "256M", (60, 72, 55, 200, 64, 70, 58, 66, 75, 61, 190, 68, 57, 73)),
    Cluster(2, "bob", "fit", "384M", (150, 165, 158, 170, 152, 161, 168, 155)),
    Cluster(3, "bob", "merge", "128M", (180, 195)),
)

# These run after the workload, so that they do not affect its figures.
VACATED = Cluster(4, "alice", "reco", "256M", (300,), delay_s=25, runtime_s=5)
# The queue rounds this job's usage up to more than its request.
OVER_TIME_LIMIT = Cluster(5, "alice", "reco", "256M", (246,), runtime_s=200)
FACTORY = Cluster(6, "alice", "reco", "256M", (60, 300, 200), runtime_s=5,
                  submit_commands=("max_materialize = 1",))
UNKNOWN_OWNER = Cluster(7, "carol", "train", "640M", (40,), runtime_s=5)
OWN_RETRY = Cluster(8, "carol", "train", "384 + 128 * (NumHolds ?: 0)", (400,), runtime_s=5,
                    submit_commands=("periodic_release = HoldReasonCode == 34 && NumHolds < 3",))
# Its jobs request 128 and 256. A held job counts towards max_materialize.
UNKNOWN_FACTORY = Cluster(9, "carol", "train", "$(peak) - 72", (200, 328), runtime_s=5,
                          submit_commands=("max_materialize = 2",))
SPECIAL_CASES = (VACATED, OVER_TIME_LIMIT, FACTORY, UNKNOWN_OWNER, OWN_RETRY, UNKNOWN_FACTORY)

# For a pool whose only limit is a periodic hold, which needs time to see a job's usage.
POLICY_HOLD_CASES = (Cluster(1, "alice", "reco", "128M", (300,), runtime_s=50),
                     Cluster(2, "alice", "reco", "256M", (100,), runtime_s=200))

# Vacates the job at its first start, and at its first start after a memory hold.
VACATE_SCRIPT = f"""\
is_running() {{ [[ $(condor_q -allusers {VACATED.cluster_id}.0 -af "JobStatus == 2 && $1") == true ]]; }}
for condition in true 'LastHoldReasonCode =?= 34'; do
  wait_until 200 9 is_running "$condition" && sleep 3 && condor_vacate_job {VACATED.cluster_id}.0 || true
done
"""
WAIT_SCRIPT = "wait_until 900 30 is_queue_settled\n"


def write_pool_experiment(directory: Path, batches: list[tuple[Cluster, ...]],
                          generated_config: Path | None = None) -> Path:
    """Writes an experiment that submits each batch when the previous one has no active job."""
    script = ""
    for clusters in batches:
        for cluster in clusters:
            write_files(directory, {f"work/{cluster.cluster_id}.sub": cluster.format_submit_file()})
            shutil.copy(GUEST_FILES / "use_memory.sh", directory / "work" / cluster.program)
            script += f"run_as {cluster.owner} condor_submit {cluster.cluster_id}.sub\n"
        script += (VACATE_SCRIPT if VACATED in clusters else "") + WAIT_SCRIPT
    write_files(directory, {"config/91-site.config": SITE_CONFIG, "script.sh": script})
    if generated_config:
        write_files(directory, {"config/99-headroom.config": generated_config.read_text()})
    return directory

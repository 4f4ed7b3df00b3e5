"""`record`, started by its systemd unit, measures the peaks of real jobs, and `import` joins them."""
import shutil
import unittest
from pathlib import Path

from daemons_sweep_test import copy_program
from guest_machine import run_experiment
from harness import CACHE_DIRECTORY, read_csv, run_headroom, write_files
from pool_recording import PoolRecording

UNIT_FILE = Path(__file__).resolve().parents[2] / "packaging/headroom-record.service"
TOLERANCE = 0.02
CONFIG = "NUM_CPUS = 4\nRESERVED_MEMORY = 0\nNEGOTIATOR_INTERVAL = 10\nNEGOTIATOR_CYCLE_DELAY = 5\n"

# dd's buffer is the known size. It stays resident until the pipe's reader exits, DURATION_S after it is full.
JOB_SCRIPT = """\
#!/bin/sh
use_memory() { dd if=/dev/zero bs="$1M" count=1 status=none | { head -c 1 >/dev/null && sleep "$2"; }; }
write_file() { dd if=/dev/zero of="$1" bs=64K count=$(($2 * 16)) status=none; }
case $1 in
  flat) use_memory "$2" 40 ;;
  final_spike) use_memory 60 "$3" && use_memory "$2" 3 ;;
  short_spike) use_memory 60 "$3" && use_memory "$2" 0 && use_memory 60 10 ;;
  cache) use_memory "$2" 30 & sleep 5 && write_file "$_CONDOR_SCRATCH_DIR/data" 150 && wait ;;
  deleted_file)
    use_memory "$2" 30 &
    sleep 5 && write_file "$_CONDOR_SCRATCH_DIR/data" 120 && rm "$_CONDOR_SCRATCH_DIR/data" && wait ;;
  shared) write_file /dev/shm/data 80 && use_memory $(($2 - 80)) 20 && rm /dev/shm/data ;;
esac
"""
# Kind, peak in MiB, and the time before a spike.
JOBS = [("flat", 200, 0), ("final_spike", 300, 20), ("cache", 100, 0), ("short_spike", 250, 15),
        ("final_spike", 280, 23), ("deleted_file", 100, 0), ("shared", 180, 0), ("short_spike", 220, 16)]
SUBMIT_FILE = ("executable = job.sh\nshould_transfer_files = NO\nrequest_memory = 384M\nrequest_disk = 200M\n"
               "environment = TOKEN=secret-token\nlog = events.log\nqueue arguments from (\n"
               + "".join(f"{kind} {peak_mib} {delay_s}\n" for kind, peak_mib, delay_s in JOBS) + ")\n")
SCRIPT = """\
install headroom /usr/local/bin
install -D -m 644 -t /etc/systemd/system headroom-record.service
mkdir /etc/systemd/system/headroom-record.service.d
printf '[Service]\\nEnvironment=LD_LIBRARY_PATH=/work/libraries\\n' \\
  >/etc/systemd/system/headroom-record.service.d/libraries.conf
chmod +x job.sh
systemctl daemon-reload
trap 'journalctl -u headroom-record; cp -rL /var/lib/headroom-record /output/recordings' EXIT
systemctl start headroom-record
wait_until 10 2 sh -c 'ls /var/lib/headroom-record/*.csv'
run_as alice condor_submit jobs.sub
wait_until 120 2 sh -c 'grep -qs ,start /var/lib/headroom-record/*.csv'
sleep 6
systemctl kill --signal=KILL headroom-record
wait_until 600 30 is_queue_settled
systemctl stop headroom-record
"""


class RecordTest(unittest.TestCase):
    def test_recorded_peaks_are_within_tolerance(self) -> None:
        experiment = CACHE_DIRECTORY / "results/daemons/experiments/record"
        write_files(experiment, {"config/91-site.config": CONFIG, "script.sh": SCRIPT,
                                 "work/job.sh": JOB_SCRIPT, "work/jobs.sub": SUBMIT_FILE})
        shutil.copy(UNIT_FILE, experiment / "work")
        copy_program(experiment / "work")
        directory = run_experiment(CACHE_DIRECTORY, experiment)
        site = run_headroom("import", directory / "history.long", directory / "recordings",
                            output_directory=CACHE_DIRECTORY / "results/daemons/record/site")

        files = list((directory / "recordings").glob("*.csv"))
        self.assertEqual(len(files), 2, "expected a second file from the restarted recorder")
        self.assertNotIn("secret", "".join(path.read_text() for path in files))
        pool = PoolRecording(directory)
        jobs = {row["job_id"]: row for row in read_csv(site / "jobs.csv")}
        for index, (kind, peak_mib, _) in enumerate(JOBS):
            job_id = f"1.{index}"
            with self.subTest(kind, job_id=job_id):
                self.assertTrue(pool.is_completed(job_id))
                self.assertEqual(jobs[job_id]["curve"], job_id)
                self.assertAlmostEqual(float(jobs[job_id]["peak_memory_mib"]), peak_mib,
                                       delta=TOLERANCE * peak_mib)
                if kind.endswith("spike"):
                    self.assertLess(int(pool.final_ads[job_id]["ResidentSetSize_RAW"]) / 1024, peak_mib / 2,
                                    "expected HTCondor's samples to miss the spike")

"""Runs experiments on real HTCondor daemons, in a machine that QEMU emulates without a network device."""
import hashlib
import shutil
import subprocess
import tempfile
from pathlib import Path

GUEST_FILES = Path(__file__).resolve().parent / "guest"
RAM_MIB = 1536
BOOT_TIMEOUT_S = 3600
KERNEL_OPTIONS = ("root=/dev/nvme0n1 rw console=ttyS0 quiet mitigations=off init_on_alloc=0 panic=-1 "
                  "nvme_core.io_timeout=3600 systemd.unit=experiment.service systemd.show_status=0")


def compute_digest(*directories: Path) -> str:
    digest = hashlib.sha256(f"{RAM_MIB} {KERNEL_OPTIONS}".encode())
    for directory in directories:
        for path in sorted(path for path in directory.rglob("*") if path.is_file()):
            digest.update(bytes(path.relative_to(directory)) + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:16]


def build_qemu_command(cache_directory: Path, input_archive: Path, output_archive: Path) -> list[str]:
    # With -icount the guest's clock counts instructions and skips idle time, whatever the host's load.
    command = ["qemu-system-x86_64", "-accel", "tcg", "-smp", "1", "-m", str(RAM_MIB), "-nic", "none",
               "-icount", "shift=0,sleep=off", "-rtc", "clock=vm", "-display", "none", "-vga", "none",
               "-monitor", "none", "-serial", f"file:{cache_directory / 'console.log'}", "-no-reboot",
               "-append", KERNEL_OPTIONS, "-kernel", str(cache_directory / "vmlinuz"),
               "-device", "nvme,id=disk,serial=guest"]
    for index, path in enumerate([cache_directory / "root.img", input_archive, output_archive], 1):
        escaped_path = str(path).replace(",", ",,")
        snapshot = "off" if path == output_archive else "on"
        command += ["-drive", f"file={escaped_path},format=raw,if=none,cache=unsafe,snapshot={snapshot},"
                    f"id=drive{index}", "-device", f"nvme-ns,drive=drive{index},nsid={index}"]
    return command


def boot_guest(cache_directory: Path, experiment: Path, output_directory: Path) -> None:
    with tempfile.TemporaryDirectory(dir=cache_directory) as work_directory:
        input_archive, output_archive = Path(work_directory, "input.tar"), Path(work_directory, "output.tar")
        subprocess.run(["tar", "-cf", input_archive, "-C", GUEST_FILES, ".", "-C", experiment, "."],
                       check=True)
        subprocess.run(["truncate", "-s", "1G", output_archive], check=True)
        subprocess.run(build_qemu_command(cache_directory, input_archive, output_archive),
                       stdin=subprocess.DEVNULL, timeout=BOOT_TIMEOUT_S, check=True)
        subprocess.run(["tar", "-xmf", output_archive, "--no-same-owner", "-C", output_directory], check=True)


def run_experiment(cache_directory: Path, experiment: Path) -> Path:
    """Returns the directory of the recording. guest/main.sh describes an experiment's files.

    A finished recording is reused until the experiment or the guest's files change.
    """
    digest = compute_digest(GUEST_FILES, experiment)
    recording = cache_directory / "recordings" / f"{experiment.name}-{digest}"
    if not (recording / "finished").exists():
        shutil.rmtree(recording, ignore_errors=True)
        recording.mkdir(parents=True)
        boot_guest(cache_directory, experiment, recording)
    if not (recording / "finished").exists():
        raise AssertionError(f"experiment {experiment.name} failed; see {recording}/script.log and "
                             f"{cache_directory}/console.log")
    return recording

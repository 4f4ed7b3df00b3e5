"""The files of `submit --to htcondor` pass condor_submit and condor_dag_checker."""
import unittest
from pathlib import Path

from condor_clients import CondorHost
from harness import CACHE_DIRECTORY, HEADROOM


class SweepFilesTest(unittest.TestCase):
    def test_client_tools_accept_the_files(self) -> None:
        host = CondorHost(CACHE_DIRECTORY / "results/clients/sweep")
        host.run_tool(Path(__file__).resolve().parent / "check_sweep_files.sh", HEADROOM)

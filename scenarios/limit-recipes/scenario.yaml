# Four ways to stop a job that grows, as published and repaired. `headroom check` names the faults.
name: Four ways to stop a job that grows
pool:
  # Without cgroups ImageSize is virtual size, as these recipes expect.
  - {name: node, cpus: 4, memory: 8GiB, swap: 8GiB, slots: 4, cgroups: none}
workload: {jobs: jobs.csv, curves: curves.csv}
policy: {config_files: [working-set.config]}
until: 12h
variants:
  no-limit: {}
  preempt:
    policy.config: |
      PREEMPT = $(WORKING_SET_MB) > 0.9 * Memory
      WANT_SUSPEND = False
  want-hold-published:
    policy.config: |
      PREEMPT = ImageSize / 1024 > VirtualMemory * 0.9
      WANT_HOLD = $(PREEMPT)
  want-hold:
    policy.config: |
      PREEMPT = ImageSize > VirtualMemory * 0.9
      WANT_HOLD = $(PREEMPT)
      WANT_HOLD_REASON = "The job outgrew its slot's share of RAM and swap"
  periodic-hold-published:
    policy.config: |
      MachineMemoryString = "$$(Memory)"
      SUBMIT_ATTRS = MachineMemoryString
      SYSTEM_PERIODIC_HOLD = MATCH_EXP_MachineMemory =!= UNDEFINED && \
                             $(WORKING_SET_MB) > 0.9 * int(MATCH_EXP_MachineMemoryString)
  periodic-hold:
    policy.config: |
      MachineMemoryString = "$$(Memory)"
      SUBMIT_ATTRS = MachineMemoryString
      SYSTEM_PERIODIC_HOLD = JobStatus == 2 && $(WORKING_SET_MB) > 0.9 * int(MATCH_EXP_MachineMemoryString)
  ulimit-m: {policy.ulimit: -m 1000000}
  ulimit-d: {policy.ulimit: -d 1000000}

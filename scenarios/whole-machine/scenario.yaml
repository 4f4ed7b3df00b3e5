# Three ways to run a job that needs most of a node. See about.txt for the traces.
name: Claiming a node for one large job
pool:
  - {name: node, count: 8, cpus: 2, memory: 3950MiB, swap: 4GiB, slots: 2}   # Sold as 4 GB.
workload: {jobs: jobs.csv, curves: curves.csv}
policy: {config_files: [site.config]}
variants:
  evict-over-slot:
    policy.config: |
      use POLICY : PREEMPT_IF_MEMORY_EXCEEDED
      JOB_TRANSFORM_Large = [ Requirements = Large; set_RequestMemory = MemoryUsage ?: 1900 ]
  stop-gap-published:
    policy.config: |
      JOB_TRANSFORM_Large @=end
        REQUIREMENTS Large
        SET Requirements VirtualMachineID == 1 && TotalMemory >= 4 * 1024
      @end
  stop-gap:
    policy.config: |
      JOB_TRANSFORM_Large @=end
        REQUIREMENTS Large
        SET Requirements SlotID == 1 && TotalMemory >= 3900
      @end
  whole-machine:
    policy.whole_machine: {max_suspension: 2h}
    policy.config: |
      JOB_TRANSFORM_Large = [ Requirements = Large; set_RequiresWholeMachine = true; set_RequestMemory = 3700 ]
  partitionable-defrag:
    pool.node.slots: partitionable
    policy.config: |
      JOB_TRANSFORM_Large = [ Requirements = Large; set_RequestMemory = 3700 ]
      DAEMON_LIST = $(DAEMON_LIST) DEFRAG
      DEFRAG_DRAINING_MACHINES_PER_HOUR = 1
      DEFRAG_MAX_CONCURRENT_DRAINING = 1
      MAXJOBRETIREMENTTIME = 24 * $(HOUR)

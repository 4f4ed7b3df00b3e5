# Admit jobs by what the node really uses, on a release whose submit adds `Memory * 1024 >= ImageSize`.
name: Admitting jobs by what the node really uses
pool:
  - {name: node, cpus: 8, memory: 8GiB, swap: 8GiB, slots: 8, platform: sl7, htcondor: "7.0"}
workload: {jobs: jobs.csv, curves: curves.csv}
users:
  actions:
    - {at: 49h, do: vacate, jobs: steady1}   # By now it has outgrown its 1 GB slot.
policy: {config_files: [usage.config]}
variants:
  no-guard: {policy.config: START = True}
  published:
    policy.config: |
      START = 0 + slot1_ImageSize + slot2_ImageSize + slot3_ImageSize + slot4_ImageSize + \
              slot5_ImageSize + slot6_ImageSize + slot7_ImageSize + slot8_ImageSize < TotalMemory
  guard: {}
  free-memory: {workload.submit_file: free-memory.sub}
  estimate: {workload.submit_file: estimate.sub}
  larger-of-both: {workload.submit_file: larger-of-both.sub}

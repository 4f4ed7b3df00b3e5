name: periodic-hold-stale
pool:
  - {name: node1, count: 1, cpus: 10, memory: 4000MiB, platform: alma9, start_delay: 0.1s}
workload: {jobs: jobs.csv, curves: curves.csv}
policy: {enforcement: none, config_files: [policy.config], config: 'BASE_CGROUP ='}
users:
  actions:
    - {at: 24s, do: release, jobs: "1.3", set: {RequestMemory: 140}}
    - {at: 24s, do: release, jobs: "1.4", set: {RequestMemory: 150}}
    - {at: 26s, do: vacate, jobs: ["1.1", "1.2", "1.6", "1.7"]}
    - {at: 26.3s, do: release, jobs: "1.8", set: {RequestMemory: 140}}
    - {at: 26.3s, do: release, jobs: "1.9", set: {RequestMemory: 150}}

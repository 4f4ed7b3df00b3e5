name: start-guard-rematch
pool:
  - {name: node1, count: 1, cpus: 6, memory: 600MiB, platform: alma9, start_delay: 0.5s}
workload: {jobs: jobs.csv, curves: curves.csv}
policy: {enforcement: none, config_files: [policy.config], config: 'BASE_CGROUP ='}
users:
  actions:
    - {at: 37.2s, do: vacate, jobs: ["1.0", "1.1", "1.2", "1.3", "2.0"]}

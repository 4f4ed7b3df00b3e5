# A default of 2 GB and a hold at three times the request. See about.txt for the traces.
name: A hold at three times the request
pool:
  - {name: worker, count: 10, cpus: 16, memory: 36GiB, swap: 1GiB}
workload: {jobs: jobs.csv, curves: curves.csv}
users:
  # Most owners raise the request, 2048 to 5120, and release the job. The others' jobs are removed.
  on_hold: {after: 6h, multiply_request: 2.5, give_up: 0.3}
policy: {config_files: [site.config]}
variants:
  today: {}
  draining: {policy.config_files: [site.config, defrag.config]}
sweep:
  policy.default_request_memory: [2GiB, 1536MiB, 3GiB]
  policy.hold_above: [3, 1.5]

# Too low a default holds jobs; too high a one strands cores. See about.txt for the traces.
name: Which default request?
pool:
  - {name: worker, count: 5, cpus: 32, memory: 96GiB}
workload: {jobs: jobs.csv, curves: curves.csv}
users:
  on_hold: {after: 4h, multiply_request: 2}
variants:
  hard limit: {}
  hold at 1.5x: {policy.enforcement: none, policy.hold_above: 1.5}
sweep:
  policy.default_request_memory: [1000MiB, 2000MiB, 3000MiB, 4000MiB, 6000MiB, 8000MiB]

# The same jobs on full nodes: what lenience costs, and what a safe default strands.
name: Moving the calibration farm to Alma9
pool:
  - {name: worker, count: 10, cpus: 64, memory: 98GiB, swap: 2GiB, platform: sl7}
workload: {jobs: farm-jobs.csv, curves: curves.csv}
variants:
  sl7: {}
  alma9: {pool.worker.platform: alma9, pool.worker.job_overhead: 50MiB}
sweep:
  policy.default_request_memory: [1536MiB, 2000MiB, 2304MiB, 2560MiB, 3500MiB]

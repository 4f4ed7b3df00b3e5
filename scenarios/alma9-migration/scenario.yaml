# Twelve jobs that always ran are held on Alma9. See about.txt for the traces.
name: Moving twelve calibration jobs to Alma9
pool:
  - {name: worker, cpus: 16, memory: 64GiB, swap: 4GiB, platform: sl7}
workload: {jobs: jobs.csv, curves: curves.csv}
policy:
  default_request_memory: 1536MiB
  config: |
    # The site's slots were exactly as large as requested, and its queue changed every 12 minutes.
    MODIFY_REQUEST_EXPR_REQUESTMEMORY = RequestMemory
    SHADOW_QUEUE_UPDATE_INTERVAL = 720
variants:
  sl7-native: {}
  sl7-container: {pool.worker.job_overhead: 0}
  alma9-2000: {pool.worker.platform: alma9, pool.worker.job_overhead: 50MiB, policy.default_request_memory: 2000MiB}
  alma9-3500: {pool.worker.platform: alma9, pool.worker.job_overhead: 50MiB, policy.default_request_memory: 3500MiB}

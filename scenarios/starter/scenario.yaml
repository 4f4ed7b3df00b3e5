# yaml-language-server: $schema=scenario.schema.json
#
# `headroom run scenario.yaml` runs this as it is. `headroom keys` lists every key, and `headroom keys pool` those
# of one section. As in HTCondor, 2GB and 2GiB are both 2048 MiB.
name: My pool

pool:
  - name: worker
    count: 8
    cpus: 32
    memory: 96GiB             # what jobs can use
    platform: alma9           # HTCondor 25 with hard limits; sl7 is HTCondor 9.0 with none

workload:
  # These jobs are synthetic. To replay your own, give a file from `condor_history -json` in place of `classes`:
  # jobs: history.json
  classes:
    simulation:               # states no request, so the pool's default applies
      count: 3000
      every: 30s
      runtime: {median: 90min, sigma: 0.5}
      memory: {median: 1500MiB, sigma: 0.4}
      ramp: 10min
    analysis:                 # asks for far more than it uses
      count: 600
      every: 150s
      request_memory: 6GiB
      runtime: {from: 1h, to: 3h}
      memory: {from: 1GiB, to: 4GiB}

users:
  on_hold: {after: 4h, multiply_request: 2}   # owners notice a hold, double the request and release the job

policy:
  default_request_memory: 2GiB
  # enforcement: none         # no limit in the kernel
  # hold_above: 1.5           # hold a job that uses this multiple of its request
  # overcommit: 1.2           # advertise this multiple of each node's memory
  # config_files: [/etc/condor/config.d]   # your own configuration, unchanged

# Each variant overrides some keys. The first is the baseline.
variants:
  today: {}
  automatic retry: {policy.retry: {factor: 2, max: 16GiB}}

# Every variant runs at each of these values.
sweep:
  policy.default_request_memory: [2GiB, 3GiB, 4GiB]

# `headroom recommend scenario.yaml` searches for a better policy. To steer it:
# search: {policy.overcommit: {from: 1, to: 1.5}}
# goal: {maximize: jobs_per_day}
# limits: {held_share: 1%, bystander_kills: 0}

replications: 1               # more give 95% intervals

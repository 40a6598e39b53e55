# snakemake --profile workflow/profiles/slurm
# Every rule declares its own threads, memory and run time. See docs/cluster.md.
executor: slurm
jobs: 200
latency-wait: 60
# A second attempt gets twice the memory and time, and goes on from the cache.
retries: 1
# default-resources:
#   slurm_account: my_account
#   slurm_partition: my_partition

"""The settings of a run and the work of each rule. Nothing here imports Snakemake."""

from snakemake.utils import available_cpu_count

from cssc.experiments.studies import STUDIES
from cssc.pipeline.dataset import RESERVED
from cssc.pipeline.resources import CLUSTER_WORKERS, COSTS, shard_cost, solver_threads
from cssc.pipeline.run import Run, shard_markers

this_run = Run(config)
config.update(this_run.project.settings)

# A cluster run has --jobs, and starts a Snakemake of its own in each job.
runs_locally = workflow.resource_settings.nodes is None and workflow.is_main_process

# More jobs than processors would only need more memory.
if runs_locally and (workflow.resource_settings.cores or 1) > available_cpu_count():
    workflow.register_resource("_cores", available_cpu_count())


onstart:
    # There is no queue to protect, and the limiter's timer holds up the exit for a second.
    if runs_locally:
        workflow.scheduler.job_rate_limiter = None


wildcard_constraints:
    id=f"(?!(?:{'|'.join(RESERVED)})/)[^/]+",
    study="|".join(STUDIES),
    table="[^/]+",
    method="[^/]+",


def survey(wildcards):
    return this_run.survey(wildcards.id)


def dataset(wildcards):
    return this_run.project[wildcards.id]


def listing_digest(wildcards):
    """Only the main process decides what to rerun, so a shard on a cluster lists no folder."""
    return survey(wildcards).features_digest() if workflow.is_main_process else ""


def extraction_plan(wildcards):
    return checkpoints.manifest.get(id=wildcards.id).output.plan


def cost_of_shard(wildcards):
    return shard_cost(dataset(wildcards).plan_file, wildcards.shard)


def trial_files(folder):
    return lambda wildcards: [
        f"results/{wildcards.id}/{folder}/{method}.csv" for method in dataset(wildcards).methods
    ]


def table_statuses(study):
    return expand(rules.fetch_table.output, table=STUDIES[study].tables)


def size(wildcards):
    return survey(wildcards).n_items if "id" in wildcards.keys() else 0


def memory(kind):
    return lambda wildcards, attempt: COSTS[kind].memory(size(wildcards), attempt)


def minutes(kind):
    return lambda wildcards, attempt: COSTS[kind].minutes(size(wildcards), attempt)


def figure(stem):
    """The PNG, which `snakemake --report` shows, and the PDF."""
    return [report(f"{stem}.png", category="{id}" if "{id}" in stem else "Papers"), f"{stem}.pdf"]

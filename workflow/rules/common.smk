import sys
from contextlib import contextmanager

from snakemake.utils import available_cpu_count

from cssc import __version__
from cssc.errors import UserError, one_line
from cssc.features.planning import Plan
from cssc.files import digest
from cssc.memory import collect_garbage_rarely
from cssc.papers.studies import STUDIES
from cssc.pipeline import fingerprints, targets
from cssc.pipeline import workflow as driver
from cssc.pipeline.call import pack_call
from cssc.pipeline.dataset import RESERVED, id_of
from cssc.pipeline.layout import Layout, figure_files, table_files
from cssc.pipeline.project import Project
from cssc.pipeline.resources import CLUSTER_WORKERS, COSTS, shard_cost, solver_threads
from cssc.pipeline.settings import load_settings
from cssc.progress import log as messages
from cssc.progress import show_messages
from cssc.reports.file_tree import is_whole
from cssc.reports.sorted_tree import sorted_tree_at


@contextmanager
def one_line_errors():
    try:
        yield
    except (UserError, OSError) as error:
        messages.error("error: %s", one_line(error))
        raise SystemExit(1) from None


collect_garbage_rarely()
show_messages()
sys.path.append(str(Path.cwd()))  # For an estimator or a descriptor in the project's folder.
with one_line_errors():
    project = Project(load_settings(Path("config.yaml"), config), Path())
config.update(project.settings)
this_run = driver.Workflow(project, lambda: workflow.dryrun)

FILES = Layout(Path("features/sets/{id}"), Path("results/{id}"))
PYTHON = sys.executable
# Not `script:`, which fails when Python's path has a space.
COMMAND = "{PYTHON:q} -m cssc.pipeline.job {rule} {log:q} {params.call:q}"


wildcard_constraints:
    id=f"(?!(?:{'|'.join(RESERVED)})/)[^/]+",
    study="|".join(STUDIES),
    table="[^/]+",
    method="[^/]+",
    source="[^/]+",


def call(wildcards, input, output, threads, resources):
    files = {**input, **output}
    for name in ("fingerprint", "folder", "done"):  # They only decide when the job runs.
        files.pop(name, None)
    values = {**wildcards, "threads": threads, "workers": resources.get("workers")}
    # Without the other data sets' settings, since Windows allows only short commands.
    own = {k: v for k, v in project.settings["datasets"].items() if id_of(k) == values.get("id")}
    settings = project.settings | {"datasets": own}
    return pack_call({"settings": settings, "values": values, "files": files})


def of_dataset(function):
    """An input function. Files must be given as Paths, whose slashes Snakemake mends on Windows."""

    def of_wildcards(wildcards):
        with one_line_errors():
            name, decides = wildcards.id, workflow.is_main_process
            return function(this_run.dataset(name) if decides else project[name])

    return of_wildcards


def files_of(goal):

    def files(wildcards):
        with one_line_errors():
            return this_run.files_of(goal)

    return files


def watch(job, fingerprint=lambda wildcards: "", due=lambda wildcards: False):
    """An input that makes the job run when its fingerprint changes, it is due, or it last failed."""

    def file(wildcards):
        name = job.format(**wildcards)
        path = driver.fingerprint_file(name)
        if not workflow.is_main_process:  # Only that one decides what runs.
            return path
        with one_line_errors():
            return this_run.watch(
                path,
                lambda: fingerprint(wildcards),
                lambda: not driver.done_file(name).exists() or due(wildcards),
            )

    return file


def done(job):
    return touch(driver.done_file(job))


def result(*paths, category=None):
    """Outputs that people may have edited, so Snakemake must not delete them before their job."""
    first = report(paths[0], category=category) if category else paths[0]
    flagged = [update(path) for path in (first, *paths[1:])]
    return flagged if len(paths) > 1 else flagged[0]


def size(wildcards):
    """A job on a cluster has its memory and time already, and lists no folder for them."""
    if workflow.is_main_process and "id" in wildcards.keys():
        return driver.n_items(project[wildcards.id])
    return 0


def cost(kind):
    return {
        "mem_mb": lambda wildcards, attempt: COSTS[kind].memory(size(wildcards), attempt),
        "runtime": lambda wildcards, attempt: COSTS[kind].minutes(size(wildcards), attempt),
    }


# What all rules share: each runs the step of its own name on its inputs and outputs.
rule step:
    resources:
        **cost("small"),
    params:
        call=call,
    shell:
        COMMAND

import re
import sys
from contextlib import contextmanager

from snakemake.utils import available_cpu_count

from cssc import __version__
from cssc.drivers import workflow as driver
from cssc.drivers.call import pack_call
from cssc.drivers.config import load_config
from cssc.drivers.project import RESERVED, Project, id_of
from cssc.drivers.resources import CLUSTER_WORKERS, COSTS, shard_cost, shard_of, solver_threads
from cssc.support.errors import UserError, one_line
from cssc.features.planning import Plan
from cssc.support.files import digest
from cssc.support.memory import collect_garbage_rarely
from cssc.support.progress import log as messages
from cssc.support.progress import show_messages
from cssc.research import curve_files
from cssc.research.curve_files import CurveFiles, figure_files, table_files
from cssc.research.papers.studies import STUDIES
from cssc.run import fingerprints
from cssc.run.extract import has_files_to_retry
from cssc.run.layout import Layout
from cssc.run.results import RESULT_FILES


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
    project = Project(load_config(Path("config.yaml"), config), Path())
config.update(project.config.model_dump(exclude={"datasets"}) | project.config.given())
this_run = driver.Workflow(project, lambda: workflow.dryrun)

WORK = Layout(Path("features/sets/{id}"))
CURVES = CurveFiles(WORK.folder, Path("results/{id}"))
PYTHON = sys.executable
# Not `script:`, which fails when Python's path has a space.
COMMAND = "{PYTHON:q} -m cssc.drivers.job {rule} {log:q} {params.call:q}"


wildcard_constraints:
    id=f"(?!(?:{'|'.join(RESERVED)})/)[^/]+",
    study="|".join(STUDIES),
    table="[^/]+",
    method="[^/]+",
    source="[^/]+",


def call(wildcards, input, output, threads, resources):
    files = {**input, **output}
    for name in (
        "fingerprint",
        "folder",
        "digests",
        "failures",
        "close_ups",
        "done",
    ):  # They only decide when the job runs.
        files.pop(name, None)
    values = {**wildcards, "threads": threads, "workers": resources.get("workers")}
    # Without the other data sets' settings, since Windows allows only short commands.
    given = project.config.given()
    settings = {k: v for k, v in given.get("datasets", {}).items() if id_of(k) == values.get("id")}
    return pack_call({"config": given | {"datasets": settings}, "values": values, "files": files})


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
    """An input that makes the job run when its fingerprint changes, it is due, or it last failed.

    Snakemake itself misses a file added below a folder, an older replacement and a changed module.
    """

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
    """`kind` is a key of COSTS, or a function from the wildcards to one."""
    of = (lambda w: COSTS[kind(w)]) if callable(kind) else (lambda w: COSTS[kind])
    return {
        "mem_mb": lambda wildcards, attempt: of(wildcards).memory(size(wildcards), attempt),
        "runtime": lambda wildcards, attempt: of(wildcards).minutes(size(wildcards), attempt),
    }


# What all rules share: each runs the step of its own name on its inputs and outputs.
rule step:
    resources:
        **cost("small"),
    params:
        call=call,
    shell:
        COMMAND

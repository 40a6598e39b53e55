def folder_fingerprint(wildcards):
    """`fetch` makes the first one of a folder that it makes."""
    dataset = project[wildcards.id]
    if dataset.origin == "user":
        path = driver.fingerprint_file(f"folder/{dataset.id}")
    else:
        path = driver.fingerprint_file(f"fetched/{dataset.origin}/{dataset.source.name}")
    if dataset.is_fetched_later or not workflow.is_main_process:
        return path
    with one_line_errors():
        return this_run.watch(path, lambda: fingerprints.of_folder(dataset.items), lambda: False)


def shard_failures(wildcards):
    with one_line_errors():
        plan = Plan.load(Path(checkpoints.manifest.get(id=wildcards.id).output.plan))
    return [project[wildcards.id].files.failures(shard.name) for shard in plan.shards]


def cost_of_shard(wildcards):
    return shard_cost(project[wildcards.id].files.plan, wildcards.shard)


def n_workers(wildcards):
    """A cluster run has --jobs. On one machine, more shards than processors only cost memory."""
    if workflow.resource_settings.nodes is None and workflow.is_main_process:
        return min(workflow.cores, available_cpu_count())
    return CLUSTER_WORKERS


use rule step as fetch with:
    input:
        fingerprint=watch(
            "fetch/{origin}/{source}", due=lambda w: not project.fetched_folder(**w).exists()
        ),
    output:
        folder_fingerprint=driver.fingerprint_file("fetched/{origin}/{source}"),
        done=done("fetch/{origin}/{source}"),
    log:
        "logs/fetch/{origin}/{source}.log",
    localrule: True  # Compute nodes are often offline.
    resources:
        **cost("fetch"),


checkpoint manifest:
    input:
        folder=folder_fingerprint,
        fingerprint=watch(
            "manifest/{id}",
            of_dataset(fingerprints.of_features),
            due=of_dataset(targets.has_files_to_retry),
        ),
    output:
        keyed=FILES.manifest,
        plan=FILES.plan,
        shards=directory(FILES.shards),
        done=done("manifest/{id}"),
    log:
        "logs/{id}/manifest.log",
    threads: 2
    resources:
        **cost("manifest"),
        workers=n_workers,
    params:
        call=call,
    shell:
        COMMAND


use rule step as extract with:
    input:
        plan=FILES.plan,
        shards=FILES.shards,
    output:
        failures=FILES.failures("{shard}"),
    log:
        "logs/{id}/extract/{shard}.log",
    threads: 1
    resources:
        mem_mb=lambda wildcards, attempt: cost_of_shard(wildcards).memory(0, attempt),
        runtime=lambda wildcards, attempt: cost_of_shard(wildcards).minutes(0, attempt),


use rule step as feature_matrix with:
    input:
        keyed=FILES.manifest,
        plan=FILES.plan,
        failures=shard_failures,
        fingerprint=watch("feature_matrix/{id}"),
    output:
        matrix=FILES.matrix,
        listing=FILES.listing,
        space=FILES.space,
        retry=FILES.retry,
        skipped=result(FILES.skipped),
        done=done("feature_matrix/{id}"),
    log:
        "logs/{id}/feature_matrix.log",
    resources:
        **cost("features"),

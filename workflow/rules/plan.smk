def folder_fingerprint(wildcards):
    """`fetch` makes the first one of a folder that it makes."""
    dataset = of_dataset(lambda dataset: dataset)(wildcards)
    if dataset.origin == "user":
        path = driver.fingerprint_file(f"folder/{wildcards.id}")
    else:
        path = driver.fingerprint_file(f"fetched/{dataset.origin}/{dataset.source.name}")
    if dataset.is_fetched_later or not workflow.is_main_process:
        return path
    with one_line_errors():
        return this_run.watch(path, lambda: driver.of_folder(dataset), lambda: False)


def shard_digests(wildcards):
    """A small data set is read by the plan's own job, which needs all the digests."""
    if not workflow.is_main_process or not of_dataset(driver.has_digest_shards)(wildcards):
        return []
    shards = Path(checkpoints.share_digests.get(id=wildcards.id).output.shards).glob("[0-9]*.json")
    return [project[wildcards.id].work.digests(shard.stem) for shard in sorted(shards)]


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


checkpoint share_digests:
    input:
        folder=folder_fingerprint,
    output:
        shards=directory(WORK.unread),
    log:
        "logs/{id}/share_digests.log",
    resources:
        **cost("plan"),
        workers=n_workers,
    params:
        call=call,
    shell:
        COMMAND


use rule step as digest with:
    input:
        shards=WORK.unread,
    output:
        digests=WORK.digests("{shard}"),
    log:
        "logs/{id}/digest/{shard}.log",
    resources:
        **cost("digest"),


checkpoint plan:
    input:
        folder=folder_fingerprint,
        digests=shard_digests,
        fingerprint=watch(
            "plan/{id}", of_dataset(fingerprints.of_features), due=of_dataset(has_files_to_retry)
        ),
    output:
        planned=WORK.planned,
        plan=WORK.plan,
        shards=directory(WORK.shards),
        done=done("plan/{id}"),
    log:
        "logs/{id}/plan.log",
    threads: 2
    resources:
        **cost("plan"),
        workers=n_workers,
    params:
        call=call,
    shell:
        COMMAND

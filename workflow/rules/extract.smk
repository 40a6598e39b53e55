def plan_of(checkpoint, wildcards):
    with one_line_errors():
        return Plan.load(Path(checkpoint.get(id=wildcards.id).output.plan))


def shard_failures(wildcards):
    shards = plan_of(checkpoints.plan, wildcards).shards
    return [project[wildcards.id].work.failures(shard.name) for shard in shards]


def close_up_failures(wildcards):
    """Only features that can use a fixed scene have a second pass."""
    if not plan_of(checkpoints.plan, wildcards).space.has_details:
        return []
    shards, work = plan_of(checkpoints.focus, wildcards).shards, project[wildcards.id].work
    return [work.focus, *(work.close_ups.failures(shard.name) for shard in shards)]


def planned_shard(layout, wildcards):
    return shard_of(Path(str(layout.plan).format(id=wildcards.id)), wildcards.shard)


def cost_of_shard(layout):

    def of(wildcards):
        return shard_cost(planned_shard(layout, wildcards))

    return {
        "mem_mb": lambda wildcards, attempt: of(wildcards).memory(0, attempt),
        "runtime": lambda wildcards, attempt: of(wildcards).minutes(0, attempt),
    }


use rule step as extract with:
    input:
        plan=WORK.plan,
        shards=WORK.shards,
    output:
        failures=WORK.failures("{shard}"),
    log:
        "logs/{id}/extract/{shard}.log",
    threads: lambda wildcards: planned_shard(WORK, wildcards).cores
    resources:
        **cost_of_shard(WORK),


checkpoint focus:
    input:
        planned=WORK.planned,
        first_plan=WORK.plan,
        failures=shard_failures,
        fingerprint=watch("focus/{id}"),
    output:
        focus=WORK.focus,
        plan=WORK.close_ups.plan,
        shards=directory(WORK.close_ups.shards),
        done=done("focus/{id}"),
    log:
        "logs/{id}/focus.log",
    resources:
        **cost("focus"),
        workers=n_workers,
    params:
        call=call,
    shell:
        COMMAND


use rule step as close_up with:
    input:
        plan=WORK.close_ups.plan,
        shards=WORK.close_ups.shards,
    output:
        failures=WORK.close_ups.failures("{shard}"),
    log:
        "logs/{id}/close_up/{shard}.log",
    threads: lambda wildcards: planned_shard(WORK.close_ups, wildcards).cores
    resources:
        **cost_of_shard(WORK.close_ups),


use rule step as gather with:
    input:
        planned=WORK.planned,
        plan=WORK.plan,
        failures=shard_failures,
        close_ups=close_up_failures,
        fingerprint=watch("gather/{id}"),
    output:
        catalog=WORK.catalog,
        matrix=WORK.matrix,
        space=WORK.space,
        retry=WORK.retry,
        done=done("gather/{id}"),
    log:
        "logs/{id}/gather.log",
    resources:
        **cost("gather"),

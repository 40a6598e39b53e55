def shard_failures(wildcards):
    with one_line_errors():
        plan = Plan.load(Path(checkpoints.plan.get(id=wildcards.id).output.plan))
    return [project[wildcards.id].work.failures(shard.name) for shard in plan.shards]


def cost_of_shard(wildcards):
    return shard_cost(project[wildcards.id].work.plan, wildcards.shard)


use rule step as extract with:
    input:
        plan=WORK.plan,
        shards=WORK.shards,
    output:
        failures=WORK.failures("{shard}"),
    log:
        "logs/{id}/extract/{shard}.log",
    threads: 1
    resources:
        mem_mb=lambda wildcards, attempt: cost_of_shard(wildcards).memory(0, attempt),
        runtime=lambda wildcards, attempt: cost_of_shard(wildcards).minutes(0, attempt),


use rule step as gather with:
    input:
        planned=WORK.planned,
        plan=WORK.plan,
        failures=shard_failures,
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

rule extract:
    input:
        plan=rules.manifest.output.plan,
    output:
        touch("features/sets/{id}/shards/{shard}.done"),
    log:
        "logs/{id}/extract/{shard}.log",
    threads: 1
    resources:
        mem_mb=lambda wildcards, attempt: cost_of_shard(wildcards).memory(0, attempt),
        runtime=lambda wildcards, attempt: cost_of_shard(wildcards).minutes(0, attempt),
    script:
        "../scripts/extract.py"


rule feature_matrix:
    input:
        manifest=rules.manifest.output.manifest,
        plan=rules.manifest.output.plan,
        shards=lambda wildcards: shard_markers(extraction_plan(wildcards)),
    output:
        features="features/sets/{id}/features.npy",
        listing="features/sets/{id}/items.csv",
        skipped="results/{id}/skipped.csv",
    log:
        "logs/{id}/feature_matrix.log",
    resources:
        mem_mb=memory("features"),
        runtime=minutes("features"),
    script:
        "../scripts/feature_matrix.py"

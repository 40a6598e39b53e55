# Compute nodes are often offline, so downloads run where Snakemake does.
localrules:
    fetch,
    fetch_table,


rule fetch:
    output:
        touch("features/fetched/{origin}/{source}"),
    log:
        "logs/fetch/{origin}/{source}.log",
    resources:
        mem_mb=memory("fetch"),
        runtime=minutes("fetch"),
    script:
        "../scripts/fetch.py"


rule fetch_table:
    output:
        "features/tables/{table}.status",
    log:
        "logs/fetch/tables/{table}.log",
    resources:
        mem_mb=memory("fetch"),
        runtime=minutes("fetch"),
    script:
        "../scripts/fetch_table.py"


checkpoint manifest:
    input:
        lambda wildcards: this_run.fetch_marker(wildcards.id),
    output:
        manifest="features/sets/{id}/manifest.csv",
        plan="features/sets/{id}/plan.json",
    log:
        "logs/{id}/manifest.log",
    threads: 2
    resources:
        mem_mb=memory("manifest"),
        runtime=minutes("manifest"),
        # How many shards to plan. As a parameter, another --cores would make the job run again.
        workers=lambda wildcards: workflow.cores if runs_locally else CLUSTER_WORKERS,
    params:
        listing=listing_digest,
    message:
        "Listing {wildcards.id}"
    script:
        "../scripts/manifest.py"

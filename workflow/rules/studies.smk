rule table_trials:
    input:
        rules.fetch_table.output,
    output:
        "results/{study}/trials/{table}/{method}.csv",
    log:
        "logs/{study}/{table}/{method}.log",
    resources:
        mem_mb=memory("trials"),
        runtime=minutes("trials"),
    params:
        settings=lambda wildcards: this_run.study_digest(
            wildcards.study, wildcards.table, wildcards.method
        ),
    script:
        "../scripts/table_trials.py"


rule table2:
    input:
        trials=this_run.study_trials("table2"),
        statuses=table_statuses("table2"),
    output:
        report("results/table2/table2.csv", category="Papers"),
        multiext("results/table2/table2", ".md", ".tex"),
        trials="results/table2/accuracy.csv",
    log:
        "logs/table2/table2.log",
    resources:
        mem_mb=memory("small"),
        runtime=minutes("small"),
    script:
        "../scripts/table2.py"


rule goldberg:
    input:
        trials=this_run.study_trials("goldberg"),
        statuses=table_statuses("goldberg"),
    output:
        figure("results/goldberg/error_vs_cannot_links"),
        "results/goldberg/errors.md",
        trials="results/goldberg/accuracy.csv",
    log:
        "logs/goldberg/goldberg.log",
    resources:
        mem_mb=memory("small"),
        runtime=minutes("small"),
    script:
        "../scripts/goldberg.py"


rule toy:
    output:
        figure("results/toy/signed_graphs"),
        table="results/toy/signed_graphs.csv",
    log:
        "logs/toy/toy.log",
    resources:
        mem_mb=memory("small"),
        runtime=minutes("small"),
    params:
        seed=config["seed"],
    script:
        "../scripts/toy.py"

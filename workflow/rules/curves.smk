rule trials:
    input:
        rules.feature_matrix.output.features,
        rules.feature_matrix.output.listing,
    output:
        curves="results/{id}/trials/{method}.csv",
        kept_out="results/{id}/trials/kept_out/{method}.csv",
    log:
        "logs/{id}/trials/{method}.log",
    resources:
        mem_mb=memory("trials"),
        runtime=minutes("trials"),
    params:
        settings=lambda wildcards: this_run.trials_digest(wildcards.id, wildcards.method),
    message:
        "Measuring {wildcards.method} on {wildcards.id}"
    script:
        "../scripts/trials.py"


rule curves:
    input:
        curves=trial_files("trials"),
        kept_out=trial_files("trials/kept_out"),
    output:
        figure("results/{id}/accuracy_vs_labels"),
        figure("results/{id}/accuracy_vs_pairs"),
        figure("results/{id}/accuracy_kept_out"),
        curves=report("results/{id}/accuracy.csv", category="{id}"),
        kept_out="results/{id}/accuracy_kept_out.csv",
    log:
        "logs/{id}/curves.log",
    resources:
        mem_mb=memory("small"),
        runtime=minutes("small"),
    script:
        "../scripts/curves.py"


rule questions:
    input:
        rules.feature_matrix.output.features,
        rules.feature_matrix.output.listing,
    output:
        figure("results/{id}/accuracy_vs_questions"),
        table="results/{id}/accuracy_questions.csv",
    log:
        "logs/{id}/questions.log",
    resources:
        mem_mb=memory("trials"),
        runtime=minutes("trials"),
    params:
        settings=lambda wildcards: this_run.questions_digest(wildcards.id),
    message:
        "Measuring chosen questions on {wildcards.id}"
    script:
        "../scripts/questions.py"


rule samples:
    input:
        rules.feature_matrix.output.listing,
    output:
        figure("results/{id}/samples"),
    log:
        "logs/{id}/samples.log",
    resources:
        mem_mb=memory("small"),
        runtime=minutes("small"),
    params:
        labels=lambda wildcards: survey(wildcards).labels_digest(),
    message:
        "Drawing samples of {wildcards.id}"
    script:
        "../scripts/samples.py"

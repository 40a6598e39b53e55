rule solve:
    input:
        rules.feature_matrix.output.features,
        rules.feature_matrix.output.listing,
    output:
        "features/sets/{id}/solution.json",
    log:
        "logs/{id}/solve.log",
    threads: lambda wildcards: solver_threads(size(wildcards))
    resources:
        mem_mb=memory("solve"),
        runtime=minutes("solve"),
    params:
        answers=lambda wildcards: survey(wildcards).answers_digest(),
    message:
        "Classifying {wildcards.id}"
    script:
        "../scripts/solve.py"


rule predictions:
    input:
        solution=rules.solve.output[0],
        listing=rules.feature_matrix.output.listing,
    output:
        csv=report("results/{id}/predictions.csv", category="{id}"),
        xlsx="results/{id}/predictions.xlsx",
        sorted=touch("features/sets/{id}/sorted"),
    log:
        "logs/{id}/predictions.log",
    resources:
        mem_mb=memory("small"),
        runtime=minutes("small"),
    params:
        sorting=lambda wildcards: (dataset(wildcards).sort, dataset(wildcards).doubt_below),
    script:
        "../scripts/predictions.py"


rule html_report:
    input:
        solution=rules.solve.output[0],
        listing=rules.feature_matrix.output.listing,
        curves=lambda wildcards: this_run.result_files(wildcards.id, curves_only=True),
    output:
        report("results/{id}/report.html", category="{id}"),
    log:
        "logs/{id}/html_report.log",
    resources:
        mem_mb=memory("small"),
        runtime=minutes("small"),
    params:
        doubt_below=lambda wildcards: dataset(wildcards).doubt_below,
    script:
        "../scripts/html_report.py"


rule publish:
    input:
        lambda wildcards: this_run.result_files(wildcards.id),
    output:
        touch("features/sets/{id}/published"),
    log:
        "logs/{id}/publish.log",
    localrule: True
    resources:
        mem_mb=memory("small"),
        runtime=minutes("small"),
    script:
        "../scripts/publish.py"

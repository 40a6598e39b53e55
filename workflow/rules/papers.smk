STATUS = "features/tables/{table}.status"
SCORES = "features/studies/{study}/{table}/{method}.csv"


def is_missing(wildcards):
    status = Path(STATUS.format(**wildcards))
    return not status.exists() or status.stat().st_size > 0


def table_fingerprint(wildcards):
    studies, study = project.studies, wildcards.study
    method = curve_files.of_method(studies.methods[study][wildcards.method])
    return digest(STUDIES[study].tables[wildcards.table], studies.trials, studies.seed, method)


def study_scores(study):
    methods = list(project.studies.methods[study])
    return expand(SCORES, study=study, table=STUDIES[study].tables, method=methods)


use rule step as figure2 with:
    input:
        scores=all_scores,
        catalog=WORK.catalog,
        fingerprint=watch("figure2/{id}", of_dataset(curve_files.of_look)),
    output:
        figure=result(*CURVES.figure2, category="Papers"),
        done=done("figure2/{id}"),
    log:
        "logs/{id}/figure2.log",


use rule step as fetch_table with:
    input:
        fingerprint=watch("fetch_table/{table}", due=is_missing),
    output:
        status=STATUS,
        done=done("fetch_table/{table}"),
    log:
        "logs/fetch_table/{table}.log",
    localrule: True
    resources:
        **cost("fetch"),


use rule step as table_trials with:
    input:
        status=STATUS,
        fingerprint=watch("table_trials/{study}/{table}/{method}", table_fingerprint),
    output:
        scores=SCORES,
        done=done("table_trials/{study}/{table}/{method}"),
    log:
        "logs/table_trials/{study}/{table}/{method}.log",
    resources:
        **cost("trials"),


use rule step as table2 with:
    input:
        scores=study_scores("table2"),
        statuses=expand(STATUS, table=STUDIES["table2"].tables),
        fingerprint=watch("table2", lambda w: digest(study_scores("table2"))),
    output:
        accuracy=result("results/table2/accuracy.csv"),
        tables=result(*table_files(Path("results/table2/table2")), category="Papers"),
        done=done("table2"),
    log:
        "logs/table2.log",


use rule step as goldberg with:
    input:
        scores=study_scores("goldberg"),
        statuses=expand(STATUS, table=STUDIES["goldberg"].tables),
        fingerprint=watch("goldberg", lambda w: digest(study_scores("goldberg"))),
    output:
        accuracy=result("results/goldberg/accuracy.csv"),
        tables=result("results/goldberg/errors.md"),
        figure=result(
            *figure_files(Path("results/goldberg/error_vs_cannot_links")), category="Papers"
        ),
        done=done("goldberg"),
    log:
        "logs/goldberg.log",


use rule step as toy with:
    input:
        fingerprint=watch("toy", lambda w: digest(config["seed"], __version__)),
    output:
        figure=result(*figure_files(Path("results/toy/signed_graphs")), category="Papers"),
        accuracy=result("results/toy/signed_graphs.csv"),
        done=done("toy"),
    log:
        "logs/toy.log",

def trials_fingerprint(wildcards):
    dataset = of_dataset(lambda dataset: dataset)(wildcards)
    method = curve_files.of_method(curve_files.methods(dataset)[wildcards.method])
    return digest(curve_files.of_trials(dataset), method)


def of_methods(file):
    return of_dataset(
        lambda dataset: [file(CurveFiles.of(dataset), m) for m in curve_files.methods(dataset)]
    )


all_scores = of_methods(CurveFiles.scores)


use rule step as trials with:
    input:
        features=WORK.features,
        fingerprint=watch("trials/{id}/{method}", trials_fingerprint),
    output:
        scores=CURVES.scores("{method}"),
        kept_out=CURVES.kept_out_scores("{method}"),
        confusions=CURVES.confusions("{method}"),
        done=done("trials/{id}/{method}"),
    log:
        "logs/{id}/trials/{method}.log",
    resources:
        **cost("trials"),


use rule step as curves with:
    input:
        scores=all_scores,
        kept_out=of_methods(CurveFiles.kept_out_scores),
        confusions=of_methods(CurveFiles.confusions),
        fingerprint=watch("curves/{id}", of_dataset(curve_files.of_look)),
    output:
        accuracy=result(CURVES.accuracy, category="{id}"),
        accuracy_kept_out=result(CURVES.accuracy_kept_out),
        means=result(*CURVES.means, category="{id}"),
        labels_figure=result(*CURVES.labels_figure, category="{id}"),
        pairs_figure=result(*CURVES.pairs_figure, category="{id}"),
        kept_out_figure=result(*CURVES.kept_out_figure, category="{id}"),
        confusion=result(CURVES.confusion),
        confusion_figure=result(*CURVES.confusion_figure, category="{id}"),
        done=done("curves/{id}"),
    log:
        "logs/{id}/curves.log",


use rule step as questions with:
    input:
        features=WORK.features,
        fingerprint=watch("questions/{id}", of_dataset(curve_files.of_questions)),
    output:
        scores=CURVES.question_scores,
        timed=CURVES.timed_scores,
        done=done("questions/{id}"),
    log:
        "logs/{id}/questions.log",
    resources:
        **cost("trials"),


use rule step as questions_curve with:
    input:
        scores=CURVES.question_scores,
        timed=CURVES.timed_scores,
        fingerprint=watch("questions_curve/{id}", of_dataset(curve_files.of_look)),
    output:
        accuracy=result(CURVES.accuracy_questions),
        accuracy_seconds=result(CURVES.accuracy_seconds),
        figure=result(*CURVES.questions_figure, category="{id}"),
        seconds_figure=result(*CURVES.seconds_figure, category="{id}"),
        done=done("questions_curve/{id}"),
    log:
        "logs/{id}/questions_curve.log",


use rule step as samples with:
    input:
        catalog=WORK.catalog,
        fingerprint=watch(
            "samples/{id}",
            of_dataset(
                lambda dataset: digest(
                    curve_files.of_look(dataset), fingerprints.of_labels(dataset)
                )
            ),
        ),
    output:
        figure=result(*CURVES.samples, category="{id}"),
        done=done("samples/{id}"),
    log:
        "logs/{id}/samples.log",

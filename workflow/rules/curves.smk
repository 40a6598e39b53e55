def trials_fingerprint(wildcards):
    dataset = project[wildcards.id]
    method = fingerprints.of_method(dataset.methods[wildcards.method])
    return digest(fingerprints.of_trials(dataset), method)


all_scores = of_dataset(lambda own: list(map(own.files.scores, own.methods)))


use rule step as trials with:
    input:
        matrix=FILES.matrix,
        listing=FILES.listing,
        plan=FILES.plan,
        space=FILES.space,
        fingerprint=watch("trials/{id}/{method}", trials_fingerprint),
    output:
        scores=FILES.scores("{method}"),
        kept_out=FILES.kept_out_scores("{method}"),
        done=done("trials/{id}/{method}"),
    log:
        "logs/{id}/trials/{method}.log",
    resources:
        **cost("trials"),


use rule step as curves with:
    input:
        scores=all_scores,
        kept_out=of_dataset(lambda own: list(map(own.files.kept_out_scores, own.methods))),
        fingerprint=watch("curves/{id}", of_dataset(fingerprints.of_look)),
    output:
        accuracy=result(FILES.accuracy, category="{id}"),
        accuracy_kept_out=result(FILES.accuracy_kept_out),
        means=result(*FILES.means, category="{id}"),
        labels_figure=result(*FILES.labels_figure, category="{id}"),
        pairs_figure=result(*FILES.pairs_figure, category="{id}"),
        kept_out_figure=result(*FILES.kept_out_figure, category="{id}"),
        done=done("curves/{id}"),
    log:
        "logs/{id}/curves.log",


use rule step as questions with:
    input:
        matrix=FILES.matrix,
        listing=FILES.listing,
        space=FILES.space,
        fingerprint=watch("questions/{id}", of_dataset(fingerprints.of_questions)),
    output:
        scores=FILES.question_scores,
        timed=FILES.timed_scores,
        done=done("questions/{id}"),
    log:
        "logs/{id}/questions.log",
    resources:
        **cost("trials"),


use rule step as questions_curve with:
    input:
        scores=FILES.question_scores,
        timed=FILES.timed_scores,
        fingerprint=watch("questions_curve/{id}", of_dataset(fingerprints.of_look)),
    output:
        accuracy=result(FILES.accuracy_questions),
        accuracy_seconds=result(FILES.accuracy_seconds),
        figure=result(*FILES.questions_figure, category="{id}"),
        seconds_figure=result(*FILES.seconds_figure, category="{id}"),
        done=done("questions_curve/{id}"),
    log:
        "logs/{id}/questions_curve.log",


use rule step as samples with:
    input:
        listing=FILES.listing,
        fingerprint=watch(
            "samples/{id}",
            of_dataset(lambda own: digest(fingerprints.of_look(own), fingerprints.of_labels(own))),
        ),
    output:
        figure=result(*FILES.samples, category="{id}"),
        done=done("samples/{id}"),
    log:
        "logs/{id}/samples.log",

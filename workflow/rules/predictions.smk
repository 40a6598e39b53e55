use rule step as match_names with:
    input:
        matrix=FILES.matrix,
        listing=FILES.listing,
        fingerprint=watch("match_names/{id}", of_dataset(lambda own: digest(own.names))),
    output:
        scores=FILES.name_scores,
        done=done("match_names/{id}"),
    log:
        "logs/{id}/match_names.log",
    threads: 2
    resources:
        **cost("names"),


use rule step as solve with:
    input:
        matrix=FILES.matrix,
        listing=FILES.listing,
        space=FILES.space,
        scores=of_dataset(targets.name_scores),
        fingerprint=watch(
            "solve/{id}",
            of_dataset(fingerprints.of_solve),
            due=of_dataset(driver.awaits_excel("probabilities")),
        ),
    output:
        result=FILES.result,
        probabilities=result(FILES.probabilities),
        sorter=result(FILES.sorter),
        done=done("solve/{id}"),
    log:
        "logs/{id}/solve.log",
    threads: of_dataset(lambda own: solver_threads(driver.n_items(own)))
    resources:
        **cost("solve"),


use rule step as find_copies with:
    input:
        listing=FILES.listing,
    output:
        copies=FILES.copies,
    log:
        "logs/{id}/find_copies.log",
    resources:
        **cost("copies"),


use rule step as findings with:
    input:
        result=FILES.result,
        listing=FILES.listing,
        copies=FILES.copies,
        fingerprint=watch(
            "findings/{id}",
            of_dataset(fingerprints.of_presentation),
            due=of_dataset(driver.lacks_findings),
        ),
    output:
        suspects=result(FILES.suspects),
        duplicates=result(FILES.duplicates),
        near_duplicates=result(FILES.near_duplicates),
        done=done("findings/{id}"),
    log:
        "logs/{id}/findings.log",


use rule step as events with:
    input:
        result=FILES.result,
        listing=FILES.listing,
        fingerprint=watch(
            "events/{id}",
            of_dataset(fingerprints.of_presentation),
            due=of_dataset(driver.lacks_events),
        ),
    output:
        csv=result(FILES.events, category="{id}"),
        done=done("events/{id}"),
    log:
        "logs/{id}/events.log",


use rule step as predictions with:
    input:
        result=FILES.result,
        listing=FILES.listing,
        copies=FILES.copies,
        fingerprint=watch(
            "predictions/{id}",
            due=of_dataset(driver.awaits_excel("predictions_csv", "predictions_xlsx")),
        ),
    output:
        csv=result(FILES.predictions_csv, category="{id}"),
        xlsx=result(FILES.predictions_xlsx),
        done=done("predictions/{id}"),
    log:
        "logs/{id}/predictions.log",


use rule step as sorted_tree with:
    input:
        result=FILES.result,
        listing=FILES.listing,
        fingerprint=watch(
            "sorted_tree/{id}",
            of_dataset(lambda own: digest(own.sort, fingerprints.of_presentation(own))),
            due=of_dataset(lambda own: not is_whole(sorted_tree_at(own.sorted_tree))),
        ),
    output:
        done=done("sorted_tree/{id}"),
    log:
        "logs/{id}/sorted_tree.log",


use rule step as html_report with:
    input:
        result=FILES.result,
        listing=FILES.listing,
        space=FILES.space,
        copies=FILES.copies,
        figures=of_dataset(targets.curve_figures),
        fingerprint=watch(
            "html_report/{id}",
            of_dataset(
                lambda own: digest(fingerprints.of_report(own), targets.curve_figures(own))
            ),
        ),
    output:
        page=result(FILES.report),
        short_page=report(FILES.short_report, category="{id}"),
        done=done("html_report/{id}"),
    log:
        "logs/{id}/html_report.log",


use rule step as publish with:
    input:
        results=of_dataset(targets.result_files),
        fingerprint=watch(
            "publish/{id}",
            of_dataset(lambda own: digest(targets.result_files(own))),
            due=of_dataset(driver.lacks_copies),
        ),
    output:
        done=done("publish/{id}"),
    log:
        "logs/{id}/publish.log",
    localrule: True

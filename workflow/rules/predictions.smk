use rule step as solve with:
    input:
        matrix=FILES.matrix,
        listing=FILES.listing,
        fingerprint=watch("solve/{id}", of_dataset(fingerprints.of_solve)),
    output:
        result=FILES.result,
        done=done("solve/{id}"),
    log:
        "logs/{id}/solve.log",
    threads: of_dataset(lambda own: solver_threads(driver.n_items(own)))
    resources:
        **cost("solve"),


use rule step as predictions with:
    input:
        result=FILES.result,
        fingerprint=watch("predictions/{id}", due=of_dataset(driver.awaits_excel)),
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
            due=of_dataset(lambda own: not is_whole(own.sorted_tree)),
        ),
    output:
        done=done("sorted_tree/{id}"),
    log:
        "logs/{id}/sorted_tree.log",


use rule step as html_report with:
    input:
        result=FILES.result,
        listing=FILES.listing,
        plan=FILES.plan,
        figures=of_dataset(targets.curve_figures),
        fingerprint=watch(
            "html_report/{id}",
            of_dataset(
                lambda own: digest(fingerprints.of_presentation(own), targets.curve_figures(own))
            ),
        ),
    output:
        page=result(FILES.report, category="{id}"),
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

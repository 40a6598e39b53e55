# It writes the files that cssc/run/results.py lists, also into folders that no rule can name.
# They are not its outputs, since Snakemake deletes those before a job.
use rule step as finish with:
    input:
        features=WORK.features,
        curves=of_dataset(curve_files.wanted_curves),
        fingerprint=watch(
            "finish/{id}", of_dataset(driver.of_finish), due=of_dataset(driver.lacks_results)
        ),
    output:
        short_report=report(WORK.short_report, category="{id}"),
        done=done("finish/{id}"),
    log:
        "logs/{id}/finish.log",
    threads: of_dataset(lambda dataset: solver_threads(driver.n_items(dataset)) + bool(dataset.options.names))
    resources:
        **cost(lambda w: "finish with names" if project[w.id].options.names else "finish"),


# So that each of those files can be asked for, and is in `snakemake --report`.
rule result_file:
    input:
        driver.done_file("finish/{id}"),
    output:
        result(Path("results/{id}/{name}"), category="{id}"),
    wildcard_constraints:
        name="|".join(re.escape(file.name) for file in RESULT_FILES),
    localrule: True

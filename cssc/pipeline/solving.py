"""The step that classifies a data set with BeliefCSSC."""

import warnings
from pathlib import Path

from cssc.constraints import ContradictionWarning, describe_chain
from cssc.datasets.encoding import encode
from cssc.files import write_json
from cssc.pipeline.dataset import Dataset
from cssc.pipeline.featurising import load_features, load_items
from cssc.progress import log
from cssc.reports.solution import Solution
from cssc.solvers.belief import BeliefCSSC

_MAX_CONTRADICTIONS = 50


def solve(dataset: Dataset, output: Path) -> None:
    items = load_items(dataset)
    answers, paths = dataset.answers(items), [item.path for item in items if item.usable]
    dataset.require_two_classes(answers)
    classes, labels, constraints = encode(answers, paths)
    # Contradictions are named below, by path.
    with warnings.catch_warnings(action="ignore", category=ContradictionWarning):
        model = BeliefCSSC().fit(
            load_features(dataset), labels, constraints.must_link, constraints.cannot_link
        )
    chains = constraints.contradictions(labels, _MAX_CONTRADICTIONS)
    for chain in chains[:3]:
        log.warning(
            "%s: contradiction: %s", dataset.name, describe_chain([paths[row] for row in chain])
        )
    musts = set(map(tuple, constraints.must_link.tolist()))
    solution = Solution(
        paths,
        classes,
        model.transduction_.tolist(),
        model.label_distributions_.max(axis=1).round(4).tolist(),
        (labels >= 0).tolist(),
        len(constraints),
        model.pair_error_rate_,
        model.suspect_labels_.tolist(),
        [(a, b, (a, b) in musts) for a, b in model.suspect_pairs_.tolist()],
        chains,
    )
    write_json(output, vars(solution))
    doubtful = len(solution.doubtful(dataset.doubt_below))
    log.info(
        "%s: %d items classified, %d of them doubtful",
        dataset.name,
        len(paths) - len(answers.labels),
        doubtful,
    )

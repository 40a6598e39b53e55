"""What a run says of a sorter's verdicts, and of the rate of false alarms."""

from collections.abc import Sequence

from cssc.features.matrix import Features
from cssc.run.dataset import Dataset
from cssc.solvers.examples import ExampleChecks
from cssc.solvers.line import USUAL_FALSE_ALARMS, examples_needed
from cssc.support.progress import log


def explain_sorter(dataset: Dataset, features: Features, is_frozen: bool) -> None:
    """Wherever a verdict depends on more than the sorter and its item."""
    if dataset.sorter and not is_frozen:
        is_new = dataset.sorter.lacks_a_camera_of(features.focus)
        log.info(
            "%s has %s. So it is sorted together with the sorter's examples, and a verdict may "
            "depend on the other items. Its own sorter.npz holds what both have taught",
            dataset.name,
            "a new camera, whose scene is learned from it" if is_new else "answers of its own",
        )


def ask_for_background(dataset: Dataset, checks: ExampleChecks | None) -> None:
    is_unknown = checks and checks.scorers and checks.n_classes > 1 and checks.plain < 0
    if is_unknown and not (dataset.named_background or dataset.sorter):
        log.info(
            "%s: if one class means that nothing is there, as good or empty would, name it with "
            "--background. The others are then found better",
            dataset.name,
        )


def explain_false_alarms(
    title: str, classes: Sequence[str], checks: ExampleChecks | None, asked: float | None
) -> None:
    """Tags and a closed set have no `checks` that could set anything apart."""
    if not (checks and (line := checks.line)):
        if asked:
            log.warning(
                "%s: --false-alarms has no effect. It needs one class alone, or a fixed scene with "
                "a class such as good or empty, and it goes with neither --closed nor --tags",
                title,
            )
        return
    if not asked and checks.n_classes > 1:
        return
    name, rate = classes[max(checks.plain, 0)], asked or USUAL_FALSE_ALARMS
    if line.n_examples < (needed := examples_needed(rate)):
        log.warning(
            "%s: a rate of %g false alarms needs %d different examples of %r, and there are %d. "
            "Until you add more, the line is a guess, and may set apart up to %.0f%% of them",
            *(title, rate, needed, name, line.n_examples, 100 / (line.n_examples + 1)),
        )
    else:
        log.info(
            "%s: about %g%% of the items that are %r are set apart, as its %d examples show. "
            "--false-alarms chooses that share",
            *(title, 100 * rate, name, line.n_examples),
        )

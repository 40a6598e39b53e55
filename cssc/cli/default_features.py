"""The features that the commands choose when the user does not."""

from cssc.features.recipe import HOW_TO_GET_DINOV2, deep_is_installed
from cssc.progress import log


def default_features() -> str:
    if deep_is_installed():
        log.info("using dinov2 features, since the extra `deep` is installed")
        return "dinov2"
    log.info(
        "using the paper's descriptors; dinov2 is far more accurate on photos: %s",
        HOW_TO_GET_DINOV2,
    )
    return "auto"

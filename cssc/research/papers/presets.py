"""The paper's data sets, with its settings."""

from cssc.research.papers.downloads import CALTECH_CLASSES
from cssc.research.presets import Preset

_PAPER = {
    "refit_vocabulary": True,
    "folder_labels": True,
    "sigma": 2.0,
    "pairs": [0, 1000, 2000, 3000],
}
_CALTECH = _PAPER | {
    "classes": CALTECH_CLASSES,
    "max_per_class": 80,
    "n_neighbors": 10,
    "label_pattern": "",
}
_HOCKEY = _PAPER | {"label_pattern": "^(fi|no)", "n_neighbors": 5, "labels": [40, 80, 120, 160]}
_BASELINES = (
    "belief",
    "cssc",
    "hf",
    "lgc",
    "lnp",
    "laprls",
    "lapsvm",
    "s4vm_rbf",
    "s4vm_linear",
    "e2cp",
)
_DEEP = {"descriptors": ["dinov2"], "sigma": 0.0}

PAPER = {
    "caltech256": Preset(
        "Caltech-256, nine animals",
        "caltech256",
        720,
        _CALTECH
        | {"descriptors": ["phog", "sift", "covariance", "lbp"], "labels": [45, 90, 180, 360]},
        _BASELINES,
    ),
    "hockeyfight": Preset(
        "HockeyFight",
        "hockeyfight",
        1000,
        _HOCKEY | {"descriptors": ["stip", "mosift"]},
        (*_BASELINES, "thumbnail"),
    ),
}
PAPER_DEEP = {
    "caltech256_dinov2": Preset(
        "Caltech-256, nine animals, DINOv2",
        "caltech256",
        720,
        _CALTECH
        | _DEEP
        | {"labels": [9, 45, 90, 180, 360], "questions": [0, 25, 50, 100, 200, 300]},
        ("belief", "cssc", "e2cp"),
    ),
    "hockeyfight_dinov2": Preset(
        "HockeyFight, DINOv2", "hockeyfight", 1000, _HOCKEY | _DEEP, ("belief", "cssc", "e2cp")
    ),
}

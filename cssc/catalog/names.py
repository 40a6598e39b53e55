"""What the names of files and folders mean: clutter, classes, splits, places, Live Photos."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence, Set

TAG_SEPARATOR = ";"
NO_CLASS = "none"
"""For `--background` and `--people`, where there is no such class."""
_UNLABELLED_FOLDERS = ("unlabelled", "unlabeled")
_CLUTTER = re.compile(
    r"""(\.|~\$).* | __macosx | __pycache__ | readme | license | icon\r
    | [$\#@]recycle(\.bin)? | recycle[rd] | [\#@](recently-)?snapshots? | lost\+found
    | system\ volume\ information | network\ trash\ folder | temporary\ items | found\.\d{3}
    | @eadir | @__thumb | @tmp | @sharebin | @transcode | _gsdata_ | captureone
    | albumart(small|_\{.*)\.jpg | .*\.(lrdata|lrcat(-data)?|thm|lrv|lrf|pp3|dop|on1)""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_SPLIT = re.compile(
    r"([a-z]+[ _-])?(train(ing)?|test(ing)?|val(id(ation)?)?|dev|eval|holdout|pred)"
    r"([ _-]?(set|data|images|\d+))?",
    re.IGNORECASE,
)
_ROLES = {"train": ("train",), "val": ("val", "dev", "eval"), "test": ("test", "holdout")}
_DATE = re.compile(r"(19|20)\d\d([ _.-]?[01]\d([ _.-]?[0-3]\d)?)?(\D.*)?|\d\d[_.-]\d\d[_.-]\d{4}")
_PLAIN_DATE = re.compile(r"(19|20)\d\d([ _.-]?[01]\d([ _.-]?[0-3]\d)?)?|\d\d[_.-]\d\d[_.-]\d{4}")
_ON_A_CARD = re.compile(r"\d{3}(?!\d{5})[A-Z0-9_]{5}|(?i:dcim)")
"""A camera's own folders, such as 100CANON."""
_OF_A_MAKER = re.compile(
    r"\d{3}(MEDIA|RECNX|_BTCF|EK\d{3}|MFCAM|STLTH|CUDDY|CANON|NIKON|_PANA|_FUJI|MSDCF|OLYMP"
    r"|APPLE|GOPRO)"
)
"""Those that are known without a DCIM around them. 101_EAST is a camera."""
_PLACE = re.compile(
    r"(c[aáâ]m([aeé]ra)?|kamera|site|station|trap)"
    r"([ _-]?\d+[a-z]?|[ _-][a-z]\d*|(?-i:(?<=[a-z])[A-Z])\d*)",
    re.IGNORECASE,
)
_ROUND = re.compile(
    r"((sd|card|check|visit|deployment|round|session|batch|week|day)[ _-]?\d+"
    r"|(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t(ember)?)?"
    r"|oct(ober)?|(nov|dec)(ember)?)[ _-]?\d*)",
    re.IGNORECASE,
)
"""What one camera's files are filed by."""
_FLAWLESS = re.compile(
    r"normal|good|ok|okay|pass(ed)?|accept(ed)?|flawless|no[ _-]?defects?|defect[ _-]?free",
    re.IGNORECASE,
)
_BACKGROUND = re.compile(
    r"empty|blank|background|nothing|none|no[ _-]?(animal|event|motion)s?|false[ _-]?triggers?"
    rf"|{_FLAWLESS.pattern}|calm|idle|leer|vide|vac[ií][ao]|vazi[ao]|vuot[ao]|leeg",
    re.IGNORECASE,
)
_PEOPLE = re.compile(
    r"person(s|as?|nes?|en)?|people|human(s|os?)?|humains?|homo[ _-]sapiens|mensch(en)?|gente"
    r"|pessoas?|(hiker|walker|hunter|cyclist|researcher|ranger)s?|staff",
    re.IGNORECASE,
)
_WRAPPER = re.compile(
    r"(im(age|g)|photo|pic(ture)?|video|clip|file|frame)s|media|data|labell?ed", re.I
)


def is_clutter(name: str) -> bool:
    """Hidden files, and the bins, thumbnails and previews of systems and photo managers."""
    return bool(_CLUTTER.fullmatch(name))


def tags_in(label: str) -> list[str]:
    """A class is a label of one tag."""
    if TAG_SEPARATOR not in label:
        return [label] if label else []
    return list(dict.fromkeys(filter(None, map(str.strip, label.split(TAG_SEPARATOR)))))


def joined(tags: Iterable[str]) -> str:
    return TAG_SEPARATOR.join(sorted(set(tags)))


def is_other(label: str) -> bool:
    """Whether it is the class that means everything else."""
    return label.casefold() == "other"


def class_called(name: str, classes: Collection[str]) -> str:
    """As typed, or else in another letter case or Unicode form. Empty if there is none."""
    alike = (other for other in classes if _caseless(other) == _caseless(name))
    return name if name in classes else next(alike, "")


def _caseless(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold().strip()


def people_by_name(classes: Collection[str], asked: Sequence[str] = ()) -> set[str]:
    """Those that `--people` names, or else those that are called so."""
    if not asked:
        return set(filter(_PEOPLE.fullmatch, classes))
    return {class_called(name, classes) for name in asked if name.casefold() != NO_CLASS} - {""}


def is_vehicle(name: str) -> bool:
    return name.casefold() in ("vehicle", "car", "truck")


def background_by_name(classes: Collection[str], asked: str = "") -> str:
    """The class that means that nothing happens, as `empty` does, or `no fight` beside `fight`.

    What `--background` has `asked` for comes first.
    """
    if (named := class_called(asked, classes)) or asked.casefold() == NO_CLASS:
        return named
    folded = {name.casefold() for name in classes}
    denials = (name for name in classes if _ends_of_denial(name.casefold()) & folded)
    return next(filter(_BACKGROUND.fullmatch, classes), "") or next(denials, "")


def is_inspection(classes: Collection[str]) -> bool:
    """Whether the items are parts that pass or fail, as a class called `good` shows."""
    return any(map(_FLAWLESS.fullmatch, classes))


def _ends_of_denial(name: str) -> set[str]:
    return {name.removeprefix(prefix).lstrip(" _-") for prefix in ("no", "non", "not")} - {name}


def camera_folder(folder: str) -> str:
    """Without the folders that one camera fills in turn: a card's own, and plain dates."""
    parts = folder.split("/")
    return "/".join(
        name
        for above, name in zip(["", *parts], parts, strict=False)
        if not (
            name.lower() in ("dcim", "labelled", "labeled", *_UNLABELLED_FOLDERS)
            or (_ON_A_CARD if above.lower() == "dcim" else _OF_A_MAKER).fullmatch(name)
            or _PLAIN_DATE.fullmatch(name)
        )
    )


def is_camera(name: str) -> bool:
    """Whether a folder is called as a camera's is, perhaps after a date."""
    return bool(_PLACE.fullmatch(name.lstrip("0123456789 _.-")) or _ON_A_CARD.fullmatch(name))


def is_unlabelled(name: str) -> bool:
    return name.lower() in _UNLABELLED_FOLDERS


def may_be_inner_class(name: str) -> bool:
    """Cameras, dates, splits and the like recur under many folders too."""
    return not (
        is_camera(name) or any(p.fullmatch(name) for p in (_DATE, _ROUND, _SPLIT, _WRAPPER))
    )


def as_one_line(label: str) -> str:
    """A folder's name or a table's cell may hold line breaks, which a class name cannot."""
    return label if label.isprintable() else " ".join(label.split())


def unwrapped(paths: Sequence[str]) -> Sequence[str]:
    """Below any folders around everything. A path beside such a folder becomes empty."""
    while wrapper := _wrapper(paths):
        paths = [path.removeprefix(wrapper) if path.startswith(wrapper) else "" for path in paths]
    return paths


def guessed_folder_labels(paths: Sequence[str]) -> list[str]:
    """`folder_labels`, below any wrapper, and without dates, cameras and sites."""
    labels = folder_labels(unwrapped(paths))
    places = _places(set(labels) - {""})
    return ["" if label in places else label for label in labels]


def splits_among(paths: Sequence[str]) -> set[str]:
    return _splits(_inner_folders(_two_folders(paths)))


def split_role(folder: str) -> str:
    """`train`, `val` or `test` for a folder whose name says so. Empty for any other."""
    word = match[2].lower() if (match := _SPLIT.fullmatch(folder)) else ""
    return next((role for role, starts in _ROLES.items() if word.startswith(starts)), "")


def folder_labels(paths: Sequence[str]) -> list[str]:
    """Each path's first folder or, below a split such as train/, its second."""
    inner = _inner_folders(folders := _two_folders(paths))
    splits = _splits(inner)
    # A split's only folder, such as test/images, is no class unless another split has it too.
    classes = {name for split in splits if len(inner[split]) > 1 for name in inner[split]}
    labels: dict[tuple[str, ...], str] = {(): ""}
    for place in filter(None, set(folders)):
        if place[0] in splits:
            labels[place] = place[-1] if len(place) > 1 and place[-1] in classes else ""
        else:
            labels[place] = place[0] if _is_class(place[0]) else ""
    return [labels[place] for place in folders]


def without_ending(path: str) -> str:
    """A Live Photo's still and clip share it."""
    stem, dot, ending = path.rpartition(".")
    return stem if dot and "/" not in ending else path


def _two_folders(paths: Sequence[str]) -> list[tuple[str, ...]]:
    distinct: dict[tuple[str, ...], tuple[str, ...]] = {}  # A million paths share a few folders.
    return [distinct.setdefault(two := tuple(path.split("/", 2)[:-1]), two) for path in paths]


def _inner_folders(folders: Iterable[tuple[str, ...]]) -> dict[str, set[str]]:
    inner: dict[str, set[str]] = defaultdict(set)
    for first, *second in filter(None, set(folders)):
        if _is_class(first):
            inner[first].update(filter(_is_class, second))
    return inner


def _wrapper(paths: Sequence[str]) -> str:
    """The only subfolder, with its slash, if it holds everything or its name says nothing.

    One that is called good or empty is a class even so, since a sorter needs no other.
    """
    tops = {path.partition("/")[0] if "/" in path else "" for path in paths if path}
    named = [top for top in tops if top and _is_class(top)]
    is_wrapper = len(named) == 1 and (len(tops) == 1 or _WRAPPER.fullmatch(named[0]))
    return f"{named[0]}/" if is_wrapper and not _BACKGROUND.fullmatch(named[0]) else ""


def _places(names: Collection[str]) -> set[str]:
    """Among other numbers, 2019 is a number too."""
    dates = set(filter(_DATE.fullmatch, names))
    if any(name.isdigit() and name not in dates for name in names):
        dates = {name for name in dates if not name.isdigit()}
    return dates | {name for name in names if _PLACE.fullmatch(name) or _ON_A_CARD.fullmatch(name)}


def _is_class(name: str) -> bool:
    return not is_unlabelled(name)


def _splits(inner: Mapping[str, Set[str]]) -> set[str]:
    """A train beside a car is a class, and so is a lone folder of trains."""
    roles = {name: match[2].lower() for name in inner if (match := _SPLIT.fullmatch(name))}
    named = set(roles)
    if not named:
        return named
    if named == inner.keys():
        n_roles = len(set(roles.values()))
        has_classes = any(len(inner[name]) > 1 for name in named)
        return named if n_roles > 1 or (has_classes and len(named) == 1) else set()
    shared = [name for name in named if any(inner[name] & inner[other] for other in named - {name})]
    return named if shared else set()


def n_moved(before: Mapping[str, str], after: Mapping[str, str]) -> int:
    """The items that have left their class. Renaming a whole class moves none."""
    moves = Counter((old, after[item]) for item, old in before.items() if item in after)
    successors: dict[str, str] = {}
    for (old, new), _ in moves.most_common():
        if old not in successors and new not in successors.values() and bool(old) == bool(new):
            successors[old] = new
    return sum(count for (old, new), count in moves.items() if successors.get(old) != new)

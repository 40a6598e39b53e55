"""A plain model of what a person has said: a list of events, replayed from the start."""

from dataclasses import dataclass, field

N_WINDOWS = 3


@dataclass
class Part:
    """A photo, or one window of a clip. Each name says whether it was said of a whole clip."""

    yes: dict = field(default_factory=dict)
    no: dict = field(default_factory=dict)
    is_listed: bool = False


class Said:
    def __init__(self, files, has_tags, events):
        self.has_tags, self.thresholds, self.proofs, self.checks = has_tags, {}, {}, {}
        self.n_checks = 0
        self.parts = {
            file: [Part() for _ in range(N_WINDOWS if file.endswith(".mp4") else 1)]
            for file in files
        }
        for kind, *facts in events:
            getattr(self, kind)(*facts)

    def state(self, file, window, name, has):
        parts = self.parts[file] if window is None else [self.parts[file][window]]
        is_whole = len(parts) > 1
        if is_whole and has:  # A span that already speaks of that name stays.
            rest = [p for p in parts if (p.yes | p.no).get(name) is not False]
            parts = rest if rest or any(name in p.yes for p in parts) else parts
        for part in parts:
            if has and not self.has_tags:
                part.yes.clear()
            (part.yes if has else part.no)[name] = is_whole
            (part.no if has else part.yes).pop(name, None)

    def listed(self, file, name):
        (part,) = self.parts[file]
        part.yes, part.is_listed = {name: False}, self.has_tags
        part.no.pop(name, None)

    def rename(self, old, new, is_merge):
        for part in (part for parts in self.parts.values() for part in parts):
            yes, no = part.yes.pop(old, None), part.no.pop(old, None)
            lacked = part.no.pop(new, None) is not None
            if not is_merge:
                part.yes.pop(new, None)
            if yes is not None:
                part.yes.setdefault(new, yes)
            elif no is not None and (lacked or not is_merge):
                part.no[new] = no
        for kept in (self.thresholds, self.proofs, self.checks):
            value = kept.pop(old, None)
            if not is_merge:
                kept.pop(new, None)
                kept.update({} if value is None else {new: value})
        if is_merge:
            self.proofs.pop(new, None)

    def threshold(self, name, value):
        self.thresholds[name] = value

    def proof(self, name, files):
        self.proofs[name] = files

    def check(self, tag, n_checked, n_wrong):
        self.n_checks += 1
        self.checks[tag] = self.n_checks, n_checked, n_wrong

    def names(self, files):
        return {name for file in files for part in self.parts[file] for name in part.yes}

    def has(self, file, name):
        parts = self.parts[file]
        if any(name in part.yes for part in parts):
            return True
        lacks = (name in p.no or p.is_listed or (p.yes and not self.has_tags) for p in parts)
        return False if all(lacks) else None

    def given(self, file):
        """None where spans leave a clip's class to the solver."""
        parts, names = self.parts[file], self.names([file])
        is_whole = len(names) == 1 and any(any(part.yes.values()) for part in parts)
        return names if self.has_tags or len(parts) == 1 or is_whole or not names else None

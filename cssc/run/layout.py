"""The files through which the stages of a data set hand on their work."""

from pathlib import Path


class Layout:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # Kept from run to run, and so never a rule's output.
        self.known_digests = folder / "known.csv"
        self.known_lengths = folder / "lengths.json"
        self.known_keywords = folder / "keywords.json"
        self.vocabulary_samples = folder / "vocabularies.json"
        self.scene_decision = folder / "scene.json"
        self.model = folder / "model.json"
        self.comparisons = folder / "comparisons.npz"
        self.last_features = folder / "last_features.json"
        self.last_run = folder / "last_run.json"
        self.written = folder / "written.json"
        # Of the plan.
        self.unread = folder / "unread"
        self.shard_digests = folder / "digests"
        self.planned = folder / "planned.json"
        self.plan = folder / "plan.json"
        self.shards = folder / "shards"
        # Of the extraction.
        self.focus = folder / "focus.npz"
        self.catalog = folder / "catalog.json"
        self.matrix = folder / "features.npy"
        self.space = folder / "space.json"
        self.features = self.catalog, self.matrix, self.space
        self.retry = folder / "retry.json"
        # Of the finish, for `snakemake --report`.
        self.short_report = folder / "report.html"

    @property
    def close_ups(self) -> "Layout":
        """They have a plan and shards of their own."""
        return Layout(self.folder / "close_ups")

    def digests(self, shard: str) -> Path:
        return self.shard_digests / f"{shard}.csv"

    def failures(self, shard: str) -> Path:
        return self.folder / "failures" / f"{shard}.json"

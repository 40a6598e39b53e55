"""Which model describes a data set, and whether its details are needed."""

from collections.abc import Iterable
from dataclasses import replace

from cssc.catalog.table import Catalog
from cssc.descriptors import DETAILS, PATCHES, WHOLE, Descriptor
from cssc.encoders.hub import BUILT_IN_BY_NAME, DINOV2, DINOV2_BASE
from cssc.features.encoder import Encoder
from cssc.features.extraction import extract_here
from cssc.features.planning import missing_work, prepare_encoder
from cssc.features.scene_decision import SceneDecision
from cssc.features.space import FeatureSpace
from cssc.run.inventory import Inventory
from cssc.run.layout import Layout
from cssc.support.files import OWN_FOLDER, read_json, write_json

BASE_COST = 2.9
"""Against the small model's."""


def encoder_for(dataset: Inventory, descriptors: Iterable[Descriptor]) -> Encoder | None:
    """The small one stands in while none is named, until `with_model` has seen the pictures."""
    if not any(descriptor.uses_encoder for descriptor in descriptors):
        return None
    if dataset.sorter:
        return dataset.sorter.encoder_for(dataset.options.model)
    return Encoder.named(dataset.options.model or DINOV2.model)


def with_model(
    dataset: Inventory, catalog: Catalog, space: FeatureSpace, cores: int
) -> FeatureSpace:
    """Photos of objects get the base model, unless the results have the small one already."""
    if not (encoder := space.encoder):
        return space
    items = catalog.usable()
    are_photos = 2 * sum(item.has_motion for item in items) < len(items)
    if not encoder.has_details:
        space = space.without({DETAILS} if encoder.is_built_in else {DETAILS, PATCHES})
    if not dataset.sorter:
        if space.has_details and not _may_be_fixed(dataset, items, space, are_photos, cores):
            space = space.without_details()
        if not (dataset.options.model or space.has_details):
            by_content = DINOV2_BASE if are_photos else DINOV2
            encoder = Encoder.named(_last_model(dataset) or by_content.model)
        write_json(dataset.work.model, {"encoder": {"model": encoder.model}})
    descriptors = dict(space.descriptors)
    if encoder.pinned == DINOV2_BASE:
        whole = descriptors[WHOLE]
        descriptors[WHOLE] = replace(whole, milliseconds=BASE_COST * whole.milliseconds)
    return replace(space, descriptors=descriptors, encoder=encoder)


def _may_be_fixed(
    dataset: Inventory, items: Catalog, space: FeatureSpace, are_photos: bool, cores: int
) -> bool:
    """Clips would be decoded twice for a sample, so theirs is decided after the extraction."""
    decision = SceneDecision(items, space, dataset.cache, dataset.work.scene_decision)
    seen, cache = space.of_close_ups(), dataset.cache

    def extract(sample: Catalog) -> None:
        prepare_encoder(work := missing_work(sample, seen, cache), seen, cache)
        extract_here(work, dataset.source, seen, cache, cores, f"{dataset.name}: testing the scene")

    return decision.settle(extract) if are_photos else decision.needs_details()


def _last_model(dataset: Inventory) -> str:
    """If it is built in. A folder that was renamed has its earlier work under its old name."""
    works = [dataset.work]
    if (sets := dataset.results / OWN_FOLDER / "features/sets") in dataset.work.folder.parents:
        works += map(Layout, sorted(sets.glob("*/")))
    records = (read_json(path, default={}) for work in works for path in (work.model, work.space))
    models = ((record.get("encoder") or {}).get("model") for record in records)
    return next((model for model in models if model in BUILT_IN_BY_NAME), "")

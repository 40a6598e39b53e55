"""Every tuned value of BeliefCSSC. benchmarks/special_cases.py varies them."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Tuning:
    """One set of defaults for all data. docs/belief.md says where each value enters."""

    # The graph.
    n_neighbors: tuple[int, int] = (20, 10)
    """In small data and in large. Fewer break a class into pieces; more join classes, and cost."""
    edge_sharpness: float = 10.0
    """A row's nearest neighbours count far more than its last."""
    one_sided_edge: float = 0.1
    """What is left of an edge that only one end lists, since those lead to hubs."""
    alpha: float = 0.95
    """A vote travels about 1 / (1 - α) edges."""
    far_share: float = 0.15
    """A second, far diffusion is faint, so it decides only where the first does not arrive."""
    far_hops: float = 100.0
    """It crosses so many regions: enough to follow a thin manifold to its end."""
    island_gap: float = 0.85
    """An island within this share of the distance between classes is a burst, and no stranger."""
    other_if_unreached: float = 0.6
    """A row that no label reaches is set apart, but not surely."""

    # The kernel components and the embedding.
    kernel_width: float = 2.0
    """In mean squared distances: wide, so that a few labels are enough to fit it."""
    intercept: float = 0.3
    """A small constant column, so that the regression is slow to favour a class everywhere."""
    walk_neighbors: int = 10
    """Fewer than the graph has, so that the walk stays within a cluster."""
    walk_rows_a_neighbor: int = 12
    """In a tiny folder the walk would otherwise reach everything."""
    walk_steps: int = 8
    """Enough to cross a cluster."""
    walk_one_sided_edge: float = 0.05
    """A stray row lists a cluster that does not list it, and should stay apart."""
    walk_own_share: float = 0.3
    """A row's own part keeps apart the small classes that the walk runs together."""

    # The evidence. Each kind's weight has a log-normal prior.
    graph_weight: float = 2.2
    """With this weight the graph alone is about calibrated."""
    ridge_weight: float = 1.8
    """A little less, since it repeats much of what the graph says."""
    likeness_weight: float = 0.1
    """Next to nothing, since the graph is better wherever classes are large."""
    sizes_weight: float = 2.3
    """Above 1, since the other evidence is scaled as if all classes were equal."""
    weight_spreads: tuple[float, ...] = (0.7, 0.7, 0.25, 0.5)
    """Of those four. The likeness is held tight, since near-copies among the labels flatter it."""
    density_floor: float = 1e-3
    """The graph alone never rules a class out."""
    ridge: float = 0.6
    """The penalty, against a weight of 1 for each label."""
    ridge_scale: float = 0.5
    """The predictions' standard deviation, so that one prior suits any number of labels."""
    likeness_sharpness: float = 2.0
    """Broad, so that a few examples cover a class."""
    likeness_noise: float = 0.1
    """Small, so that an example is nearly 1."""
    size_concentrations: tuple[float, ...] = (0.5, 100.0)
    """Of two Dirichlet priors: classes are either very unequal or nearly equal."""
    lone_label_regressions: float = 0.3
    """A regression on one example a class is mostly noise, and nothing can check it."""
    lone_label_fade: float = 0.45
    """Unchecked certainty would hide from chosen questions what is wrong."""
    small_class: float = 35.0
    """Below so many rows a class, the graph's edges cross classes."""
    many_classes: int = 40
    """Among fewer, small classes are still far enough apart."""
    small_class_likeness: float = 12.0
    """There the likeness takes over from the graph."""

    # The rounds.
    rounds: int = 4
    """More gain nothing, and self-training would wear away a class's smaller clusters."""
    sweeps: int = 5
    """Of the messages in a round, which go on from the round before."""
    damping: float = 0.5
    """Undamped messages swing on loops."""
    self_training: float = 0.05
    """A sure row's vote, against 1 for a label: it fills a cluster but cannot outvote answers."""
    optimism: float = 0.7
    """Trust that is fitted after the first round is too high: the neighbours heard from the row."""
    revision_pairs: float = 0.15
    """At so many random pairs a row, the later trust counts half. A handful changes little."""
    learns_from_pairs: bool = True
    """A row that was compared with an example is itself an example for the likeness."""

    # Wrong answers.
    label_noise: float = 0.02
    """One wrong label must not ruin the trust."""
    error_rate: float = 0.01
    """Of pairs, beforehand: most people are careful."""
    error_spread: float = 1.5
    """Of its logit: some people are not."""
    bias_spread: float = 0.5
    """Of the bias in how pairs were picked. Its prior is Cauchy: it is zero or huge."""
    careless_error_rate: float = 0.05
    """Below it an answer about an example is nearly a label, and outweighs confident features."""
    clean_error_rate: float = 0.03
    """Below it a must-linked group gets one class, since messages fade along a chain."""
    settled: float = 0.9
    """A chosen pair's surprise counts against the person only if other answers are this sure."""
    member: float = 0.3
    """A random pair counts only if each end is less likely than this to be a stranger."""
    strangers_alike: float = 0.3
    """How often two strangers are of one kind, until random pairs show it."""
    suspect_odds: float = 20.0
    """Against a label, before it is listed: a false alarm costs the person's trust."""

    suspect_margin: float = 12.0
    """In log-odds, for a margin of 1 in a regression without the labels that look wrong."""
    suspect_tempering: float = 1.6
    """The two kinds of evidence against a label repeat each other, and are divided by 1 + this."""
    suspect_labels_a_class: float = 5.0
    """With so many, that regression counts half."""

    # Strangers and doubt.
    no_strangers: float = 0.5
    """The prior probability of that in an open set: we do not know."""
    stranger_shares: tuple[float, ...] = (0.8, 0.9, 0.97, 0.99)
    """If there are strangers, they are most of the unfamiliar rows."""
    stranger_threshold: float = 0.4
    """The likeness at which a row is as likely familiar as not, beforehand."""
    closed_threshold: float = -0.25
    """The same without strangers: the evidence holds for nearly all rows."""
    threshold_spread: float = 0.15
    """Of both, so that a few labels can move them."""
    grouped_labels: float = 5.0
    """With more chosen labels a class, the threshold has an upper limit."""
    grouped_threshold: float = 0.42
    """That limit falls towards this."""
    familiar_slope: float = 10.0
    """Familiarity rises over about 0.4 of likeness."""
    most_familiar: float = 0.998
    """No row is beyond doubt."""
    misjudged_among_strangers: float = 0.3
    """With strangers to explain the unlike rows, the evidence mostly holds for the members."""
    random_labels_a_class: int = 10
    """No sample is quite random, so the labels count as at most so many."""
    random_labels: int = 35
    """The same in all."""
    pair_weight: float = 0.2
    """The same for pairs."""
    left_out_lift: float = 0.55
    """A labelled row has one example fewer to be like."""
    instability: float = 6.5
    """Among few classes even evidence that knows nothing looks sure; only instability shows it."""

    # Strangers by distance.
    alarm_width: float = 0.2
    """In the examples' standard deviations: the rows near the threshold are doubtful."""
    unseen_kinds: float = 3.4
    """With three examples, the farther two fifths of a class in a fixed scene are doubtful."""
    look_alike_doubt: float = 0.45
    """At most: a far row is as often a member in an odd pose, so it keeps its class."""

    # The patches of a fixed scene.
    spot_weights: tuple[float, float] = (2.0, 0.4)
    """Of a scorer, against 1 for the rest: where plain examples show the scene, and elsewhere."""
    spot_penalty: float = 6e-5
    """Small, since a few patches among thousands make the difference."""
    spot_quietness: float = 3.0
    """A row without an answer teaches a scorer by this power of how quiet it is."""
    quiet_rarity: float = 1.16
    """A plain class's rarest patches are at most this many times as rare as the quiet rows'."""

    # Several descriptors.
    block_spread: float = 4.0
    """Of the logarithm of a block's weight, beforehand: a block may be useless."""
    block_noise: float = 2.0
    """The variance of a label that no block explains: large, so near-copies count for little."""
    block_noise_spread: float = 0.5
    """Of its logarithm: tight, for the same reason."""
    block_pair_spreads: tuple[float, float] = (1.0, 5.0)
    """Of the scale and the bias of the pairs' regression. The share of "same" can be anything."""
    block_kernel_width: float = 4.0
    """Twice the mean squared distance, as `kernel_width` is."""
    block_halvings: int = 7
    """A weight below 1/128 changes nothing but would cost a new graph."""

    # Soft links.
    link_sweeps: int = 8
    """Messages go so many links far: about the length of an event."""
    link_strength: float = 0.9
    """At most, so that clear features can still end an event."""
    link_prior: tuple[float, float] = (1.0, 0.35)
    """As if so many links had been seen to hold, and so many not to."""
    link_gains: tuple[float, float] = (0.025, -0.04)
    """What the mean confidence may gain with single labels, and with spans, which flatter it."""
    link_cut_quantile: float = 0.25
    """A link is weak where its rows are less alike than this quantile of links, as at a cut."""
    meetings_a_class: float = 2.0
    """With so many changes of class between linked labels, the labels are a fair sample."""
    run_alike: float = 0.3
    """Above this cosine a run of labelled rows would predict itself, and counts as one label."""
    twins: float = 0.05
    """Rows are twins within about this share of the mean squared distance."""

    # Questions and groups.
    doubtful_neighbours: float = 1.0
    """An answer also helps the doubtful rows around it."""
    question_spread: float = 20.0
    """Questions of one batch keep away from each other."""
    exploring: float = 40.0
    """The worth of a whole class's rows that are far from all answers, against 1 for a toss-up."""
    exploring_sharpness: float = 3.0
    """Broad, so that one answer stands for its cluster."""
    exploring_power: float = 6.0
    """Only a cluster with no answer anywhere near counts. Classes of one cluster lose nothing."""
    exploring_on: float = 1.5
    """It pays to go on with a cluster until it has its class."""
    spill: float = 0.7
    """An answer removes this share of the doubt of a row just like it."""
    spill_sharpness: float = 7.0
    """It reaches less far than the likeness does."""
    unlikely_tile_clicks: float = 0.3
    """An unlikely tile costs less than a click, since "none" and a few ticks will do as well."""
    tile_worth: float = 0.3
    """A tile is added while it saves this share of the group's errors a second."""
    discovery: float = 3.0
    """A new class settles so many times more than its nearest rows."""
    patience: float = 4.0
    """That falls to a quarter when so many rows have been called other."""
    unexplained: float = 0.3
    """The probability of no named class from which a row may join a group that has none."""
    naming_size: int = 12
    """More examples of a new class add little, and are more often mixed."""
    naming_cosine: float = 0.5
    """To the first row of such a group, so that it is of one kind."""
    naming_purity: float = 0.8
    """The share of its rows that are expected to be of that kind."""

    # Groups that look alike.
    cluster_distance: float = 0.4
    """The mean cosine distance up to which two groups are one."""
    overview_size: int = 3
    """So many of a group's rows are shown and named."""
    overview_reach: float = 0.7
    """The last of them is less typical than this share of the group."""

    # Tags.
    tag_stretch: float = 0.75
    """The power of its variance by which a kernel component counts. Common tags lie along those."""
    tag_kernel: tuple[float, float] = (0.3, 1.5)
    """Beside the components, the weights of the embedding and of a sharp kernel on it."""
    tag_sharpness: float = 8.0
    """Of that kernel, which keeps a rare tag near its examples."""
    tag_noises: tuple[float, float] = (1.2, 0.3)
    """The ridge for a row that has only other tags, and so probably lacks this; for an answer."""
    tag_vote: tuple[float, float] = (4.0, 0.5)
    """The slope and the middle by which a first score becomes a row's vote."""
    tag_ridge: float = 5.0
    """Of the regression of those votes."""
    tag_cover: float = 4.0
    """The power of the share of rows with a tag, by which the tags are taken to cover all rows."""
    tag_common: float = 0.1
    """From about this share of the rows on, a tag lies along the broad directions."""
    tag_plain_ridge: float = 0.2
    """Of the plain regression, which takes over where the examples have several tags each."""
    tag_plain_halves: tuple[float, float] = (40.0, 4.0)
    """It counts half with so many tags beyond each row's first, and so many members of a tag."""
    tag_plain_lean: float = 0.5
    """In log-odds, since a missed tag is harder to notice than a wrong one."""
    tag_weights: tuple[tuple[float, ...], ...] = (
        (-3.5, 3.6, 0.7),
        (0.0, 0.6, 1.4, 1.1),
        (-1.3, 2.0, 2.2, 0.2, -1.1),
    )
    """Of the terms of `Tagging`'s three cases, by one logistic regression over all our sets."""

    # Searching.
    search_weights: tuple[float, ...] = (1.0, 0.15, 0.3, 0.04)
    """Of the rows; of their embedding, which brings a burst at once; of close-ups; of a scorer."""
    search_width: float = 0.7
    """Narrow, so that a near miss does not bury the members beside it."""
    search_noise: float = 0.3
    """The ridge, against a weight of 1 for each answer."""
    new_width: float = 2.0
    """Wide, so that far and very far still differ."""
    new_company: int = 4
    """A kind has about so many rows that look alike."""
    new_loneliness: float = 0.5
    """This share of a row's distance from its company is taken off its distance from the seen."""

    # Class names.
    name_bias: float = 0.4
    """Some names score higher than others whatever they are shown: this share of it is removed."""
    name_sharpness: float = 3.0
    """Of the regression by which rows that look alike correct each other's scores."""
    name_ridge: float = 0.5
    """Of the same: one row's score is noisy."""
    name_own_class: float = 0.7
    """A row's own say in which name fits best, against that of the rows like it."""
    name_own_fit: float = 0.4
    """Its say in how well that name fits, which is noisier."""
    name_sure: float = 0.35
    """The share of the votes that makes a row an example."""
    name_likely: float = 0.25
    """Less will do for a name that has no example otherwise."""
    name_typical_gap: float = 2.5
    """In log-odds below its name's best fits: beyond it a row is no example."""
    name_strange_gap: float = 5.3
    """Beyond this it is a stranger."""
    name_fewest_strangers: float = 0.04
    """A smaller share of rows beyond that gap are taken for members in an odd pose."""
    name_no_fit: float = -10.0
    """Below these log-odds a name does not fit at all."""
    name_weight: float = 0.5
    """Against 1 for a labelled example close by: the person knows better."""
    name_label_neighbors: int = 3
    """A labelled example has its full weight if it is as near as so many of the rows are."""
    name_label_sharpness: float = 7.0
    """Beyond that its weight falls quickly."""
    name_near_a_label: float = 0.9
    """With this much of that weight a row is no stranger."""
    name_nearest_sharpness: float = 30.0
    """What the names say of a labelled example is read from the few rows nearest to it."""

    def in_a_scene(self) -> "Tuning":
        """A few labels agree with the light by chance, so they move the blocks' weights less."""
        return replace(self, block_spread=0.6)

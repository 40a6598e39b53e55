# Every key is optional. docs/configuration.md lists them all.

data_dir: data  # Each folder in it is a data set.

# recommended is DINOv2, which is downloaded once, and for clips their motion too.
# auto is the paper's descriptors, which need no download and are far less accurate.
descriptors: [recommended]
window: 0  # Seconds: each such stretch of a recording gets a row of its own.

closed: false  # true: every item is of a named class, so none is set apart.
tags: false  # true: an item has any number of tags instead of one class.
sort: none  # links or copies: also make results/<name>/sorted/, a folder a class.
# background: nada  # The class of the empty frames, if its name does not tell, or none.
# people: [guide, visitor]  # Likewise the classes that are people.

# Accuracy curves, for data sets with enough labelled items to hide some.
methods: [belief, cssc, poisson, logistic]  # Or any estimator's import path.
trials: 20
seed: 0

# Any key above but data_dir can be set for one data set:
# datasets:
#   pets:
#     descriptors: [dinov2]
#     labels: [2, 10, 20]   # The grid of l.
#     pairs: [0, 100, 200]  # The grid of q.
#     title: Our pets
#   archive:
#     folder_labels: false  # Its subfolders are albums; only labels.csv gives labels.

$schema: https://json-schema.org/draft/2020-12/schema
description: Settings of the cssc workflow. Every key is optional.
type: object
additionalProperties: false
properties:
  <<: &anywhere
    descriptors:
      description: The features, by name or import path. auto is the paper's for the kind of media, and recommended ours.
      type: array
      minItems: 1
      items: { type: string }
      default: [recommended]
    model:
      description: The model behind dinov2, as a Hugging Face name or a folder.
      type: string
      default: facebook/dinov2-small
    refit_vocabulary:
      description: Fit visual words on the items as they are now, not only once half of them are new.
      type: boolean
      default: false
    window:
      description: Make each stretch of so many seconds of a recording an item. 0 leaves clips whole.
      type: number
      minimum: 0
      default: 0
    folder_labels:
      description: Whether a subfolder is a class. auto goes by its name, and by labels.csv.
      enum: [auto, true, false]
      type: [string, boolean]
      default: auto
    label_pattern:
      description: A regular expression whose group, found in the file name, is the label.
      type: string
      default: ""
    classes:
      description: Leave out the items whose folder or name gives another class. Empty keeps all.
      type: array
      items: { type: string }
      default: []
    max_per_class:
      description: Use only the first so many items of each class folder. 0 keeps all.
      type: integer
      minimum: 0
      default: 0
    predictions:
      description: auto writes them when there are unlabelled items.
      enum: [auto, always]
      default: auto
    closed:
      description: Every item is of a named class, so none is set apart, and other is a class like any.
      type: boolean
      default: false
    names:
      description: Classes in plain English, which need no example. It needs the extra deep.
      type: array
      items: { type: string, maxLength: 200, pattern: "^[^\\x00-\\x1f]*$" }
      default: []
    sort:
      description: Also make a tree of links or copies, sorted by class.
      enum: [none, links, copies]
      default: none
    doubt_below:
      description: Predictions with less confidence are set apart as doubtful.
      type: number
      minimum: 0
      maximum: 1
      default: 0.7
    curves:
      description: Measure accuracy curves when there are four labelled items a class or more.
      type: boolean
      default: true
    methods:
      description: The methods in the curves, each a name, an import path, or name, estimator and params.
      type: array
      minItems: 1
      items:
        type: [string, object]
        additionalProperties: false
        required: [estimator]
        properties:
          name: { type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9_.-]*$" }
          estimator: { type: string }
          params: { type: object }
      default: [belief, cssc, poisson, logistic]
    labels:
      description: The grid of l, the number of labels. Empty suits it to the data.
      type: array
      items: { type: integer, minimum: 1 }
      default: []
    pairs:
      description: The grid of q, the number of random pairs. Empty suits it to the data.
      type: array
      items: { type: integer, minimum: 0 }
      default: []
    pairs_at:
      description: The l at which the grid of q is run. 0 takes the smallest.
      type: integer
      minimum: 0
      default: 0
    title:
      description: Of the figures and the report. Empty takes the data set's name.
      type: string
      default: ""
    figure_size:
      description: The figures' width and height in inches. Empty suits each to its content.
      type: array
      items: { type: number, minimum: 2, maximum: 40 }
      maxItems: 2
      default: []
    questions:
      description: The grid for chosen against random questions, and groups for the same time. Empty leaves that out.
      type: array
      items: { type: integer, minimum: 0 }
      default: []
    max_curve_items:
      description: Curves use a random sample of the labelled items when there are more than this.
      type: integer
      minimum: 10
      default: 3000
    n_neighbors:
      description: K of the graph of CSSC and the baselines. BeliefCSSC needs none.
      type: integer
      minimum: 1
      default: 10
    sigma:
      description: σ of that graph. 0 takes the typical distance to a neighbour.
      type: number
      minimum: 0
      default: 0
    trials:
      description: Random splits for each point of a curve.
      type: integer
      minimum: 1
      maximum: 10000
      default: 20
    seed:
      description: Decides the splits and the pairs.
      type: integer
      minimum: 0
      default: 0
  data_dir:
    description: The folder that holds the data sets. It may be read-only.
    type: string
    default: data
  archives:
    description: Where to take the paper's sets from when they are missing, as a file or an address.
    type: object
    additionalProperties: false
    properties:
      caltech256: { type: string }
      hockeyfight: { type: string }
    default: {}
  datasets:
    description: Settings for single data sets, by name.
    type: object
    default: {}
    additionalProperties:
      type: object
      additionalProperties: false
      properties:
        <<: *anywhere
        path:
          description: A folder or feature table outside data_dir.
          type: string
        labels_file:
          description: Read instead of the data set's labels.csv.
          type: string
        pairs_file:
          description: Read instead of the data set's pairs.csv.
          type: string
        sorter:
          description: The sorter.npz of an earlier run, whose features, labels and pairs are used too.
          type: string
        results_dir:
          description: Where the results go, instead of results/<name>.
          type: string

# snakemake --cores 8            every data set under data/, or the demo when there is none
# snakemake --cores 8 paper      the papers' figures and tables; downloads what is missing
# snakemake --cores 8 features   only the feature matrices, for which no labels are needed
#
# fetch → share_digests → digest → plan → extract → (focus → close_up) → gather → finish
#                                                        gather → trials → curves → finish

from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/common.smk"
include: "workflow/rules/plan.smk"
include: "workflow/rules/extract.smk"
include: "workflow/rules/finish.smk"
include: "workflow/rules/curves.smk"
include: "workflow/rules/papers.smk"


rule all:
    default_target: True
    input:
        files_of("all"),


rule paper:
    input:
        files_of("paper"),
        rules.toy.output,
        rules.table2.output,
        rules.goldberg.output,


rule features:
    input:
        files_of("features"),

# Snakemake reads this by itself. With it, a run that was killed resumes with no manual repair.
# Its own lock would outlast such a run; cssc holds one that the system frees.
nolock: true
rerun-incomplete: true
# A failed download does not stop the work that does not need it.
keep-going: true
# The jobs are alike, so starting a solver to choose among them only costs time.
scheduler: greedy

"""Times what the review page asks of the solver after an answer, in whichever cssc is imported.

It is run as a script, and uses only what the first release has too.
"""

import json
import sys
import time

import numpy as np

import cssc

N_PAIRS, N_GROUPS, GROUP_SIZE = 12, 8, 24
N_PAGES = 3


def main(file: str) -> None:
    stored = dict(np.load(file))
    labels, cannot_link = stored["labels"], stored["cannot_link"]
    model = cssc.BeliefCSSC(open_set=True).fit(stored["X"], labels)
    seconds = []
    for left_out in reversed(range(N_PAGES)):  # Each page brings a further answer.
        start = time.perf_counter(), time.process_time()
        model.refit(labels, [], cannot_link[left_out:])
        askable = np.ones(len(labels), bool)
        model.suggest_pairs(N_PAIRS, np.flatnonzero(askable))
        for _ in range(N_GROUPS):
            askable[model.suggest_group(GROUP_SIZE, np.flatnonzero(askable))[1]] = False
        seconds.append((time.perf_counter() - start[0], time.process_time() - start[1]))
    accuracy = np.mean((model.transduction_ == stored["classes"])[labels < 0])
    print(json.dumps({"source": cssc.__file__, "seconds": seconds, "accuracy": accuracy}))


if __name__ == "__main__":
    main(sys.argv[1])

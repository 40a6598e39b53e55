"""The three stages from a data set to its results: plan, extract and finish."""

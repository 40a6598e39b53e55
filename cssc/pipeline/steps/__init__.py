"""A plain function for each rule, given its files by the names that the rule declares."""

"""From a solver's probabilities to the rows that people see."""

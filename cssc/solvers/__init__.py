"""CSSC, BeliefCSSC and the choice of questions, on arrays alone."""

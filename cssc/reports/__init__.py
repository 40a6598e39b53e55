"""What a run gives to people: predictions, figures, tables and the HTML report."""

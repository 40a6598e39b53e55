"""`cssc review`: the local page that asks the questions that matter."""

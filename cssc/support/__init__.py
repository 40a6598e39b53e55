"""What every part needs and none is about: types, errors, messages, files, locks and processes."""

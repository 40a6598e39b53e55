"""What a person's checks show: a measured accuracy, and a proof of how many were missed."""

"""What people said: one log of steps, and what follows from reading it."""

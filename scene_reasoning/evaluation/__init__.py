"""Scores the memory against known truth. `driver` runs every evaluation, of recorded bags and of simulated scenarios alike."""

"""The theories that learn, trial by trial, and what runs them."""

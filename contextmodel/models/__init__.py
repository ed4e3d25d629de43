"""The theories: parameters, similarity, conjunctions and scores."""

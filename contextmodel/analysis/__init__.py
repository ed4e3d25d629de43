"""Questions put to any model: fit, tipping points, landscape, validation and comparison."""

"""What the tests and the benchmarks share: servers, a browser, and simulated studies and people."""

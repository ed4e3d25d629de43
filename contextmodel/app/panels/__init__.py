"""Each panel turns the state into what its template shows, and answers its own actions."""

"""The team's server. It translates between HTTP and the library, and needs the `web` extra."""

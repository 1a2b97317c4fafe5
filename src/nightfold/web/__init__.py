"""The review page. It translates between HTTP and the library, and decides nothing."""

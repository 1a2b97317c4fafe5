"""Where stores are, whose they are, and which files belong to them."""

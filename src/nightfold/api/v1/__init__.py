"""The routes of Anthropic's hosted service, so that its SDK works against this server."""

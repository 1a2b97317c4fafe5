"""What a person finds in the morning: the digest, and notifications."""

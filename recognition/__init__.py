"""HTML in, facts out: forms, topics, blocks and interests."""

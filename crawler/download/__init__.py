"""Getting a reply from the network, within limits."""

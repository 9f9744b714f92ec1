"""The default method: learn to rank each tag's possible parents."""

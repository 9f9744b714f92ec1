"""Writing tags back: into notes, and into copies of tables."""

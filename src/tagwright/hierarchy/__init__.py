"""Growing a hierarchy of tags, and scoring one."""

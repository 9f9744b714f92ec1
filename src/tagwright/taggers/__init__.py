"""The models that suggest tags, behind one contract and one file format."""

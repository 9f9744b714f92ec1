"""The models that the iTAG, TLSTM and JMAN papers propose or compare, a file for each."""

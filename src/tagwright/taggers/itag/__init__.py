"""iTAG (Tang et al., AAAI 2019): an encoder-decoder that generates tags or copies them."""

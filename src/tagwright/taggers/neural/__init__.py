"""What the neural models share: one training loop, word numbers, layers and explanations."""

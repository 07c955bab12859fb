"""The provably fair draw: from two seeds and a nonce to the numbers of a round."""

"""What a card is worth in mid-draw. It reads balls that are already public, and never a seed."""

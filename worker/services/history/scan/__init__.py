"""What every run shares: reads messages, rows and events side by side, and judges them."""

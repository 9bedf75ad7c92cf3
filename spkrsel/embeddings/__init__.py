"""What each unit is worth to a neural speaker embedding."""

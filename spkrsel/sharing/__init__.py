"""Getting recipes and runs from one place to another."""

"""Speech in noise: the conditions of thesis chapter 6, and the choice of usable frames."""

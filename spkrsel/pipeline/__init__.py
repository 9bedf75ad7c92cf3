"""What makes a script a restartable step: options, fingerprints, outputs and jobs."""

"""Models applied to stored features and units, cut into parallel tasks."""

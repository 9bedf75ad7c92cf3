"""Result tables, plots and the report page."""

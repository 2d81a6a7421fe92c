"""A cheap engine reads every page, and a dear one reads again those in doubt."""

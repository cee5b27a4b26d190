"""Results for people: tables, the HTML report, exports and the listening page."""

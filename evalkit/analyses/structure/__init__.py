"""Tables, formulae, boxes, fields and styles: whatever the truth has beyond text."""

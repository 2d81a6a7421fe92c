"""How accuracy falls with each defect."""

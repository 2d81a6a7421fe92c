"""How accuracy falls from good pages to bad ones."""

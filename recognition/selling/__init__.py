"""How a page's operator sells: its leads to other pages and firms, its own signs, and what its forms are for."""

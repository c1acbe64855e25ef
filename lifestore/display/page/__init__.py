"""A replay as one web page, which holds recorded frames and knows no rule of Life."""

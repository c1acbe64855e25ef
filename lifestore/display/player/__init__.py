"""The full-screen player. Only this package imports Textual."""

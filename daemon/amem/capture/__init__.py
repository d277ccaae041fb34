"""Web pages, PDFs and videos, saved as notes."""

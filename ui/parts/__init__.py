"""What topics build with: text, tables, figures, and controls that several of them use."""

"""The evidence for each sentence, and checking an article from elsewhere."""

"""What is read outside the desk: the blog, shared previews and the manual."""

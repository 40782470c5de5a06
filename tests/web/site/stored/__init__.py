"""What each release stored, in a folder named after it. A released folder is never changed."""

"""What earlier releases wrote and shipped, in a folder for each version. Those files are never edited by hand."""

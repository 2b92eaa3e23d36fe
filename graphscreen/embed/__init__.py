"""Vectors for papers: LINE for the graph, and word, topic and sentence vectors for the text."""

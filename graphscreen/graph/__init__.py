"""The citation graph: its sources, the crawl, the journal, the two stores and what is asked of them."""

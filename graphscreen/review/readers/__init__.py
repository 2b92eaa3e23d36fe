"""Search exports and link files in. `recognise.read` is the way in for records, and `links` for links."""

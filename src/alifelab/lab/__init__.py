"""The lab: a local server, and the pages that it shows in a browser."""

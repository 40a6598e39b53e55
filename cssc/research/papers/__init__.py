"""What serves only the papers: their data, settings, tables, toys and figures."""

"""Finds secrets in lines of JSON or text and splices markers in. It is handed its context and looks up none."""

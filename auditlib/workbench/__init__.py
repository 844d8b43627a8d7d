"""The analyst's workbook: widgets over the same measures as the report."""

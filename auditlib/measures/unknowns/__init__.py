"""Could people of unknown group change the result? Nothing is imputed."""

"""All that concerns language models. Only `collect` calls one; the rest read its transcript."""

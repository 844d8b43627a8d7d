"""The sections that describe an audit or sum it up, and the comparison of two audits."""

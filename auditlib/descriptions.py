"""Whether each setting's description is read from its source, which takes a third of a second."""

wanted = True

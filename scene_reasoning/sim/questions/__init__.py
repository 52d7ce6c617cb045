"""The question generator: CLEVR3D's kinds of question with their answers, drawn from a true scene graph."""

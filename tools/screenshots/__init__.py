"""Takes the screenshots and the animation that the docs show."""

"""What a frozen corpus holds, how it changed, and how accurate it is."""

"""When things happen: nights, and working hours."""

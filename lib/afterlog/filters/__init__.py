"""One module for each filter. Every import here is paid for around each of the agent's turns."""

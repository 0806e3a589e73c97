"""Memory for coding agents, through their hooks. Like host/, it only translates."""

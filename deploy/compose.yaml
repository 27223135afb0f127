# One process with SQLite. See docs/reference/scaling.md.
name: askgraph

services:
  server:
    build: ..
    image: askgraph
    environment:
      ASKGRAPH_TOKEN: ${ASKGRAPH_TOKEN:?}
    ports: ["127.0.0.1:7878:7878"]
    volumes:
      - home:/data
      # A folder with askgraph.yaml, which user 1000 can read and write. Without one it serves the demo.
      - ${ASKGRAPH_PROJECT_FOLDER:-project}:/project
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:7878/api/health"]
    stop_grace_period: 35s
    restart: unless-stopped

volumes:
  home:
  project:
